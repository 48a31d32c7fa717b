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
	"nightjar/internal/mask"
)

const (
	// contextLines is how many lines a passage has on each side of the cited ones.
	contextLines = 3
	maxLineBytes = 600
	maxProblems  = 15
	// These two keep the work on a text linear: how many lines its citations may
	// span in all, and how many of its quotes are looked for under other citations.
	maxCitedLines = 20_000
	maxRecalls    = 100
)

const cannotCheck = "it cannot be checked: "

// Checked is a text whose citations and figures have been verified.
type Checked struct {
	// Text has each citation in the usual form, and Unverified after each citation or figure that failed.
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

// Verify checks each citation in a model's text: the file is in the session, the model
// was sent every cited line, and what is quoted beside it is on those lines.
// It checks each figure too: the model was shown it, on the cited line if it is given as that line's.
// What is left when ctx ends fails.
func Verify(ctx context.Context, reader *analysis.Reader, scope agent.Scope, text string) Checked {
	r := checkCitations(ctx, reader, scope, text)
	var problems []i18n.Text
	marks := slices.Clone(r.mentions)
	for _, s := range r.figures.failed(ctx, r.mentions) {
		problems = append(problems, i18n.Verbatim("- %s: %s").With(r.text[s.start:s.end], s.problem()))
		marks = append(marks, markAt(r.text, s.markAt))
	}

	checked := Checked{Text: rewrite(r.text, marks)}
	listed := map[claim]bool{}
	for _, c := range r.claims {
		checked.Files = append(checked.Files, c.File)
		switch {
		case listed[*c]:
		case c.hasFailed():
			problems = append(problems, i18n.Verbatim("- %s: %s").With(logs.Span(c.Span).Citation(), c.problem))
		default:
			checked.Passages = append(checked.Passages, r.lines.passage(c.Span))
		}
		listed[*c] = true
	}
	checked.Problems = i18n.FirstLines(problems, maxProblems).String()
	return checked
}

// review is a text whose claims have their problems, and whose other figures are yet to be checked.
type review struct {
	text     string
	mentions []mention
	claims   []*claim
	lines    cited
	figures  *figureCheck
}

func checkCitations(ctx context.Context, reader *analysis.Reader, scope agent.Scope, text string) review {
	session := scope.Session
	scan := newScanner(session, reader.Mask, text)
	text = scan.unspell(text)
	quotes := findQuotes(text)
	mentions := scan.find(text, quotes)
	if hasNoFiles := len(session.Attachments)+len(session.Seen) == 0; hasNoFiles && len(mentions) == 0 {
		return review{text: text, figures: &figureCheck{}}
	}
	var claims []*claim
	for _, m := range mentions {
		claims = append(claims, m.claims...)
	}
	told := newShownTo(scope)
	checkShown(reader, session, told.pointedAt(), claims)
	lines := readCited(ctx, reader, session, claims)

	figures := newFigureCheck(scope, told, text, quotes, mentions)
	figures.placeClocks(reader.Options().Location(), scope.Input.Location(), told)
	toldText := told.text()
	for i, q := range quotes {
		quotes[i].program = q.program || q.isName(toldText)
	}
	check := quoteCheck{mask: reader.Mask, names: scan.names, claims: claims, words: lines.folded(claims)}
	for _, a := range attribute(text, quotes, mentions) {
		problem := check.problemOf(ctx, a)
		for _, c := range a.claims {
			c.problem = cmp.Or(c.problem, problem)
		}
	}

	figures.learnCited(claims, lines)
	figures.checkCited(mentions, lines)
	return review{text, mentions, claims, lines, figures}
}

// quoteCheck looks for the quotes of one text on its cited lines.
type quoteCheck struct {
	mask   *mask.Masker
	names  map[string]string
	claims []*claim
	// words are those on the lines of each claim that could be read.
	words   map[*claim]string
	recalls int
}

// problemOf names the first quoted line that is not where it is said to be, if there is one.
func (q *quoteCheck) problemOf(ctx context.Context, a attribution) string {
	var words []string
	for _, c := range a.claims {
		if q.words[c] != "" {
			words = append(words, q.words[c])
		}
	}
	cited := strings.Join(words, " ")
	for _, line := range a.lines {
		if _, isName := q.names[strings.Trim(line, "`\"'")]; isName || len(a.claims) == 0 {
			continue
		}
		if ctx.Err() != nil {
			return cannotCheck + context.Cause(ctx).Error()
		}
		quoted := excerptOf(q.mask.Text(line))
		if found := quoted.occursIn(cited) || a.apart && q.isCitedElsewhere(quoted); !found {
			return "this quote is not on those lines: " + agent.Clip(strings.TrimSpace(line), 120)
		}
	}
	return ""
}

func (q *quoteCheck) isCitedElsewhere(quoted excerpt) bool {
	q.recalls++
	return q.recalls <= maxRecalls && slices.ContainsFunc(q.claims, func(c *claim) bool { return quoted.occursIn(q.words[c]) })
}

// checkShown gives each claim that the model cannot have seen its problem.
func checkShown(reader *analysis.Reader, session agent.Session, pointedAt []agent.Span, claims []*claim) {
	byFile := map[string][]agent.Span{}
	for _, span := range shown(append(slices.Clip(session.Seen), agent.Seen{Lines: pointedAt}), func(string) bool { return true }) {
		byFile[span.File] = append(byFile[span.File], span)
	}
	room := maxCitedLines
	for _, c := range claims {
		c.problem = unseen(reader, session, byFile[c.File], c.Span)
		if c.problem != "" {
			continue
		}
		room -= c.To - c.From + 1
		if room < 0 {
			c.problem = fmt.Sprintf("one text can cite %d lines in all", maxCitedLines)
		}
	}
}

// unseen says why the model cannot have seen a span, if it cannot.
func unseen(reader *analysis.Reader, session agent.Session, shown []agent.Span, cited agent.Span) string {
	if _, err := reader.Files.Find(session, cited.File); err != nil {
		return err.Error()
	}
	if cited.From < 1 || cited.To < cited.From {
		return "that is not a range of lines"
	}
	for _, span := range shown {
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
		if err == nil {
			wanted := placesAround(claims)
			err = reader.Lines(ctx, entry, func(file string, number int, text []byte) bool {
				if at := (place{file, number}); wanted[at] {
					lines[at] = string(reader.Mask.Bytes(text))
					delete(wanted, at)
				}
				return len(wanted) > 0
			})
		}
		for _, c := range claims {
			if _, found := lines[place{c.File, c.To}]; !found && err != nil {
				c.problem = cannotCheck + err.Error()
			} else if !found {
				c.problem = "the file has no such line"
			}
		}
	}
	return lines
}

func placesAround(claims []*claim) map[place]bool {
	places := map[place]bool{}
	for _, c := range claims {
		for number := max(c.From-contextLines, 1); number <= c.To+contextLines; number++ {
			places[place{c.File, number}] = true
		}
	}
	return places
}

// folded returns the words on the lines of each claim that still stands.
func (lines cited) folded(claims []*claim) map[*claim]string {
	byLine := make(map[place]string, len(lines))
	for at, text := range lines {
		byLine[at] = fold(text)
	}
	byClaim := map[*claim]string{}
	for _, c := range claims {
		var words []string
		for number := c.From; c.problem == "" && number <= c.To; number++ {
			if line := byLine[place{c.File, number}]; line != "" {
				words = append(words, line)
			}
		}
		byClaim[c] = strings.Join(words, " ")
	}
	return byClaim
}

func (lines cited) passage(span agent.Span) Passage {
	p := Passage{Span: span}
	for number := span.From - contextLines; number <= span.To+contextLines; number++ {
		if text, found := lines[place{span.File, number}]; found {
			p.Lines = append(p.Lines, logs.Line{Number: number, Text: logs.Gist([]byte(text), maxLineBytes)})
		}
	}
	return p
}
