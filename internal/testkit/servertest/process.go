// Package servertest runs real processes for tests: Redis, MinIO, and any other.
// Each listens on loopback only, and ends with its test.
package servertest

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Patience bounds every wait. Only a failing test reaches it.
const Patience = 60 * time.Second

// Program returns the path of an installed program. Without it the test is
// skipped, or fails if NIGHTJAR_TEST_STRICT is set.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("NIGHTJAR_TEST_STRICT") != "" {
		t.Fatalf("%s is not installed", name)
	} else if err != nil {
		t.Skipf("%s is not installed; put it on PATH to run this test, or use .ci/run", name)
	}
	return path
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort(t testing.TB) int {
	t.Helper()
	// Below the range from which the system gives ports to other sockets, and
	// spread by process, so that test binaries running side by side rarely meet.
	for range portCount {
		port := firstPort + (os.Getpid()*portSpread+int(portsTried.Add(1)))%portCount
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			_ = listener.Close()
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

const firstPort, portCount, portSpread = 12000, 10000, 397

var portsTried atomic.Int32

// Process is a running program whose output can be waited for.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}

	mu      sync.Mutex
	output  bytes.Buffer
	changed chan struct{}
}

// Start starts cmd. It is killed when the test ends, and its output shown if the test failed.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{}), changed: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Wait reports the exit code.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() {
			t.Logf("%s printed:\n%s", cmd.Path, output[max(0, len(output)-6000):])
		}
	})
	return p
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.changed)
	p.changed = make(chan struct{})
	return p.output.Write(data)
}

// Output returns all that the process has printed, on either stream.
func (p *Process) Output() string {
	output, _ := p.snapshot()
	return output
}

func (p *Process) snapshot() (string, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String(), p.changed
}

// Await waits for the output to match a pattern, and returns the match and its groups.
func (p *Process) Await(pattern string) []string {
	p.t.Helper()
	return p.AwaitAfter(0, pattern)
}

// AwaitAfter is Await for the output past its first so many bytes.
func (p *Process) AwaitAfter(skip int, pattern string) []string {
	p.t.Helper()
	re, deadline := regexp.MustCompile(pattern), time.After(Patience)
	for over := false; ; {
		output, changed := p.snapshot()
		if match := re.FindStringSubmatch(output[skip:]); match != nil {
			return match
		} else if over {
			p.t.Fatalf("%s never printed %s", p.cmd.Path, pattern)
		}
		select {
		case <-changed:
		case <-p.exited:
			over = true
		case <-deadline:
			over = true
		}
	}
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to the process.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// Freeze suspends the process, as a paused machine would be, until Thaw.
func (p *Process) Freeze() { p.kill("-STOP") }

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.kill("-CONT") }

// kill sends a signal that Go has no portable name for.
func (p *Process) kill(signal string) {
	if err := exec.Command(Program(p.t, "sh"), "-c", fmt.Sprint("kill ", signal, " ", p.PID())).Run(); err != nil {
		p.t.Fatal(err)
	}
}

// Wait waits for the process to end, and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s did not exit", p.cmd.Path)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Kill ends the process as kill -9 does, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.exited
}
