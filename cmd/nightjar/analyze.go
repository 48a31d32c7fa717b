package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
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
	readingFlags
}

func (c analyzeCmd) Run(ctx context.Context) error {
	if c.Out == "" && c.isForPeople() {
		c.Out = "report.html"
	}
	in := inputs{report: c.Out}
	defer in.remove()
	log, err := c.open(ctx, &in, c.Files)
	if err != nil {
		return err
	}
	var findings *diagnose.Findings
	err = withProgress(log.Options, func(opts logs.Options) (err error) {
		findings, err = diagnose.Examine(ctx, log.Sources, opts)
		return err
	})
	if err != nil {
		return i18n.Explain(err)
	}
	log.Analysis = findings.Analysis
	if err := checkRead(log, c.Files); err != nil {
		return err
	}
	if err := c.print(ctx, log, findings); err != nil {
		return err
	}
	return c.writeReport(log, findings)
}

func (c analyzeCmd) isForPeople() bool { return !c.JSON && !c.Events && !c.Digest }

func (c analyzeCmd) print(ctx context.Context, log logs.Log, findings *diagnose.Findings) error {
	out := bufio.NewWriter(os.Stdout)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var err error
	switch {
	case c.JSON:
		err = encoder.Encode(report.NewJSON(findings))
	case c.Events:
		warn(i18n.Gaps(log.Analysis))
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
