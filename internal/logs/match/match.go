// Package match tells whether a line matches a regular expression in one step a byte.
// The standard library takes several times as long as a log's whole analysis to say so.
package match

import (
	"regexp"
	"regexp/syntax"
	"sync"
)

// Expression is safe for concurrent use.
type Expression struct {
	compiled *regexp.Regexp
	// word is nil unless the expression is one.
	word    word
	workers sync.Pool
}

// worker is what one goroutine needs to match.
type worker struct {
	automaton *automaton
	scratch   []byte
}

// Compile reads RE2's syntax.
func Compile(text string) (*Expression, error) {
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(text, syntax.Perl) // It has just compiled.
	program, _ := syntax.Compile(tree.Simplify())
	newWorker := func() any { return &worker{automaton: newAutomaton(program)} }
	return &Expression{compiled, wordOf(tree), sync.Pool{New: newWorker}}, nil
}

// Matches reports whether any part of a text does.
func (e *Expression) Matches(text []byte) bool {
	w := e.workers.Get().(*worker)
	var matches, decided bool
	if e.word != nil {
		matches, decided = e.word.in(text, &w.scratch)
	} else {
		matches, decided = w.automaton.run(text)
	}
	e.workers.Put(w)
	if !decided {
		return e.compiled.Match(text)
	}
	return matches
}

// Index returns the place of the first match, or -1.
func (e *Expression) Index(text []byte) int {
	if !e.Matches(text) {
		return -1
	}
	return e.compiled.FindIndex(text)[0]
}

// Groups returns the first match and its groups, or nil.
func (e *Expression) Groups(text []byte) [][]byte {
	if !e.Matches(text) {
		return nil
	}
	return e.compiled.FindSubmatch(text)
}
