package pattern

import (
	"bytes"
	"hash/maphash"
)

// Dialect is a database's way of quoting. Zero is for a message that is no query.
type Dialect uint8

// The dialects.
const (
	MySQL Dialect = iota + 1
	Postgres
)

const (
	valueMark        = "<*>"
	maxQueryTemplate = 2000
)

// AppendOneLine appends a query without its comments, line breaks and last semicolon.
func (d Dialect) AppendOneLine(out, query []byte) []byte {
	start := len(out)
	for l := (lexer{Dialect: d, rest: query}); l.next(); {
		if l.spaced && len(out) > start {
			out = append(out, ' ')
		}
		out = append(out, l.text...)
	}
	for i := start; i < len(out); i++ {
		if out[i] == '\n' { // within a string
			out[i] = ' '
		}
	}
	return out[:start+len(bytes.TrimRight(out[start:], "; "))]
}

// Signature returns a hash that two queries share if they differ only in their
// values, in how many a list has, and in case and spacing.
func (d Dialect) Signature(query []byte) uint64 {
	template := d.template(query)
	folded := template[:0]
	for _, c := range template {
		if classes[c] == letter {
			c |= 0x20
		}
		if c != ' ' {
			folded = append(folded, c)
		}
	}
	return maphash.Bytes(seed, folded)
}

// form is the whole query without its values, which is never merged with another.
func (d Dialect) form(query []byte, class uint8) form {
	text := d.template(query)
	if len(text) > maxQueryTemplate {
		text = append(bytes.ToValidUTF8(text[:maxQueryTemplate], nil), "…"...)
	}
	return form{text: string(text), class: class, dialect: d}
}

func (d Dialect) template(query []byte) []byte {
	out := make([]byte, 0, len(query))
	var opened []int
	for l := (lexer{Dialect: d, rest: query}); l.next(); {
		followsSign := bytes.IndexByte([]byte("(,=<>"), lastOf(out)) >= 0 && !bytes.HasSuffix(out, []byte(valueMark))
		isValue := l.isValue || followsSign && isConstant(l.text)
		switch {
		case followsSign && l.text[0] == '-' && len(l.rest) > 0 && classes[l.rest[0]] == digit:
			l.keepsSpace = l.spaced
			continue
		case isValue && bytes.HasSuffix(out, []byte(valueMark+",")): // A list is one value.
			out = out[:len(out)-1]
			continue
		case l.spaced && len(out) > 0:
			out = append(out, ' ')
		}
		if isValue {
			out = append(out, valueMark...)
			continue
		}
		out = append(out, l.text...)
		if last := len(opened) - 1; l.text[0] == '(' {
			opened = append(opened, len(out)-1)
		} else if l.text[0] == ')' && last >= 0 {
			out, opened = withoutRepeatedRow(out, opened[last]), opened[:last]
		}
	}
	return out
}

// withoutRepeatedRow drops the row that starts at open, as in "(<*>, now()), (<*>, now())", if it is like the one before.
func withoutRepeatedRow(out []byte, open int) []byte {
	before, isListed := bytes.CutSuffix(bytes.TrimSuffix(out[:open], []byte(" ")), []byte(","))
	if isListed && lastOf(before) == ')' && bytes.HasSuffix(before, out[open:]) {
		return before
	}
	return out
}

func lastOf(text []byte) byte {
	if len(text) == 0 {
		return 0
	}
	return text[len(text)-1]
}

func isConstant(word []byte) bool {
	return bytes.EqualFold(word, []byte("null")) || bytes.EqualFold(word, []byte("true")) || bytes.EqualFold(word, []byte("false"))
}

// lexer reads the words, values and signs of a query.
type lexer struct {
	Dialect
	rest, text []byte
	isValue    bool
	spaced     bool // space or a comment came before text
	keepsSpace bool // text is dropped, and its space goes to the next
}

func (l *lexer) next() bool {
	l.spaced, l.keepsSpace = l.keepsSpace, false
	for n := l.gap(); n > 0; n = l.gap() {
		l.rest, l.spaced = l.rest[n:], true
	}
	if len(l.rest) == 0 {
		return false
	}
	var n int
	n, l.isValue = l.measure()
	l.text, l.rest = l.rest[:n], l.rest[n:]
	return true
}

// gap returns the length of the space or comment that comes next.
func (l *lexer) gap() int {
	switch {
	case len(l.rest) == 0, classes[l.rest[0]]&(letter|digit) != 0:
		return 0
	case l.rest[0] <= ' ':
		return 1
	case bytes.HasPrefix(l.rest, []byte("/*")):
		return through(l.rest, len("/*"), []byte("*/"))
	case bytes.HasPrefix(l.rest, []byte("--")), l.rest[0] == '#' && l.Dialect == MySQL:
		return through(l.rest, 1, []byte("\n"))
	}
	return 0
}

// through returns the end of the first closer from a place on, or else that of the text.
func through(text []byte, from int, closer []byte) int {
	if at := bytes.Index(text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

// measure returns the length of what comes next.
func (l *lexer) measure() (n int, isValue bool) {
	text := l.rest
	switch c := text[0]; {
	case c == '\'', c == '"' && l.Dialect == MySQL:
		return stringEnd(text, 0, l.Dialect == MySQL), true
	case c == '"', c == '`':
		return stringEnd(text, 0, false), false
	case c == '?' && l.Dialect == MySQL:
		return 1, true
	case c == '$' && l.Dialect == Postgres: // $1, or $tag$ text $tag$
		n = wordEnd(text, 1)
		if n < len(text) && text[n] == '$' {
			return through(text, n+1, text[:n+1]), true
		}
		return n, true
	case classes[c] == digit:
		n = wordEnd(text, 0)
		if n < len(text) && text[n] == '.' {
			n = wordEnd(text, n+1)
		}
		return n, true
	}
	n = max(wordEnd(text, 0), 1)
	if marksString := n == 1 && classes[text[0]] == letter && len(text) > 1 && text[1] == '\''; marksString { // x'1f', E'\n'
		return stringEnd(text, 1, l.Dialect == MySQL || text[0]|0x20 == 'e'), true
	}
	return n, false
}

func wordEnd(text []byte, i int) int {
	for i < len(text) && (classes[text[i]]&(letter|digit|wide) != 0 || text[i] == '_') {
		i++
	}
	return i
}

// stringEnd returns the end of the string that a quote opens. Within it, the quote is doubled or escaped.
func stringEnd(text []byte, open int, hasEscapes bool) int {
	for i := open + 1; i < len(text); i++ {
		isDoubled := text[i] == text[open] && i+1 < len(text) && text[i+1] == text[open]
		if isDoubled || hasEscapes && text[i] == '\\' {
			i++
		} else if text[i] == text[open] {
			return i + 1
		}
	}
	return len(text)
}
