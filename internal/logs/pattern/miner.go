package pattern

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"nightjar/internal/logs/memo"
)

// MaxShapes caps the distinct shapes that a Miner keeps. The last fifth of the
// room is for urgent messages, so that chatter cannot crowd out a late failure.
const MaxShapes = 10_000

const (
	maxKnown   = 100_000 // signatures remembered with their shape
	learnEvery = 2_000   // new shapes between two looks for wordy values
	shapeBytes = 400     // a shape's share of the room for text; longer ones reach the cap sooner
	maxMasks   = 16      // sets of wordy positions tried for one length of message
)

// Other is the template of the messages that came after the cap and fitted no shape.
const Other = "(other messages, past the cap on patterns)"

// Miner numbers the shapes of messages as they come, and groups them at the
// end. The same messages in the same order always get the same numbers.
type Miner struct {
	splitter Splitter
	known    memo.Table[int]
	shapes   []form
	bytes    int // of the shapes' text
	others   map[uint8]int
	reworded map[int]form
	// wordy finds a shape by the hash of a form in which words turned out to be
	// values, and masks lists, by length of message, where such words stand.
	// They keep a log that names a million users from filling the table.
	wordy map[uint64]int
	masks map[int][][]int
}

// NewMiner returns an empty Miner.
func NewMiner() *Miner {
	return &Miner{others: map[uint8]int{}, reworded: map[int]form{}}
}

// Add returns the number of a message's shape, counting from 0. Messages of
// different classes never share a shape or a group.
func (m *Miner) Add(ctx context.Context, signature uint64, message []byte, class uint8, urgent bool) int {
	signature += uint64(class)
	if shape := m.known.Find(signature); shape != nil {
		return *shape
	}
	tokens := m.splitter.split(message)
	shape, fits := m.fit(message, tokens, class)
	isNew := !fits && !m.isFull(urgent)
	if isNew {
		shape = m.create(ctx, newForm(message, tokens, class))
	} else if !fits {
		shape = m.other(class)
	}
	if isNew || m.known.Len() < maxKnown {
		m.known.Set(signature, shape)
	}
	return shape
}

// AddQuery is Add for a query, whose signature is its dialect's.
func (m *Miner) AddQuery(ctx context.Context, signature uint64, query []byte, d Dialect, class uint8) int {
	signature += uint64(class)
	if shape := m.known.Find(signature); shape != nil {
		return *shape
	}
	if m.isFull(false) {
		return m.other(class)
	}
	shape := m.create(ctx, d.form(query, class))
	m.known.Set(signature, shape)
	return shape
}

func (m *Miner) isFull(urgent bool) bool {
	used := max(len(m.shapes), m.bytes/shapeBytes)
	return used >= MaxShapes || used >= MaxShapes*4/5 && !urgent
}

// other returns the shape of a class's messages past the cap.
func (m *Miner) other(class uint8) int {
	if _, ok := m.others[class]; !ok {
		m.others[class] = len(m.shapes)
		m.shapes = append(m.shapes, form{text: Other, class: class})
	}
	return m.others[class]
}

func (m *Miner) create(ctx context.Context, f form) int {
	m.shapes = append(m.shapes, f)
	m.bytes += len(f.text)
	if len(m.shapes)%learnEvery == 0 {
		m.learn(ctx)
	}
	return len(m.shapes) - 1
}

// learn notes where the shapes seen so far have words for values.
func (m *Miner) learn(ctx context.Context) {
	m.wordy, m.masks = map[uint64]int{}, map[int][][]int{}
	for _, g := range merge(ctx, m.shapes) {
		if len(g.shapes) < 20 {
			continue
		}
		for _, shape := range g.shapes {
			f := m.shapes[shape]
			mask := g.valuesIn(f)
			masks := m.masks[len(f.tokens)]
			if len(masks) < maxMasks && !slices.ContainsFunc(masks, func(other []int) bool { return slices.Equal(mask, other) }) {
				m.masks[len(f.tokens)] = append(masks, mask)
			}
			if key, ok := maskedHash([]byte(f.text), f.tokens, f.class, mask); ok {
				m.wordy[key] = shape
			}
		}
	}
}

