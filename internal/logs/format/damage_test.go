package format_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// dependents are samples in which one record completes or dates another.
var dependents = []string{"rails.txt", "rails-without-headers.txt"}

// Each record of each sample is cut short or has bytes overwritten, and the others must read as before.
func TestDamageToOneRecordChangesNoOther(t *testing.T) {
	const trials = 8
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples(t) {
		if slices.Contains(dependents, s.file) {
			continue
		}
		// The damage is to a copy in the middle, so that the head still shows what the file is.
		lines := strings.SplitAfter(strings.Repeat(s.lines, 3), "\n")
		whole, _ := read(t, strings.Join(lines, ""))
		for _, victim := range whole[len(whole)/3 : 2*len(whole)/3] {
			for range trials {
				damaged := slices.Clone(lines)
				at := victim.line - 1 + random.IntN(victim.lines)
				damaged[at] = damage(random, damaged[at])
				got, _ := read(t, strings.Join(damaged, ""))
				for _, e := range whole {
					if e != victim && !slices.ContainsFunc(got, e.isReadAs) {
						t.Errorf("%s: line %d as %q changed %+v", s.file, at+1, damaged[at], e)
					}
				}
			}
		}
	}
}

// isReadAs allows for more lines, since one that has lost its header may pass for a further line of the event above.
func (e event) isReadAs(other event) bool {
	return other.line == e.line && other.reading == e.reading && other.lines >= e.lines
}

func damage(random *rand.Rand, line string) string {
	text := []byte(strings.TrimSuffix(line, "\n"))
	if len(text) == 0 || random.IntN(2) == 0 {
		return string(text[:random.IntN(len(text)+1)]) + "\n"
	}
	const junk = "\"'[]{}|,#%\\\x01\xff"
	for range 3 {
		text[random.IntN(len(text))] = junk[random.IntN(len(junk))]
	}
	return string(text) + "\n"
}

func TestALineMayLackAnyPartOfItself(t *testing.T) {
	const longestGap = 12
	for _, s := range samples(t) {
		var content strings.Builder
		for line := range strings.Lines(s.lines) {
			for i := range len(line) {
				afterGap := line[min(i+1+i%longestGap, len(line)-1):]
				content.WriteString(line + line[:i] + "\n" + line[i:] + line[:i] + afterGap)
			}
		}
		if events, file := read(t, content.String()); len(events) != file.Events {
			t.Errorf("%s: %d events were counted, and %d yielded", s.file, file.Events, len(events))
		}
	}
}

// FuzzRead checks that no text, however like a format's, stops the reading of events and their fields.
func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.lines)
	}
	f.Fuzz(func(t *testing.T, content string) {
		events, file := read(t, "a\n"+content)
		if len(events) != file.Events {
			t.Errorf("%d events were counted, and %d yielded", file.Events, len(events))
		}
	})
}
