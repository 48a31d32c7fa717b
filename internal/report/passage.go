package report

import (
	"slices"

	"nightjar/internal/evidence"
	"nightjar/internal/logs"
)

const (
	maxPassageLines = 40
	// passageBytes is the room for passages in full. Each later one keeps its first cited line.
	passageBytes = 70_000
	lineMarkup   = 60 // bytes
)

// passage is cited lines, as far as they fit.
type passage struct {
	evidence.Passage
	ID    int
	Label string
	// More counts the cited lines that were left out.
	More int
}

func fit(all []evidence.Passage) (passages []passage) {
	room := passageBytes
	for i, p := range all {
		first := slices.IndexFunc(p.Lines, p.Cites)
		if room < 0 {
			p.Lines = p.Lines[first:][:1]
		} else if p.To-p.From >= maxPassageLines {
			p.Lines = head(p.Lines, first+maxPassageLines).Items
		}
		for _, line := range p.Lines {
			room -= len(line.Text) + lineMarkup
		}
		last := p.Lines[len(p.Lines)-1].Number
		passages = append(passages, passage{p, i + 1, logs.Span(p.Span).Citation(), max(0, p.To-last)})
	}
	return passages
}
