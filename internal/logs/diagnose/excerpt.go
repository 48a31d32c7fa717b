package diagnose

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/quote"
)

const (
	maxSuspects = 10
	// maxCentres bounds the clues that an excerpt is gathered around, and maxExcerpt its lines.
	maxCentres = 120
	maxExcerpt = 250
	// maxQuoted bounds the bytes quoted of a line.
	maxQuoted = 400
)

// ExcerptLine is a line of a job as its terminal showed it, masked.
type ExcerptLine struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
	// Worth says which lines to keep when there is no room for all. It falls with the distance from a suspect.
	Worth int `json:"worth"`
}

// plan says which lines of a job to quote, and gathers them.
type plan struct {
	course *course
	mask   quote.Masker
	ranked []Suspect
	ending milestone
	tests  []milestone
	worth  map[int]int
	quoted map[int]string
}

func newPlan(c *course, outcome Verdict, mask quote.Masker) *plan {
	p := &plan{course: c, mask: mask, ending: c.ending(outcome), worth: map[int]int{}, quoted: map[int]string{}}
	end := cmp.Or(p.ending.line, c.lines)
	if outcome == NoFailure {
		p.spread(end, worthListing, 4, 0)
		return p
	}
	p.ranked, p.tests = c.rank(), leafTests(c.failedTests)
	p.ranked = p.ranked[:min(len(p.ranked), maxCentres)]
	best := worthListing
	for _, s := range p.ranked {
		best = max(best, s.Score)
		// What explains a line mostly follows it.
		p.spread(s.Line, s.Score, 5, 16)
	}
	p.spread(end, best, 45, 2)
	for _, m := range slices.Concat(p.tests[:min(len(p.tests), maxTests)], []milestone{c.failingStep}) {
		p.spread(m.line, 1, 0, 0)
	}
	return p
}

// spread gives worth to a line and those around it. It halves over the given numbers of lines.
func (p *plan) spread(centre, worth, before, after int) {
	const halvings, precision = 3, 10
	for line := max(centre-halvings*before, 1); line <= centre+halvings*after; line++ {
		share := 1.0
		if line < centre {
			share = math.Exp2(float64(line-centre) / float64(before))
		} else if line > centre {
			share = math.Exp2(float64(centre-line) / float64(after))
		}
		p.worth[line] = max(p.worth[line], int(share*float64(worth*precision)), 1)
	}
}

func (p *plan) read(number int, line []byte) {
	if p.worth[number] == 0 {
		return
	}
	text, _ := format.Shown(quote.Masked(p.mask, line))
	if mark, _ := cue.MarkOf(text); !mark.IsForRunner() && len(bytes.TrimSpace(text)) > 0 {
		p.quoted[number] = quote.Cut(text, maxQuoted)
	}
	if isOtherHalf(p.quoted[number-1], p.quoted[number]) {
		p.worth[number] = max(p.worth[number], p.worth[number-1])
	}
}

// isOtherHalf reports whether a line has what a test got, below what it wanted. One is of little use alone.
func isOtherHalf(above, line string) bool {
	above, line = strings.ToLower(strings.TrimSpace(above)), strings.ToLower(strings.TrimSpace(line))
	pairs := [...][2]string{{"- ", "+ "}, {"expected", "received"}, {"expected", "actual"}, {"expected", "got"}, {"left:", "right:"}}
	return slices.ContainsFunc(pairs[:], func(pair [2]string) bool {
		return strings.HasPrefix(above, pair[0]) && strings.HasPrefix(line, pair[1])
	})
}

// fill gives the job its lines, and returns its suspects.
func (p *plan) fill(job *Job) (suspects []Suspect) {
	job.Exit = p.example(job.File, p.ending.line)
	if job.Outcome != NoFailure {
		job.Step, job.TestsFailed = p.example(job.File, p.course.failingStep.line), len(p.tests)
	}
	for _, test := range p.tests[:min(len(p.tests), maxTests)] {
		if example := p.example(job.File, test.line); example != nil {
			job.Tests = append(job.Tests, *example)
		}
	}
	lines := slices.SortedFunc(maps.Keys(p.quoted), func(x, y int) int { return cmp.Or(p.worth[y]-p.worth[x], x-y) })
	for _, number := range slices.Sorted(slices.Values(lines[:min(len(lines), maxExcerpt)])) {
		job.Excerpt = append(job.Excerpt, ExcerptLine{number, p.quoted[number], p.worth[number]})
	}
	for _, s := range spaced(p.ranked) {
		example := p.example(job.File, s.Line)
		isRepeat := func(listed Suspect) bool { return listed.Message == example.Message }
		// Where nothing says that the job failed, a line's place is no ground.
		isWorded := job.Outcome == Failure || s.Has(FailureWords)
		addsNothing := s.Has(Echo) && len(suspects) >= fewestSuspects
		if example != nil && isWorded && !addsNothing && s.Score >= worthListing && len(suspects) < maxSuspects && !slices.ContainsFunc(suspects, isRepeat) {
			s.Example = *example
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// spaced lowers each suspect that stands close to a likelier one, since that one's excerpt shows it.
func spaced(ranked []Suspect) []Suspect {
	const nearby = 6 // lines
	for i := range ranked {
		s := &ranked[i]
		s.weighIf(slices.ContainsFunc(ranked[:i], func(likelier Suspect) bool { return max(s.Line-likelier.Line, likelier.Line-s.Line) <= nearby }), Beside)
	}
	slices.SortStableFunc(ranked, byScore)
	return ranked
}

func (p *plan) example(file string, line int) *logs.Example {
	text, found := p.quoted[line]
	if !found {
		return nil
	}
	return &logs.Example{Sighting: logs.Sighting{File: file, Line: line}, Lines: 1, Text: text, Message: strings.TrimSpace(text)}
}

// leafTests names each failed test once, and leaves out one that failed only through its subtests.
func leafTests(failed []milestone) (leaves []milestone) {
	skipped := map[string]bool{}
	for _, test := range failed {
		for i, c := range test.name {
			if c == '/' {
				skipped[test.name[:i]] = true
			}
		}
	}
	for _, test := range failed {
		if !skipped[test.name] {
			skipped[test.name] = true
			leaves = append(leaves, test)
		}
	}
	return leaves
}
