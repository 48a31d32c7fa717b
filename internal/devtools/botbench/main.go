// Command bench drives the real binary between a fake Telegram and a fake model,
// on each storage set-up and beside a bare bot, and prints what it measures.
//
// Run it in the checkout, on Linux, with redis-server and minio on PATH:
//
//	go run ./internal/devtools/botbench
//	go run ./internal/devtools/botbench -rows cost,load -stored 100000
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

var (
	setups  = flag.String("setups", "bare,embedded,servers", "which bots to measure")
	only    = flag.String("rows", "idle,answer,stop,burst,cost,replicas", "what to measure; load is cost with ten times the chats")
	samples = flag.Int("samples", 200, "how many times a latency is measured")
	chats   = flag.Int("chats", 300, "how many chats write at once")
	stored  = flag.Int("stored", 0, "how many runs to store first")
	binary  = flag.String("binary", "", "a nightjar to measure, in place of building one")
	profile = flag.String("profile", "", "a folder for CPU and heap profiles of each row; taking them costs some speed")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	whole := &scope{}
	defer whole.close()
	names, chosen := strings.Split(*setups, ","), strings.Split(*only, ",")
	for _, name := range chosen {
		if rows[name] == nil {
			whole.Fatalf("there is no row %q", name)
		}
	}

	var labels []string
	table := map[string][]string{}
	for column, name := range names {
		b := install(&scope{parent: whole}, name, program(whole, name))
		for _, row := range chosen {
			log.Printf("%s: %s", name, row)
			for _, r := range b.measure(row) {
				if !slices.Contains(labels, r.label) {
					labels, table[r.label] = append(labels, r.label), make([]string, len(names))
				}
				table[r.label][column] = r.value
			}
		}
		b.close()
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(out, "%d runs stored first\t%s\n", *stored, strings.Join(names, "\t"))
	for _, label := range labels {
		fmt.Fprintf(out, "%s\t%s\n", label, strings.Join(table[label], "\t"))
	}
	whole.must(out.Flush())
}

// program returns the binary of a set-up, built as it is released.
func program(s *scope, setup string) string {
	source := "nightjar/cmd/nightjar"
	if setup == "bare" {
		source = "nightjar/internal/devtools/botbench/bare"
	} else if *binary != "" {
		path, err := filepath.Abs(*binary)
		s.must(err)
		return path
	}
	path := filepath.Join(s.TempDir(), filepath.Base(source))
	build := exec.Command("go", "build", "-trimpath", "-o", path, source)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	s.must(build.Run())
	return path
}
