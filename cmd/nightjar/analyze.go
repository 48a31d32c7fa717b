package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"nightjar/internal/config"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/unpack"
	"nightjar/internal/mask"
	"nightjar/internal/report"
)

// summaryLength is about two screens of a terminal.
const summaryLength = 6000

type analyzeCmd struct {
	Files  []string `arg:"" name:"file" help:"Logs, archives or folders. - is standard input."`
	Out    string   `placeholder:"report.html" help:"Where to write the report. With --json, --events or --digest there is none unless this is given."`
	JSON   bool     `xor:"format" help:"Print all findings as one JSON object."`
	Events bool     `xor:"format" help:"Print a JSON object for each event."`
	Digest bool     `xor:"format" help:"Print the digest that the model is given."`
	Zone   []string `sep:"none" placeholder:"[FILE=]NAME" help:"The zone to assume for times that name none, and to show times in: UTC (the default), Local, or a name such as Europe/Berlin. FILE=NAME assumes it for one file, and can be repeated."`

	Encoding unpack.Encoding `placeholder:"NAME" help:"The encoding of files that are not UTF-8, such as windows-1252, gbk or utf-16le."`
}

func (c analyzeCmd) Run(ctx context.Context) error {
	if c.Out == "" && c.isForPeople() {
		c.Out = "report.html"
	}
	log := logs.Log{Options: logs.Options{Mask: mask.New().Masker([]byte(rand.Text()))}}
	var err error
	if log.Options.Zone, log.Options.Zones, err = logs.ParseZones(c.Zone); err != nil {
		return fmt.Errorf("--zone: %w; use UTC, Local or a name such as Europe/Berlin", err)
	}
	if log.Options.MaxUnpacked, err = config.MaxUnpacked(); err != nil {
		return err
	}
	in := inputs{report: c.Out, limit: log.Options.MaxUnpacked, encoding: c.Encoding}
	defer in.remove()
	for _, path := range c.Files {
		if err := in.add(ctx, path); err != nil {
			return err
		}
	}
	log.Sources = in.named()
	findings, err := examineWithProgress(ctx, log)
	if err != nil {
		return i18n.Explain(err)
	}
	log.Analysis = findings.Analysis
	if len(log.Analysis.Files) == 0 {
		return errors.New("there is no file in " + strings.Join(c.Files, ", "))
	} else if !log.Analysis.IsText() {
		return errors.New(i18n.Gaps(log.Analysis).String())
	}
	if err := log.CheckZones(); err != nil {
		return fmt.Errorf("--zone: %w", err)
	}
	if err := c.print(ctx, log, findings); err != nil {
		return err
	}
	return c.writeReport(log, findings)
}

func (c analyzeCmd) isForPeople() bool { return !c.JSON && !c.Events && !c.Digest }

func examineWithProgress(ctx context.Context, log logs.Log) (*diagnose.Findings, error) {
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
	findings, err := diagnose.Examine(ctx, log.Sources, log.Options)
	if bar != nil {
		_ = bar.Clear()
	}
	return findings, err
}

func (c analyzeCmd) print(ctx context.Context, log logs.Log, findings *diagnose.Findings) error {
	out := bufio.NewWriter(os.Stdout)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var err error
	switch {
	case c.JSON:
		err = encoder.Encode(report.NewJSON(findings))
	case c.Events:
		if gaps := i18n.Gaps(log.Analysis).String(); gaps != "" {
			fmt.Fprintln(os.Stderr, gaps)
		}
		err = printEvents(ctx, log, encoder)
	case c.Digest:
		text, _ := report.ModelDigest(findings)
		_, err = fmt.Fprintln(out, text)
	default:
		text, _ := report.Digest(findings, summaryLength)
		_, err = fmt.Fprintln(out, text)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (c analyzeCmd) writeReport(log logs.Log, findings *diagnose.Findings) error {
	if c.Out == "" {
		return nil
	}
	title := log.Sources[0].Name
	if len(log.Sources) > 1 {
		title += fmt.Sprintf(" and %d more", len(log.Sources)-1)
	}
	var page bytes.Buffer
	if err := report.Write(&page, report.Document{Title: title, Findings: findings, Created: time.Now()}); err != nil {
		return err
	}
	if err := os.WriteFile(c.Out, page.Bytes(), 0o644); err != nil {
		return fmt.Errorf("write the report (--out chooses where): %w", err)
	}
	if c.isForPeople() {
		fmt.Println("\nReport:", c.Out)
	}
	return nil
}

func printEvents(ctx context.Context, log logs.Log, encoder *json.Encoder) error {
	for event, err := range log.Events(ctx, logs.Filter{}) {
		if err != nil {
			return i18n.Explain(err)
		}
		if err := encoder.Encode(event.Entry); err != nil {
			return err
		}
	}
	return nil
}
