package evidence

import (
	"slices"
	"strings"
)

// facts are the figures of some texts.
type facts struct {
	// text is all of those, in lower case.
	text string
	// amounts are by dimension, and written has every number without its unit. All are sorted.
	amounts [dimensions][]float64
	written []float64
	clocks  clocks
	has     [identifier + 1]bool
	hasHash bool
	// hasMicroseconds is true if a text names that unit.
	hasMicroseconds bool
	// series are those of the ids.
	series map[string]bool
}

func factsOf(texts ...string) *facts {
	known := &facts{series: map[string]bool{}}
	learn(texts, known)
	return known
}

// learn reads some texts once, for all the facts that are to have them.
func learn(texts []string, into ...*facts) {
	text := strings.Join(texts, "\n")
	figures := findFigures(text)
	for _, k := range into {
		k.add(text, figures)
		k.settle(text)
	}
}

// isLatency is true after the names that tools give times in milliseconds, which are no counts.
func isLatency(before string) bool {
	return slices.ContainsFunc([]string{" p50 ", " p95 ", " p99 ", ", max "}, func(name string) bool { return strings.HasSuffix(before, name) })
}

// add takes the figures of a text, but for those that are marked as unverified.
func (k *facts) add(text string, figures []figure) {
	for _, f := range figures {
		if strings.HasPrefix(text[f.end:], Unverified) {
			continue
		}
		if f.unit == plain && isLatency(text[:f.start]) {
			f.unit = units["ms"]
		}
		k.has[f.kind] = true
		switch f.kind {
		case identifier:
			k.series[f.series()], k.hasHash = true, k.hasHash || f.isHash()
		case clock:
			k.clocks.add(f, text)
		case number:
			k.written = append(k.written, f.value)
			k.amounts[f.unit.dimension] = append(k.amounts[f.unit.dimension], f.amount())
		}
	}
}

// microseconds matches "1400 us" and "wait_us", but not "user".
var microseconds = lazyRegexp(`(?:\d |_)us\b`)

// settle keeps the text whose figures have been added, and makes them ready to be looked for.
func (k *facts) settle(text string) {
	k.text += "\n" + strings.ToLower(text)
	k.hasMicroseconds = k.hasMicroseconds || microseconds().MatchString(text)
	k.sort()
}

func (k *facts) sort() {
	for _, amounts := range k.amounts {
		slices.Sort(amounts)
	}
	slices.Sort(k.written)
	k.clocks.sort()
}

// bareUnits returns those that a number without one may be in. A size is in bytes, unless a name such as heap_mb says otherwise.
func (k *facts) bareUnits(of dimension) []float64 {
	switch of {
	case duration:
		if k.hasMicroseconds {
			return []float64{1, second, units["µs"].size}
		}
		return []float64{1, second}
	case share:
		return []float64{1, 0.01}
	}
	sizes := []float64{1}
	for _, name := range []string{"kb", "kib", "mb", "mib", "gb", "gib"} {
		isNamed := func(mark string) bool { return strings.Contains(k.text, mark+name) }
		if slices.ContainsFunc([]string{"_", " ", "(", "\n"}, isNamed) {
			sizes = append(sizes, units[name].size)
		}
	}
	return sizes
}

// hasNumber allows for rounding and units.
func (k *facts) hasNumber(f figure, written interval) bool {
	if _, isCopied := slices.BinarySearch(k.written, f.value); isCopied && f.unit.dimension != size {
		return true
	} else if f.unit == plain {
		return written.meets(k.amounts[count])
	}
	for _, amount := range f.readings(written) {
		inBareUnit := func(size float64) bool { return amount.times(1 / size).meets(k.amounts[count]) }
		if amount.meets(k.amounts[f.unit.dimension]) || slices.ContainsFunc(k.bareUnits(f.unit.dimension), inBareUnit) {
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
	return []interval{amount, amount.times(binary), amount.times(binary * binary), amount.times(binary * binary * binary), amount.times(1 / binary), amount.times(1 / (binary * binary))}
}

// hasLike reports whether there is a figure of the same kind, or for an id of the same series.
func (k *facts) hasLike(f figure) bool {
	if f.isHash() {
		return k.hasHash
	} else if f.kind == identifier {
		return k.series[f.series()]
	}
	return k.has[f.kind]
}

// hasName reports whether an address or an id was shown. A long id may be given by its start.
func (k *facts) hasName(f figure) bool {
	const shortestStart = 7
	mayBeCut := f.kind == identifier && len(f.text) >= shortestStart
	name := f.bareName()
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
