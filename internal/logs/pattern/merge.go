package pattern

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
)

const prime = 0x9e3779b97f4a7c15

// group is a set of shapes, and the form that they share.
type group struct {
	form
	shapes []int
	// hash is the sum of the tokens' terms, so that one can be taken out.
	hash uint64
}

// term is token i's share of a group's hash.
func (g *group) term(i int) uint64 {
	if g.tokens[i].value {
		return 0
	}
	return maphash.String(seed, g.word(i)) * (uint64(i)*2*prime + 1)
}

// frame hashes what a group has besides its words.
func (g *group) frame() uint64 { return (uint64(len(g.tokens))<<8 + uint64(g.class)) * prime }

// settle joins neighbouring values, and computes the hash.
func (g *group) settle() {
	kept := g.tokens[:0]
	for _, t := range g.tokens {
		if n := len(kept); n > 0 && t.value && kept[n-1].value {
			kept[n-1].end = t.end
		} else {
			kept = append(kept, t)
		}
	}
	g.tokens = kept
	g.hash = g.frame()
	for i := range g.tokens {
		g.hash += g.term(i)
	}
}

// absorb takes over the shapes of the others, which are left empty.
func (g *group) absorb(others []*group) {
	for _, other := range others {
		g.shapes, other.shapes = append(g.shapes, other.shapes...), nil
	}
}

func (g *group) words() (n int) {
	for _, t := range g.tokens {
		if !t.value {
			n++
		}
	}
	return n
}

// valuesIn lists the tokens of one of g's shapes that stand where g has values.
func (g *group) valuesIn(f form) (mask []int) {
	next := 0
	for i := range f.tokens {
		for next < len(g.tokens) && g.tokens[next].value {
			next++
		}
		if next < len(g.tokens) && g.word(next) == f.word(i) {
			next++
		} else {
			mask = append(mask, i)
		}
	}
	return mask
}

// reword gives g the form f in place of old. The words of old that proved to be values stay values.
func (g *group) reword(old, f form) {
	for _, at := range g.valuesIn(old) {
		for i := range f.tokens {
			f.tokens[i].value = f.tokens[i].value || f.word(i) == old.word(at)
		}
	}
	g.form = f
	g.settle()
}

// merge groups shapes, and returns the groups in order of first appearance.
func merge(ctx context.Context, shapes []form) []*group {
	groups := make([]*group, len(shapes))
	for i, f := range shapes {
		f.tokens = slices.Clone(f.tokens)
		groups[i] = &group{form: f, shapes: []int{i}}
		groups[i].settle()
	}
	for range 4 {
		before := len(groups)
		for i := 0; i < maxTokens && ctx.Err() == nil; i++ {
			groups = mergeAt(groups, i)
		}
		if ctx.Err() != nil {
			break
		}
		groups = mergeAlike(mergeScattered(groups))
		if len(groups) == before {
			break
		}
	}
	return groups
}

// gather calls join with each set of several groups that have one key, and
// returns the groups that still have shapes. A group with key 0 is in no set.
func gather(groups []*group, key func(*group) uint64, join func([]*group)) []*group {
	first := map[uint64]int{}
	sets := map[int][]*group{}
	for i, g := range groups {
		k := key(g)
		if k == 0 {
			continue
		}
		if head, ok := first[k]; !ok {
			first[k] = i
		} else if sets[head] == nil {
			sets[head] = []*group{groups[head], g}
		} else {
			sets[head] = append(sets[head], g)
		}
	}
	for _, set := range sets { // Sets share no group, so their order does not matter.
		join(set)
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g.shapes == nil })
}

// mergeAlike merges the groups that earlier merges have made the same.
func mergeAlike(groups []*group) []*group {
	return gather(groups, func(g *group) uint64 {
		g.settle()
		if g.text == Other || g.dialect != 0 {
			return 0
		}
		return g.hash
	}, func(set []*group) { set[0].absorb(set[1:]) })
}

// mergeAt merges groups that differ only in token i, if that looks like a value.
func mergeAt(groups []*group, i int) []*group {
	return gather(groups, func(g *group) uint64 {
		if i >= len(g.tokens) || g.fixed(i) {
			return 0
		}
		return g.hash - g.term(i)
	}, func(set []*group) {
		if g := set[0]; len(set) >= variantsNeeded(set, i) {
			g.hash -= g.term(i)
			g.tokens[i].value = true
			g.absorb(set[1:])
		}
	})
}

// fixed reports whether token i must stay as it is: an outcome, or a status code kept as one.
func (g *group) fixed(i int) bool {
	word := g.word(i)
	return word != "" && (classes[word[0]] == digit || IsOutcome([]byte(word)) || i > 0 && isVerdict([]byte(g.word(i-1)), []byte(word)))
}

// variantsNeeded says how many different words must stand at i, with all else
// the same, before they count as values. The more a place looks like a value's, the fewer.
func variantsNeeded(set []*group, i int) int {
	g := set[0]
	around := g.words()
	if !g.tokens[i].value {
		around--
	}
	hasValue := slices.ContainsFunc(set, func(g *group) bool { return g.tokens[i].value })
	switch {
	case around == 0:
		return MaxShapes
	case g.inRoute(i):
		return 20
	case g.introduced(i), hasValue && around >= 3:
		return 2
	case i == 0 || around < 2:
		return 8
	}
	return 4
}

func (g *group) inRoute(i int) bool { return strings.HasSuffix(g.text[:g.tokens[i].start], "/") }

// introduced reports whether token i is quoted, or follows a word that announces a name.
func (g *group) introduced(i int) bool {
	t := g.tokens[i]
	if t.start > 0 && int(t.end) < len(g.text) && g.text[t.start-1] == g.text[t.end] && strings.ContainsAny(g.text[t.end:t.end+1], "\"'`") {
		return true
	}
	return i > 0 && nouns[strings.ToLower(g.word(i-1))]
}

var nouns = set("user username account host hostname tenant customer named name")

// mergeScattered merges groups with several wordy values at once, as in "ann
// invited bob to ops". Those are the words that hardly recur in their place.
func mergeScattered(groups []*group) []*group {
	const variants = 8
	seen := map[uint64]uint8{}
	sketch := func(g *group, i int) uint64 { return g.frame() + g.term(i) }
	for _, g := range groups {
		for i := range min(len(g.tokens), 24) {
			if k := sketch(g, i); seen[k] < variants {
				seen[k]++
			}
		}
	}
	scattered := func(g *group, i int) bool {
		return i < 24 && !g.tokens[i].value && seen[sketch(g, i)] < variants && !g.fixed(i) && !g.inRoute(i)
	}
	return gather(groups, func(g *group) uint64 {
		key, kept, dropped := g.hash, g.words(), 0
		for i := range g.tokens {
			if scattered(g, i) {
				key, kept, dropped = key-g.term(i), kept-1, dropped+1
			}
		}
		if kept < 2 || kept < dropped {
			return 0
		}
		return key
	}, func(set []*group) {
		if g := set[0]; len(set) >= variants {
			for i := range g.tokens {
				g.tokens[i].value = g.tokens[i].value || scattered(g, i)
			}
			g.absorb(set[1:])
		}
	})
}
