// Package report writes a report: one HTML file that runs nothing and requests nothing.
package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"nightjar/internal/evidence"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/mask"
)

// Document is what a report says.
type Document struct {
	Title string
	// Markdown is the model's narrative. Without it the report is the engine's alone.
	Markdown string
	// Findings is nil for a plain document.
	Findings *diagnose.Findings
	Created  time.Time
	Language i18n.Language

	// Passages are what the narrative's verified citations open to.
	Passages []evidence.Passage
	// Warning says what was not read, a file a line. It takes the place of the analysis's own gaps.
	Warning string
	// Comparison is of two parts of the analysis, if any were compared.
	Comparison *query.Comparison
	// Pictures stand below the conclusion.
	Pictures []Picture
	// Mask, if set, is applied to all text in the page. What was cut before needs it too.
	Mask *mask.Masker
}

//go:embed *.html report.css
var sources embed.FS

// Style holds report.css, for pages that look like a report.
//
//go:embed report.css
var Style embed.FS

var layout = template.Must(template.New("report.html").Funcs(formats).Funcs(i18n.English.Funcs()).Funcs(quoting(nil, i18n.English)).ParseFS(sources, "*"))

// view is a document, cut and ordered for the page.
type view struct {
	Title    string
	Created  time.Time
	Unread   top[string]
	Story    story
	Pictures []Picture
	Passages []passage
	Findings *findings
}

// Write writes d as a page. Only the narrative can make it large: all else is cut to the most telling.
func Write(w io.Writer, d Document) error {
	v := view{Title: cmp.Or(d.Title, i18n.New("Report", "报告").In(d.Language)), Created: d.Created, Pictures: d.Pictures, Passages: fit(d.Passages), Findings: find(d)}
	if d.Findings != nil {
		d.Warning = cmp.Or(d.Warning, i18n.Gaps(d.Findings.Analysis).In(d.Language))
	}
	v.Unread = head(slices.Collect(strings.Lines(d.Warning)), 6)
	var err error
	if v.Story, err = narrate(d, v.Passages); err != nil {
		return fmt.Errorf("render the narrative: %w", err)
	}
	if err := template.Must(layout.Clone()).Funcs(d.Language.Funcs()).Funcs(quoting(d.Mask, d.Language)).Execute(w, v); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}
