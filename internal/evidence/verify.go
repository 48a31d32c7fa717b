// Package evidence checks what a model says about files against the files, and states how much of them was read.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/quote"
)

const (
	// contextLines is how many lines a passage has on each side of the cited ones.
	contextLines = 3
	maxLineBytes = 600
	maxProblems  = 15
)

// Checked is a text whose citations have been verified.
type Checked struct {
	// Text has each citation in the usual form, followed by Unverified if it failed.
	Text string
	// Passages are behind the verified citations, each once, in the order of the text.
	Passages []Passage
	// Files are all that the text cites.
	Files []string
	// Problems tells the model what failed, a line each. It is empty if nothing did.
	Problems string
}

// Passage is a cited range, with the lines around it. They are masked and cut.
type Passage struct {
	agent.Span
	Lines []logs.Line
}

// Cites reports whether a line is one of the cited ones.
func (p Passage) Cites(line logs.Line) bool { return p.From <= line.Number && line.Number <= p.To }

// Verify checks each citation in a model's text: the file is in the session, a tool
// showed the model every cited line, and what is quoted beside it is on those lines.
func Verify(ctx context.Context, reader *analysis.Reader, session agent.Session, text string) Checked {
	quotes := findQuotes(text)
	scan := newScanner(session, reader.Mask, text)
	mentions := scan.find(text, quotes)
	var claims []*claim
	for _, m := range mentions {
		claims = append(claims, m.claims...)
	}
	for _, c := range claims {
		c.problem = unseen(reader, session, c.Span)
	}
	lines := readCited(ctx, reader, session, claims)

	for _, a := range attribute(text, quotes, mentions) {
		_, isName := scan.names[strings.Trim(a.text, "`\"'")]
		on := func(claims ...*claim) bool { return occurs(reader.Mask.Text(a.text), lines.folded(claims)) }
		if len(a.claims) == 0 || isName || on(a.claims...) {
			continue
		}
		isCitedElsewhere := a.apart && slices.ContainsFunc(claims, func(c *claim) bool { return on(c) })
		if isCitedElsewhere {
			continue
		}
		for _, c := range a.claims {
			c.problem = cmp.Or(c.problem, "this quote is not on those lines: "+agent.Clip(strings.TrimSpace(a.text), 120))
		}
	}

	checked := Checked{Text: rewrite(text, mentions)}
	var problems []i18n.Text
	for _, c := range claims {
		checked.Files = append(checked.Files, c.File)
		if problem := i18n.Verbatim("- %s: %s").With(logs.Span(c.Span).Citation(), c.problem); c.problem != "" && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		} else if c.problem == "" && !slices.ContainsFunc(checked.Passages, func(p Passage) bool { return p.Span == c.Span }) {
			checked.Passages = append(checked.Passages, lines.passage(c.Span))
		}
	}
	checked.Problems = i18n.FirstLines(problems, maxProblems).String()
	return checked
}

// unseen says why the model cannot have seen a span, if it cannot.
func unseen(reader *analysis.Reader, session agent.Session, cited agent.Span) string {
	if _, err := reader.Files.Find(session, cited.File); err != nil {
		return err.Error()
	}
	if cited.From < 1 || cited.To < cited.From {
		return "that is not a range of lines"
	}
	for _, span := range shown(session.Seen, func(file string) bool { return file == cited.File }) {
		if span.From <= cited.From && cited.From <= span.To {
			if cited.To <= span.To {
				return ""
			}
			cited.From = span.To + 1
		}
	}
	for _, seen := range slices.Backward(session.Seen) {
		for _, reading := range seen.Files {
			if reading.File == cited.File && reading.Gap == "" && reading.Lines < cited.To {
				return fmt.Sprintf("the file ends at line %d", reading.Lines)
			}
		}
	}
	return fmt.Sprintf("no tool has shown you line %d", cited.From)
}

// shown returns the lines of some files that the model was shown, in order and each once.
func shown(all []agent.Seen, wanted func(file string) bool) []agent.Span {
	var spans, merged []agent.Span
	for _, seen := range all {
		for _, span := range seen.Lines {
			if wanted(span.File) {
				spans = append(spans, span)
			}
		}
	}
	slices.SortFunc(spans, func(a, b agent.Span) int { return cmp.Or(cmp.Compare(a.File, b.File), a.From-b.From) })
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && merged[last].File == span.File && span.From <= merged[last].To+1 {
			merged[last].To = max(merged[last].To, span.To)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

type place struct {
	file string
	line int
}

// cited holds masked lines.
type cited map[place]string

// readCited reads the lines of the claims that still stand, and those around them, in one pass
// over each file. A claim whose lines cannot be read gets that as its problem.
func readCited(ctx context.Context, reader *analysis.Reader, session agent.Session, claims []*claim) cited {
	byRoot := map[string][]*claim{}
	for _, c := range claims {
		if c.problem == "" {
			byRoot[root(c.File)] = append(byRoot[root(c.File)], c)
		}
	}
	lines := cited{}
	for name, claims := range byRoot {
		entry, err := reader.Files.Find(session, name)
		if left := len(claims); err == nil {
			err = reader.Lines(ctx, entry, func(file string, number int, text []byte) bool {
				for _, c := range claims {
					if c.From-contextLines <= number && number <= c.To+contextLines && c.File == file {
						lines[place{file, number}] = string(reader.Mask.Bytes(text))
						if number == c.To+contextLines {
							left--
						}
					}
				}
				return left > 0
			})
		}
		for _, c := range claims {
			if _, found := lines[place{c.File, c.To}]; !found && err != nil {
				c.problem = "it cannot be checked: " + err.Error()
			} else if !found {
				c.problem = "the file has no such line"
			}
		}
	}
	return lines
}

// folded returns the words on the lines of the claims that were read.
func (lines cited) folded(claims []*claim) string {
	var words []string
	for _, c := range claims {
		for number := c.From; number <= c.To; number++ {
			text, found := lines[place{c.File, number}]
			if !found {
				break
			}
			words = append(words, fold(text))
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(line string) bool { return line == "" }), " ")
}

func (lines cited) passage(span agent.Span) Passage {
	p := Passage{Span: span}
	for number := span.From - contextLines; number <= span.To+contextLines; number++ {
		if text, found := lines[place{span.File, number}]; found {
			p.Lines = append(p.Lines, logs.Line{Number: number, Text: quote.Cut(text, maxLineBytes)})
		}
	}
	return p
}
