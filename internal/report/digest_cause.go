package report

import (
	"fmt"
	"slices"
	"strings"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/quote"
)

// suspects gives the most room to the likeliest, and to what else its source said.
func (w *writer) suspects() {
	most := min(len(w.Suspects), w.size.suspects)
	for i, s := range w.Suspects[:most] {
		switch i {
		case 0:
			w.line("\n%s", i18n.Likeliest(w.Verdict))
		case 1:
			w.heading("Other suspects")
		}
		w.suspect(i, s)
	}
}

func (w *writer) suspect(rank int, s diagnose.Suspect) {
	const leading = 3
	width, isLeading := w.size.width, rank < leading
	if sharesSource := s.Source != "" && s.Source == w.Suspects[0].Source && len(w.Services) > 1; isLeading || sharesSource {
		width *= 2
	}
	w.line("%d. %s", rank+1, w.cite(s.Example, w.extent(s), width))
	if s.Under != nil && s.Under.Message != s.Message {
		w.quoted = append(w.quoted, s.Under.Span())
		w.line("   root cause of line %d: %s", s.Under.Line, quote.Shorten(s.Under.Message, w.size.width))
	}
	if isLeading {
		w.detail(s)
		w.values(s)
	}
	w.line("   why: %s", i18n.List(i18n.Reasons(s)...))
	w.shown[s.Pattern] = true
}

// cite quotes a line's message after its citation, and after a remark if there is one.
func (w *writer) cite(e logs.Example, remark string, width int) string {
	w.quoted = append(w.quoted, e.Span())
	if remark != "" {
		remark += ": "
	}
	return e.Citation() + " " + remark + quote.Abridge(strings.TrimSpace(e.Message), width)
}

// extent says when a service's suspect came, and how often.
func (w *writer) extent(s diagnose.Suspect) string {
	var parts []string
	if s.Source != "" && !strings.Contains(s.File, s.Source) {
		parts = append(parts, s.Source)
	}
	if s.Pattern != 0 {
		parts = append(parts, fmt.Sprintf("#%d", s.Pattern))
	}
	parts = append(parts, w.often(s.Count, s.Level, s.Time, s.Until))
	if s.Earlier > 0 {
		parts = append(parts, "(and "+i18n.Number(s.Earlier)+" before it rose)")
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (w *writer) detail(s diagnose.Suspect) {
	for _, line := range s.Detail[:min(len(s.Detail), w.size.items/2)] {
		if text := strings.TrimSpace(line.Text); text != "" {
			w.quoted = append(w.quoted, logs.Span{File: s.File, From: line.Number, To: line.Number})
			w.line("   %d| %s", line.Number, quote.Shorten(text, w.size.width))
		}
	}
}

func (w *writer) values(s diagnose.Suspect) {
	for _, v := range s.Values {
		w.line("   commonest %s", quote.Shorten(i18n.Values(v).String(), w.size.width))
	}
	if s.Counterpart != 0 && !w.shown[s.Counterpart] {
		p := w.Pattern(s.Counterpart)
		w.shown[p.ID] = true
		w.line("   went well: %s", w.cite(p.Examples[0], w.often(p.Count, p.Level, p.First.Time, p.Last.Time), w.size.width))
	}
}

// chainStart returns the first link to show if there is room for only so many. What surrounds the likeliest cause stays.
func chainStart(f *diagnose.Findings, most int) int {
	if len(f.Suspects) == 0 {
		return 0
	}
	cause := slices.IndexFunc(f.Chain, func(l diagnose.Link) bool { return !l.Time.Before(f.Suspects[0].Time) })
	return max(min(cause-most/3, len(f.Chain)-most), 0)
}

func (w *writer) chain() {
	if len(w.Chain) < 2 {
		return
	}
	most := w.size.suspects + w.size.items
	from := chainStart(w.Findings, most)
	to := min(from+most, len(w.Chain))
	w.heading("In order of time")
	if from > 0 {
		w.line("- %d earlier", from)
	}
	for _, link := range w.Chain[from:to] {
		w.line("- %s", w.link(link))
	}
	if to < len(w.Chain) {
		w.line("- %d later", len(w.Chain)-to)
	}
}

func (w *writer) link(link diagnose.Link) string {
	parts := []string{w.clock(link.Time)}
	if len(w.Services) > 1 {
		parts = append(parts, w.SourceLabel(link.Source))
	}
	parts = append(parts, i18n.Turn(link).String())
	if link.Count > 1 {
		parts = append(parts, i18n.Number(link.Count)+"×")
	}
	switch {
	case link.Message != "":
		parts = append(parts, w.cite(link.Example, "", w.size.width*2/3))
	case link.Line > 0:
		parts = append(parts, link.Citation())
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
