package evidence

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/agent"
)

// facts are the figures of some texts.
type facts struct {
	// text is all of those, in lower case.
	text string
	// amounts are by dimension, and written has every number without its unit. All are sorted.
	amounts [dimensions][]float64
	written []float64
	clocks  []float64
	has     [identifier + 1]bool
}

func factsOf(text string) *facts {
	known := &facts{text: strings.ToLower(text)}
	for _, f := range findFigures(text) {
		if !strings.HasPrefix(text[f.end:], Unverified) {
			known.add(f)
		}
	}
	known.sort()
	return known
}

func (k *facts) add(f figure) {
	k.has[f.kind] = true
	switch f.kind {
	case clock:
		k.clocks = append(k.clocks, f.value)
	case number:
		k.written = append(k.written, f.value)
		k.amounts[f.unit.dimension] = append(k.amounts[f.unit.dimension], f.amount())
	}
}

func (k *facts) sort() {
	for _, amounts := range k.amounts {
		slices.Sort(amounts)
	}
	slices.Sort(k.written)
	slices.Sort(k.clocks)
}

// bareUnits are those that a tool's number without one may be in.
var bareUnits = [dimensions][]float64{duration: {1, second}, size: {1, 1e6}, share: {1, 0.01}}

// hasNumber allows for rounding and units.
func (k *facts) hasNumber(f figure, written interval) bool {
	if _, isCopied := slices.BinarySearch(k.written, f.value); isCopied {
		return true
	} else if f.unit == plain {
		return written.meets(k.amounts[count])
	}
	for _, amount := range f.readings(written) {
		inBareUnit := func(size float64) bool { return amount.times(1 / size).meets(k.amounts[count]) }
		if amount.meets(k.amounts[f.unit.dimension]) || slices.ContainsFunc(bareUnits[f.unit.dimension], inBareUnit) {
			return true
		}
	}
	return false
}

// readings returns the amounts that a figure with a unit may mean: a GB may be 1,000 or 1,024 of the next unit.
func (f figure) readings(written interval) []interval {
	amount := written.times(f.unit.size)
	if f.unit.dimension != size {
		return []interval{amount}
	}
	const binary = 1.024
	return []interval{amount, amount.times(binary), amount.times(binary * binary), amount.times(binary * binary * binary), amount.times(1 / binary)}
}

// hasClock allows for a time that is cut or rounded, and for each of some offsets between zones, in seconds.
func (k *facts) hasClock(f figure, h hedge, offsets []float64) bool {
	const secondsADay = day / second
	early, late := f.step/2, f.step-0.5
	if f.step == 1 {
		early = 1 // Decimals may have been rounded up.
	} else if h != exact {
		early, late = 150, 150
	}
	for _, offset := range offsets {
		for _, half := range []float64{0, secondsADay / 2} {
			at := f.value - offset + half
			for _, days := range []float64{-secondsADay, 0, secondsADay} {
				if (half == 0 || f.eitherHalf) && (interval{at + days - early, at + days + late}).meets(k.clocks) {
					return true
				}
			}
		}
	}
	return false
}

// hasName reports whether an address or an id was shown. A long id may be given by its start.
func (k *facts) hasName(f figure) bool {
	const shortestStart = 7
	mayBeCut := f.kind == identifier && len(f.text) >= shortestStart
	name := strings.TrimPrefix(f.text, "v") // as of a version
	for from := 0; ; from++ {
		at := strings.Index(k.text[from:], name)
		if at < 0 {
			return false
		}
		from += at
		startsWithin, endsWithin := inNumber(k.text, from), inNumber(k.text, from+len(name))
		if !startsWithin && (!endsWithin || mayBeCut) && !strings.HasPrefix(k.text[from+len(name):], Unverified) {
			return true
		}
	}
}

// numberedLine matches a line of a file, as tools quote one.
var numberedLine = regexp.MustCompile(`(?m)^ *\d+(?:[:|-] |\t)(.*)$`)

// shownTo is all that a model has been told in a run.
type shownTo struct {
	// quoted are the facts on lines of files, and stated all the others.
	quoted, stated *facts
	// results are those of this run's tools.
	results []string
}

func newShownTo(scope agent.Scope) shownTo {
	session := scope.Session
	said := slices.Concat(session.Digest, session.Memories, []string{session.Summary, scope.Input.Text})
	for _, message := range session.Messages {
		said = append(said, message.Content)
	}
	for _, a := range session.Attachments {
		said = append(said, a.Name, a.Summary)
	}
	for _, a := range session.Artifacts {
		said = append(said, a.Name)
	}
	var s shownTo
	arguments := map[string]string{}
	for _, step := range scope.Steps {
		said = append(said, step.Transcript)
		if step.Reply != nil {
			for _, call := range step.Reply.Calls {
				arguments[call.ID] = call.Arguments
			}
		}
		if r := step.Result; r != nil && !isReport(*r) {
			s.results = append(s.results, r.Model)
			if r.Status == agent.ToolOK && !r.Seen.Empty() { // A window or a threshold that was asked for.
				said = append(said, arguments[r.CallID])
			}
		}
	}
	quoted := []string{time.Now().Format("2006")}
	for _, result := range s.results {
		said = append(said, numberedLine.ReplaceAllStringFunc(result, func(line string) string {
			if isRow := strings.Contains(line, " | ") && !strings.Contains(line, "\t"); isRow {
				return line
			}
			quoted = append(quoted, numberedLine.FindStringSubmatch(line)[1])
			return ""
		}))
	}
	s.quoted, s.stated = factsOf(strings.Join(quoted, "\n")), factsOf(strings.Join(said, "\n"))
	return s
}

// isReport is true of a result that repeats the figures which failed their check.
func isReport(r agent.ToolResult) bool {
	return len(r.Artifacts) > 0 && r.Artifacts[0].Kind == agent.KindReport
}

// pointedAt returns the single lines that tools cite, as they do an outage's last, whether or not they quote them.
func (s shownTo) pointedAt() (spans []agent.Span) {
	for _, result := range s.results {
		for _, cited := range citation.FindAllStringSubmatch(numberedLine.ReplaceAllString(result, ""), -1) {
			if line, _ := strconv.Atoi(cited[2]); cited[3] == "" {
				spans = append(spans, agent.Span{File: cited[1], From: line, To: line})
			}
		}
	}
	return spans
}
