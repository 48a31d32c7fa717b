package logs

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"nightjar/internal/logs/quote"
)

// finder gives the place of the first match in a line, or -1.
type finder func(text []byte) int

// finder is nil if the filter has no text.
func (f Filter) finder() (finder, error) {
	if f.Text == "" {
		return nil, nil
	} else if !f.Regex {
		return inAnyCase(f.Text), nil
	}
	expression, err := Compile(f.Text)
	if err != nil {
		return nil, err
	}
	return expression.Index, nil
}

// Expression is a regular expression that quickly rules out most texts that it does not match.
type Expression struct {
	compiled *regexp.Regexp
	needed   []finder
}

// Compile reads RE2's syntax.
func Compile(text string) (*Expression, error) {
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(text, syntax.Perl) // It has just compiled.
	return &Expression{compiled, literals(tree)}, nil
}

func (e *Expression) mayMatch(text []byte) bool {
	return e.needed == nil || slices.ContainsFunc(e.needed, func(find finder) bool { return find(text) >= 0 })
}

// Index returns the place of the first match, or -1.
func (e *Expression) Index(text []byte) int {
	if !e.mayMatch(text) {
		return -1
	}
	if at := e.compiled.FindIndex(text); at != nil {
		return at[0]
	}
	return -1
}

// Groups returns the first match and its groups, or nil.
func (e *Expression) Groups(text []byte) [][]byte {
	if !e.mayMatch(text) {
		return nil
	}
	return e.compiled.FindSubmatch(text)
}

// literals finds texts of which every match holds one, if there are such.
// Looking for them first is many times faster than running the expression.
func literals(tree *syntax.Regexp) (needed []finder) {
	switch tree.Op {
	case syntax.OpLiteral:
		if len(tree.Rune) > 1 && !slices.Contains(tree.Rune, utf8.RuneError) {
			return []finder{inAnyCase(string(tree.Rune))}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if found := literals(part); found != nil {
				return found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			more := literals(choice)
			if more == nil {
				return nil
			}
			needed = append(needed, more...)
		}
	}
	return needed
}

// inAnyCase finds text in any case whose letters take as many bytes.
func inAnyCase(wanted string) finder {
	var ends [256]bool
	last, _ := utf8.DecodeLastRuneInString(wanted)
	for range 4 { // No letter has more cases.
		last = unicode.SimpleFold(last)
		ends[string(last)[utf8.RuneLen(last)-1]] = true
	}
	word := []byte(wanted)
	return func(text []byte) int {
		for end := len(word); end <= len(text); end++ {
			if ends[text[end-1]] && bytes.EqualFold(text[end-len(word):end], word) {
				return end - len(word)
			}
		}
		return -1
	}
}

// matcher returns what marks the lines of a search, or nil if it has no text.
func matcher(find finder, search string, mask quote.Masker) func([]byte) bool {
	if find == nil {
		return nil
	}
	inMasked := func(text []byte) bool { return find(quote.Masked(mask, text)) >= 0 }
	if mask != nil && mask.MentionsPlaceholder(search) {
		return inMasked
	}
	// What is masked cannot be found, or a secret could be spelt out by searching.
	return func(text []byte) bool { return find(text) >= 0 && inMasked(text) }
}
