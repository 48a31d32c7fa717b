//go:build unix

// Logbench times "nightjar analyze" or "nightjar query" beside lnav and ripgrep on a generated log.
// The programs take turns, so that other load on the machine slows all alike.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"nightjar/internal/testkit/logtest"
)

type program struct {
	name    string
	command []string
	times   []time.Duration
	cpu     time.Duration // the least of all runs
	peak    int64         // bytes
}

func main() {
	megabytes := flag.Int64("mb", 200, "the size of the log in MB")
	kind := flag.String("kind", "text", "the kind of log: "+strings.Join(logtest.Kinds, ", "))
	runs := flag.Int("runs", 5, "how many times to run each program")
	alone := flag.Bool("alone", false, "leave out lnav and ripgrep")
	sql := flag.Bool("query", false, "time a query that groups by level, in place of the analysis")
	binary := flag.String("binary", "", "a nightjar to time, such as a release's, in place of building one")
	flag.Parse()
	if *runs < 1 || !slices.Contains(logtest.Kinds, *kind) {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*binary, *kind, *megabytes, *runs, *alone, *sql); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(binary, kind string, megabytes int64, runs int, alone, sql bool) error {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if binary == "" {
		binary = filepath.Join(folder, "nightjar")
		if output, err := exec.Command("go", "build", "-o", binary, "nightjar/cmd/nightjar").CombinedOutput(); err != nil {
			return fmt.Errorf("build, which must start in the repository: %w\n%s", err, output)
		}
	}
	log := filepath.Join(folder, "generated.log")
	file, err := os.Create(log)
	if err != nil {
		return err
	}
	if err := cmp.Or(logtest.Write(file, kind, megabytes*1e6), file.Sync(), file.Close()); err != nil {
		return err
	}
	programs := []program{
		{name: "nightjar", command: []string{binary, "analyze", log, "--out", filepath.Join(folder, "report.html")}},
		{name: "lnav", command: []string{"lnav", "-n", "-c", ";select log_level, count(*) from all_logs group by 1", log}},
		{name: "rg -c", command: []string{"rg", "-c", "ERROR|error|502", log}},
	}
	if sql {
		programs[0].command = []string{binary, "query", "select level, count(*) from events group by 1", log}
	}
	if alone {
		programs = programs[:1]
	}
	for range runs {
		for i := range programs {
			if err := programs[i].measure(folder); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%d MB of %s, %d cores, median of %d runs\n", megabytes, kind, runtime.NumCPU(), runs)
	for _, p := range programs {
		seconds := p.median().Seconds()
		fmt.Printf("%-9s %6.2f s %6.0f MB/s %6.2f s of CPU %5d MiB peak %6.2f times nightjar's time\n",
			p.name, seconds, float64(megabytes)/seconds, p.cpu.Seconds(), p.peak>>20, seconds/programs[0].median().Seconds())
	}
	return nil
}

func (p *program) measure(home string) error {
	command := exec.Command(p.command[0], p.command[1:]...)
	command.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home) // lnav keeps state there.
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", p.name, err, output)
	}
	p.times = append(p.times, time.Since(start))
	cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	p.cpu = min(cmp.Or(p.cpu, cpu), cpu)
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // The others count in KiB.
		peak <<= 10
	}
	p.peak = max(p.peak, peak)
	return nil
}

func (p *program) median() time.Duration {
	return slices.Sorted(slices.Values(p.times))[len(p.times)/2]
}
