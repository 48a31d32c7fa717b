package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/logs"
)

const (
	// complaintBytes is how much a command that fails may write, and still have written no log.
	complaintBytes = 2000
	// tailBytes is how much of the output's end is kept, to tell the time that it has reached.
	tailBytes = 32 << 10
)

// command runs the owner's program, with no shell, and keeps what it writes. That
// includes its standard error, to which docker logs sends a container's.
type command config.LogSource

func (command) syntax() string { return "It takes no query." }

// contents runs the command only far enough to show what its lines are like.
func (c command) contents(ctx context.Context, r Request) (string, error) {
	var start bytes.Buffer
	out := newOutput(&start, 2*complaintBytes)
	if err := c.pull(ctx, r, out); err != nil && !errors.Is(err, errFull) {
		return "", err
	}
	err := out.close()
	return "The command runs.\nIts output for this window starts:\n" + start.String(), err
}

func (c command) pull(ctx context.Context, r Request, out *output) error {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	process := c.process(ctx, r)
	output, input := io.Pipe()
	process.Stdout, process.Stderr = input, input
	if err := process.Start(); err != nil {
		return fmt.Errorf("the source's command did not start: %w", errors.Unwrap(err))
	}
	ended := make(chan error, 1)
	go func() {
		ended <- process.Wait()
		_ = input.Close()
	}()
	defer output.Close()

	// Nothing is written until it is known to be more than a complaint.
	head, _ := io.ReadAll(io.LimitReader(output, complaintBytes)) // The pipe gives no error.
	if len(head) < complaintBytes {
		if err := commandFailure(<-ended, head); err != nil {
			return err
		}
		return eachLine(bytes.NewReader(head), func(line []byte) error { return out.line(line, time.Time{}) })
	}

	var tail []byte
	err := eachLine(io.MultiReader(bytes.NewReader(head), output), func(line []byte) error {
		if err := out.line(line, time.Time{}); err != nil {
			return err
		}
		if len(tail) > 2*tailBytes {
			tail = append(tail[:0], tail[bytes.LastIndexByte(tail[:len(tail)-tailBytes], '\n')+1:]...)
		}
		tail = append(append(tail, line...), '\n')
		return nil
	})
	if err == nil {
		lastLine := tail[bytes.LastIndexByte(bytes.TrimSpace(tail), '\n')+1:]
		err = commandFailure(<-ended, lastLine)
	}
	if err != nil {
		out.last = lastTime(context.WithoutCancel(ctx), tail, r)
	}
	return err
}

func (c command) process(ctx context.Context, r Request) *exec.Cmd {
	to := r.To.Add(time.Second - 1) // Commands take whole seconds, and must not miss the last.
	window := strings.NewReplacer(
		"{from}", r.From.UTC().Format(time.RFC3339), "{from_unix}", strconv.FormatInt(r.From.Unix(), 10),
		"{to}", to.UTC().Format(time.RFC3339), "{to_unix}", strconv.FormatInt(to.Unix(), 10))
	process := exec.CommandContext(ctx, c.Command)
	for _, arg := range c.Args {
		process.Args = append(process.Args, window.Replace(string(arg)))
	}
	process.Env = config.Environment(c.Env)
	process.WaitDelay = time.Second // A child that it leaves behind may hold the output open.
	return process
}

func commandFailure(err error, lastWords []byte) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return fmt.Errorf("the source's command failed (%w): %s", err, agent.Clip(strings.TrimSpace(string(lastWords)), complaintBytes))
}

// lastTime returns the latest time in some lines, or zero if they have none within the window.
func lastTime(ctx context.Context, lines []byte, r Request) time.Time {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(lines)), nil }
	analysis, err := logs.Analyze(ctx, []logs.Source{{Name: "tail", Size: int64(len(lines)), Open: open}}, logs.Options{Zone: time.Local})
	if err != nil || !r.holds(analysis.Last) {
		return time.Time{}
	}
	return analysis.Last
}
