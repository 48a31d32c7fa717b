package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"nightjar/internal/config"
	"nightjar/internal/logs"
	"nightjar/internal/mask"
	"nightjar/internal/report"
)

// summaryLength is about two screens of a terminal.
const summaryLength = 6000

type analyzeCmd struct {
	Files  []string `arg:"" name:"file" help:"Logs, archives or folders. - is standard input."`
	Out    string   `placeholder:"report.html" help:"Where to write the report. With --json or --events there is none unless this is given."`
	JSON   bool     `xor:"format" help:"Print all findings as one JSON object."`
	Events bool     `xor:"format" help:"Print a JSON object for each event."`
	Zone   string   `default:"UTC" help:"The zone to assume for times that name none, and to show times in: Local, or a name such as Europe/Berlin."`
}

func (c analyzeCmd) Run(ctx context.Context) error {
	if c.Out == "" && !c.JSON && !c.Events {
		c.Out = "report.html"
	}
	log := logs.Log{Options: logs.Options{Mask: mask.New().Masker([]byte(rand.Text()))}}
	var err error
	if log.Options.Zone, err = time.LoadLocation(c.Zone); err != nil {
		return fmt.Errorf("--zone: %w; use UTC, Local or a name such as Europe/Berlin", err)
	}
	if log.Options.MaxUnpacked, err = config.MaxUnpacked(); err != nil {
		return err
	}
	in := inputs{report: c.Out, limit: log.Options.MaxUnpacked}
	defer in.remove()
	for _, path := range c.Files {
		if err := in.add(ctx, path); err != nil {
			return err
		}
	}
	log.Sources = in.named()
	if log.Analysis, err = analyzeWithProgress(ctx, log); err != nil {
		return err
	}
	if len(log.Analysis.Files) == 0 {
		return errors.New("there is no file in " + strings.Join(c.Files, ", "))
	} else if !log.Analysis.IsText() {
		return errors.New(log.Analysis.Gaps())
	}
	if err := c.print(ctx, log); err != nil {
		return err
	}
	return c.writeReport(log)
}

func analyzeWithProgress(ctx context.Context, log logs.Log) (*logs.Analysis, error) {
	var bar *progressbar.ProgressBar
	if start := time.Now(); term.IsTerminal(int(os.Stderr.Fd())) {
		log.Options.Progress = func(done, total int64) {
			if bar == nil && total > 0 && time.Since(start) > 200*time.Millisecond {
				bar = progressbar.NewOptions64(total+1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("Reading"),
					progressbar.OptionThrottle(100*time.Millisecond))
			}
			if bar != nil {
				_ = bar.Set64(done) // The bar is a courtesy.
			}
		}
	}
	a, err := logs.Analyze(ctx, log.Sources, log.Options)
	if bar != nil {
		_ = bar.Clear()
	}
	return a, err
}

func (c analyzeCmd) print(ctx context.Context, log logs.Log) error {
	out := bufio.NewWriter(os.Stdout)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var err error
	switch {
	case c.JSON:
		err = encoder.Encode(log.Analysis)
	case c.Events:
		if gaps := log.Analysis.Gaps(); gaps != "" {
			fmt.Fprintln(os.Stderr, gaps)
		}
		err = log.Each(ctx, func(e logs.Event) error { return encoder.Encode(e) })
	default:
		_, err = fmt.Fprintln(out, log.Analysis.Describe(summaryLength))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (c analyzeCmd) writeReport(log logs.Log) error {
	if c.Out == "" {
		return nil
	}
	title := log.Sources[0].Name
	if len(log.Sources) > 1 {
		title += fmt.Sprintf(" and %d more", len(log.Sources)-1)
	}
	var page bytes.Buffer
	if err := report.Write(&page, report.Document{Title: title, Analysis: log.Analysis, Created: time.Now()}); err != nil {
		return err
	}
	if err := os.WriteFile(c.Out, page.Bytes(), 0o644); err != nil {
		return fmt.Errorf("write the report (--out chooses where): %w", err)
	}
	if !c.JSON && !c.Events {
		fmt.Println("\nReport:", c.Out)
	}
	return nil
}

// inputs gathers the sources that the command line names.
type inputs struct {
	report  string
	limit   int64
	sources []logs.Source // named by their paths
	copies  []string
}

func (in *inputs) add(ctx context.Context, path string) error {
	if path == "-" {
		return in.addCopy(ctx, "stdin", os.Stdin)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case in.isReport(path):
		return fmt.Errorf("the report would overwrite %s: choose another --out", path)
	case info.Mode().IsRegular():
		return in.addFile(path, filepath.Clean(path))
	case info.IsDir():
		return fs.WalkDir(os.DirFS(path), ".", func(name string, _ fs.DirEntry, err error) error {
			name = filepath.Join(path, name)
			if info, statErr := os.Stat(name); err != nil || statErr != nil || !info.Mode().IsRegular() || in.isReport(name) {
				return err
			}
			return in.addFile(name, name)
		})
	}
	pipe, err := os.Open(path)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return in.addCopy(ctx, path, pipe)
}

func (in *inputs) isReport(path string) bool {
	input, _ := os.Stat(path)
	output, _ := os.Stat(in.report)
	return os.SameFile(input, output)
}

func (in *inputs) addFile(path, name string) error {
	source, err := logs.FromPath(path)
	if source.Name = name; err == nil && !slices.ContainsFunc(in.sources, func(s logs.Source) bool { return s.Name == name }) {
		in.sources = append(in.sources, source)
	}
	return err
}

// addCopy saves a stream to a temporary file, since the engine may read a source twice.
func (in *inputs) addCopy(ctx context.Context, name string, stream io.Reader) error {
	file, err := os.CreateTemp("", "nightjar-*")
	if err != nil {
		return err
	}
	defer file.Close()
	in.copies = append(in.copies, file.Name())
	copied := make(chan error, 1)
	go func() { // A read of a pipe cannot be cancelled.
		_, err := io.Copy(file, io.LimitReader(stream, in.limit+1)) // The engine refuses the extra byte.
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-copied:
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		return in.addFile(file.Name(), name)
	}
}

func (in *inputs) remove() {
	for _, path := range in.copies {
		os.Remove(path)
	}
}

// named returns the sources under their base names, where those tell them apart.
func (in *inputs) named() []logs.Source {
	bases := map[string]int{}
	for _, source := range in.sources {
		bases[filepath.Base(source.Name)]++
	}
	sources := slices.Clone(in.sources)
	for i, source := range sources {
		if base := filepath.Base(source.Name); bases[base] == 1 {
			source.Name = base
		}
		sources[i].Name = logs.Printable([]byte(source.Name))
	}
	return sources
}
