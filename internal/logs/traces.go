package logs

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
)

const (
	maxTraces     = 100 // distinct root causes
	maxTraceLines = 40  // quoted of a trace
)

// traceGroups counts stack traces by their root cause and where it was raised.
type traceGroups struct {
	mask     quote.Masker
	splitter pattern.Splitter
	groups   map[uint64]*traceGroup
	pastCap  int
}

type traceGroup struct {
	Trace
	first mark
	shape int
}

func (t *traceGroups) add(e *assemble.Event, at mark, shape int) {
	key := t.splitter.Signature(e.Trace.Cause) + 3*t.splitter.Signature(e.Trace.Frame)
	group := t.groups[key]
	switch {
	case group == nil && len(t.groups) == maxTraces:
		t.pastCap++
	case group == nil:
		if t.groups == nil {
			t.groups = map[uint64]*traceGroup{}
		}
		t.groups[key] = &traceGroup{t.describe(e, 1), at, shape}
	case at.compare(group.first.when) < 0:
		*group = traceGroup{t.describe(e, group.Count+1), at, shape}
	default:
		group.Count++
	}
}

func (t *traceGroups) describe(e *assemble.Event, count int) Trace {
	return Trace{
		Language: e.Trace.Language, Count: count, Lines: e.Lines, Text: t.text(e),
		Cause: quote.Cut(quote.MaskedPart(t.mask, e.Trace.Cause, e.Raw), maxExample), CauseLine: e.Trace.CauseLine,
		Frame: oneLine(quote.Masked(t.mask, e.Trace.Frame)), FrameLine: e.Trace.FrameLine,
	}
}

// text quotes the start of a trace, and the root cause with its first calls.
func (t *traceGroups) text(e *assemble.Event) string {
	var lines []string
	if inField := len(e.Stack) > 0 && e.Lines == 1; inField {
		for _, text := range bytes.SplitN(quote.Masked(t.mask, e.Stack), []byte("\n"), maxTraceLines+1) {
			lines = append(lines, quote.Cut(bytes.TrimRight(text, "\r"), maxExample))
		}
	} else {
		show := func(text []byte) string { return quote.Cut(quote.Masked(t.mask, text), maxExample) }
		for _, line := range excerpt(e, maxTraceLines, show) {
			lines = append(lines, line.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// inOrder returns the groups by their first sighting.
func (t *traceGroups) inOrder(locate func(mark) Sighting, grouping []int) (traces []Trace) {
	groups := slices.SortedFunc(maps.Values(t.groups), func(x, y *traceGroup) int { return x.first.order - y.first.order })
	slices.SortStableFunc(groups, func(x, y *traceGroup) int { return x.first.compare(y.first.when) })
	for _, group := range groups {
		group.First, group.Pattern = locate(group.first), grouping[group.shape]
		traces = append(traces, group.Trace)
	}
	return traces
}
