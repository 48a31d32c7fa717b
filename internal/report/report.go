// Package report writes a report: one HTML file that runs nothing and requests nothing.
package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"nightjar/internal/logs"
)

// Document is what a report says.
type Document struct {
	Title string
	// Markdown is the model's narrative. Without it the report is the engine's alone.
	Markdown string
	// Analysis is nil for a plain document.
	Analysis *logs.Analysis
	Created  time.Time
}

//go:embed report.html findings.html report.css
var sources embed.FS

var page = template.Must(template.New("report.html").Funcs(formats).ParseFS(sources, "*"))

// Write writes d as a page. Only the narrative can make it large: findings are cut to the most telling.
func Write(w io.Writer, d Document) error {
	story, err := narrative(d.Markdown, d.Title)
	if err != nil {
		return fmt.Errorf("render the narrative: %w", err)
	}
	err = page.Execute(w, struct {
		Title     string
		Created   time.Time
		Narrative template.HTML
		Findings  *findings
	}{cmp.Or(d.Title, "Report"), d.Created, story, find(d.Analysis)})
	if err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}
