package format

import "bytes"

// maxField keeps the search for a header from reading a long message.
const maxField = 300

// makeup says what a field of a header is made of.
type makeup uint8

const (
	lowerCase makeup = 1 << iota
	upperCase
	digits
	dots
	fieldBreak
	unclosed // it opens a bracket

	letters = lowerCase | upperCase
)

func (m makeup) has(some makeup) bool { return m&some != 0 }

// isWord is true of lower-case prose, unlike "ID", "db-1" and "app.Main".
func (m makeup) isWord() bool { return m&(lowerCase|digits|dots) == lowerCase }

var classes = func() (table [256]makeup) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z' || c >= 0x80:
			table[c] = lowerCase
		case c >= 'A' && c <= 'Z':
			table[c] = upperCase
		case c >= '0' && c <= '9':
			table[c] = digits
		}
	}
	table['.'] = dots
	table[' '], table['\t'], table['|'] = fieldBreak, fieldBreak, fieldBreak
	return table
}()

func isBreak(c byte) bool { return classes[c] == fieldBreak }

// skipBreaks returns the start of the next field from i on.
func skipBreaks(text []byte, i int) int {
	for i < len(text) && isBreak(text[i]) {
		i++
	}
	return i
}

// skipSeparators is skipBreaks, and passes colons too.
func skipSeparators(text []byte, i int) int {
	for i < len(text) && (isBreak(text[i]) || text[i] == ':') {
		i++
	}
	return i
}

// fieldEnd returns the end of the field at i, and what it is made of. One in brackets counts as a word.
func fieldEnd(text []byte, i int) (end int, made makeup) {
	field := text[i:min(len(text), i+maxField)]
	if field[0] == '[' || field[0] == '(' {
		if n := bracketed(field); n > 0 {
			return i + n, lowerCase
		}
		made = unclosed
	}
	for n, c := range field {
		class := classes[c]
		if class == fieldBreak {
			return i + n, made
		}
		made |= class
	}
	return i + len(field), made
}

// bracketed measures a field in brackets, which may hold spaces and brackets, with any colon after it.
func bracketed(field []byte) int {
	opener, closer := field[0], byte(']')
	if opener == '(' {
		closer = ')'
	}
	depth := 0
	for i, c := range field {
		switch c {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth > 0 {
			continue
		}
		if i+1 < len(field) && field[i+1] == ':' {
			return i + 2
		}
		return i + 1
	}
	return 0
}

// unbracket returns a field without the brackets, spaces and colons around it.
func unbracket(field []byte) []byte {
	for len(field) > 0 && !classes[field[0]].has(letters|digits) {
		field = field[1:]
	}
	for len(field) > 0 && !classes[field[len(field)-1]].has(letters|digits) {
		field = field[:len(field)-1]
	}
	return field
}

// cutQuoted splits text after the string that its first byte opens.
func cutQuoted(text []byte) (value, rest []byte) {
	if end := 1 + bytes.IndexByte(text[1:], '"'); end > 0 && text[end-1] != '\\' {
		return text[1:end], text[end+1:]
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[1:i], text[i+1:]
		}
	}
	return text[1:], nil
}

// between returns what stands between the first opener and the next closer, and what follows. Both are nil if either is missing.
func between(text []byte, opener, closer string) (inner, rest []byte) {
	_, rest, _ = bytes.Cut(text, []byte(opener))
	inner, rest, found := bytes.Cut(rest, []byte(closer))
	if !found {
		return nil, nil
	}
	return inner, rest
}