func (m *Miner) fit(message []byte, tokens []token, class uint8) (int, bool) {
	for _, mask := range m.masks[len(tokens)] {
		if key, ok := maskedHash(message, tokens, class, mask); ok {
			if shape, ok := m.wordy[key]; ok {
				return shape, true
			}
		}
	}
	return 0, false
}

// maskedHash hashes a message as if the tokens in mask were values. It fails if one is an outcome.
func maskedHash(message []byte, tokens []token, class uint8, mask []int) (uint64, bool) {
	hash := uint64(class)
	for i, t := range tokens {
		word := message[t.start:t.end]
		if len(mask) > 0 && mask[0] == i {
			if mask = mask[1:]; !t.value && IsOutcome(word) {
				return 0, false
			}
		} else if !t.value {
			hash += maphash.Bytes(seed, word)
		}
		hash = hash*prime + 1
	}
	return hash, true
}

// Reword has a shape's template made from message, and not from the one that
// it was first seen in. Its grouping stays the same.
func (m *Miner) Reword(shape int, message []byte) {
	old := m.shapes[shape]
	f := newForm(message, m.splitter.split(message), old.class)
	if old.dialect != 0 {
		f = old.dialect.form(message, old.class)
	}
	if f.text != old.text && old.text != Other {
		m.reworded[shape] = f
	}
}

// Group is a pattern: the shapes that differ only in their values.
type Group struct {
	Template string
	Shapes   []int
}

// Groups returns the patterns of all messages so far. If ctx ends, they are incomplete.
func (m *Miner) Groups(ctx context.Context) []Group {
	var groups []Group
	for _, g := range merge(ctx, m.shapes) {
		if f, ok := m.reworded[g.shapes[0]]; ok {
			g.reword(m.shapes[g.shapes[0]], f)
		}
		groups = append(groups, Group{g.template(), g.shapes})
	}
	return groups
}

// form is a message with its tokens.
type form struct {
	text   string
	tokens []token
	class  uint8
	// dialect is set for a query, whose text is its template and which has no tokens.
	dialect Dialect
}

func newForm(message []byte, tokens []token, class uint8) form {
	text := string(message[:min(len(message), maxMessage)])
	if len(tokens) == maxTokens || len(message) > maxMessage {
		if len(tokens) > 0 {
			text = text[:tokens[len(tokens)-1].end]
		}
		text += "…"
	}
	return form{text: text, tokens: slices.Clone(tokens), class: class}
}

// word returns token i, or "" if that is a value.
func (f form) word(i int) string {
	if t := f.tokens[i]; !t.value {
		return f.text[t.start:t.end]
	}
	return ""
}

func (f form) template() string {
	var b strings.Builder
	from := 0
	for _, t := range f.tokens {
		if t.value {
			start, end := balance(f.text, from, int(t.start), int(t.end))
			b.WriteString(f.text[from:start] + valueMark)
			from = end
		}
	}
	return strings.Join(strings.Fields(b.String()+f.text[from:]), " ")
}

// balance widens a run of values to take in the other half of any bracket or quote in it.
func balance(text string, floor, start, end int) (int, int) {
	for _, pair := range [...]string{"()", "[]", "{}", `""`} {
		open, closed := strings.Count(text[start:end], pair[:1]), strings.Count(text[start:end], pair[1:])
		odd := pair[0] == pair[1] && open%2 == 1
		switch {
		case (open > closed || odd) && end < len(text) && text[end] == pair[1]:
			end++
		case (open < closed || odd) && start > floor && text[start-1] == pair[0]:
			start--
		}
	}
	return start, end
}
