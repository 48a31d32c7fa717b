package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxBytes bounds an automaton. An expression such as a.{30}$ has billions of states.
const maxBytes = 4 << 20

// automaton is a deterministic one, whose states are made as texts first lead to them. It serves one goroutine.
type automaton struct {
	program *syntax.Prog
	start   *state
	states  map[string]*state
	bytes   int
	visited []bool
}

// state is the instructions that wait for the next character.
type state struct {
	ascii  [utf8.RuneSelf]*state
	others map[rune]*state // with that after endOfText
	// waiting are in order. Previous stands for the last character, as far as ^, $ and \b can tell.
	waiting  []uint32
	previous rune
}

const endOfText = -1

// matched follows a state in which the expression has matched.
var matched = new(state)

func newAutomaton(program *syntax.Prog) *automaton {
	return &automaton{program: program, start: &state{previous: endOfText}, states: map[string]*state{}, visited: make([]bool, len(program.Inst))}
}

// run is undecided if it needs a state that there is no room for.
func (a *automaton) run(text []byte) (matches, decided bool) {
	s := a.start
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf && s.ascii[c] != nil {
			s = s.ascii[c]
			i++
		} else {
			r, size := utf8.DecodeRune(text[i:])
			if s = a.after(s, r); s == nil {
				return false, false
			}
			i += size
		}
		if s == matched {
			return true, true
		}
	}
	s = a.after(s, endOfText)
	return s == matched, s != nil
}

func (a *automaton) after(s *state, r rune) *state {
	const entryBytes = 40
	if next := s.others[r]; next != nil || a.bytes > maxBytes {
		return next
	}
	next := a.step(s, r)
	if r >= 0 && r < utf8.RuneSelf {
		s.ascii[r] = next
		return next
	}
	if s.others == nil {
		s.others = map[rune]*state{}
	}
	s.others[r] = next
	a.bytes += entryBytes
	return next
}

// step gives a character to each instruction that a state leads to. A match may also start here.
func (a *automaton) step(s *state, r rune) *state {
	clear(a.visited)
	holds := syntax.EmptyOpContext(s.previous, r)
	var waiting []uint32
	for todo := append(slices.Clone(s.waiting), uint32(a.program.Start)); len(todo) > 0; {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if a.visited[at] {
			continue
		}
		a.visited[at] = true
		switch inst := &a.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return a.stateOf(slices.Compact(waiting), representative(r))
}

func representative(r rune) rune {
	switch {
	case r == '\n':
		return r
	case syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}

func (a *automaton) stateOf(waiting []uint32, previous rune) *state {
	const stateBytes = 8*utf8.RuneSelf + 100
	key := []byte{byte(previous)}
	for _, at := range waiting {
		key = binary.AppendUvarint(key, uint64(at))
	}
	s := a.states[string(key)]
	if s == nil {
		s = &state{waiting: waiting, previous: previous}
		a.states[string(key)] = s
		a.bytes += stateBytes + 8*len(waiting)
	}
	return s
}
