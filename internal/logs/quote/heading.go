package quote

import (
	"bytes"
	"slices"

	"nightjar/internal/logs/ascii"
)

// headingIn returns the table that a line opens, if it names a secret column.
func (t *tables) headingIn(line []byte) *table {
	if holdsClock(line) {
		return nil
	}
	if ascii.HasPrefix(line, "#Fields:", "#fields\t") {
		return t.declaredIn(line)
	}
	if endsWrappedName := t.current == nil && hasOddQuote(line) && hasOddQuote(t.previous); endsWrappedName {
		line = slices.Concat(t.previous, []byte(" "), line)
	}
	for _, separator := range separators {
		if !bytes.Contains(line, separator) {
			continue
		}
		cells, _ := split(line, separator, false)
		heading := table{separator: separator, width: len(cells), opensText: t.previous == nil}
		for i, c := range cells {
			name := bytes.Trim(line[c.start:c.end], " \t\"'`*\ufeff")
			if len(heading.secret) < maxSecretColumns && isName(name) && t.mask.NamesSecret(string(name)) {
				heading.secret = append(heading.secret, column{i, string(name)})
			}
		}
		if len(heading.secret) > 0 && !t.isRow(line, heading) {
			heading.heading = bytes.Clone(line)
			return new(heading)
		}
	}
	return nil
}

func hasOddQuote(line []byte) bool { return bytes.Count(line, []byte(`"`))%2 == 1 }

// declaredIn reads the directive that names the columns of a W3C or Zeek log:
//
//	#Fields: date time cs(Cookie)
func (t *tables) declaredIn(line []byte) *table {
	names := bytes.Fields(line)[1:]
	heading := table{width: len(names), opensText: true, declared: true}
	for i, name := range names {
		if _, header, isHeader := bytes.Cut(name, []byte("(")); isHeader {
			name = bytes.TrimSuffix(header, []byte(")"))
		}
		if len(heading.secret) < maxSecretColumns && t.mask.NamesSecret(string(name)) {
			heading.secret = append(heading.secret, column{i, string(name)})
		}
	}
	if isFollowingOne := t.current != nil; len(heading.secret) == 0 && !isFollowingOne {
		return nil
	}
	return &heading
}

// isRow tells a row with a value such as "password" from the heading that it looks like.
func (t *tables) isRow(line []byte, heading table) bool {
	if t.current != nil && t.current.inQuote {
		return true
	}
	above, _ := split(t.previous, heading.separator, false)
	first, _, _ := bytes.Cut(line, heading.separator)
	return len(above) == heading.width && len(first) > 0 && ascii.IsDigits(first)
}

// holdsClock reports whether a line has a time such as 10:00:05, as an event does and a heading does not.
func holdsClock(line []byte) bool {
	for i := 1; i+5 < len(line); i++ {
		if line[i] == ':' && line[i+3] == ':' && ascii.IsDigits(line[i+1:i+3]) && ascii.IsDigits(line[i+4:i+6]) {
			return true
		}
	}
	return false
}

// sentenceWords tell "wrong password" from "User password".
var sentenceWords = []string{
	"a", "an", "the", "my", "your", "no", "for", "with", "and", "or", "is", "not", "check", "enter", "using",
	"wrong", "bad", "invalid", "incorrect", "missing", "expired", "empty", "unexpected", "failed",
}

// isName reports whether a cell is a few words, which a remark may follow: "Password (plain)".
func isName(text []byte) bool {
	const maxBytes, maxWords = 60, 4
	if remark := bytes.IndexAny(text, "(["); remark >= 0 {
		text = text[:remark]
	}
	if len(text) == 0 || len(text) > maxBytes || bytes.ContainsAny(text, ",;|\t=)[]{}<>\"'") || bytes.Contains(text, []byte(": ")) {
		return false
	}
	words := bytes.Fields(bytes.ToLower(text))
	inSentence := func(word []byte) bool { return slices.Contains(sentenceWords, string(word)) }
	return len(words) <= maxWords && !slices.ContainsFunc(words, inSentence)
}

// Lookout watches a text for the first heading of a table with a secret column, at little cost.
type Lookout struct {
	tables  tables
	unended []byte // the start of a line that the last part did not end
}

// NewLookout returns one for a text that is read from its start.
func NewLookout(m Masker) *Lookout { return &Lookout{tables: tables{mask: m}} }

// Watch takes the next part of the text. If a heading ends in it, it returns
// the Follower for the rest of the text, and where in part that starts.
func (l *Lookout) Watch(part []byte) (_ Follower, rest int) {
	const maxHeading = 4 << 10
	for line := range bytes.Lines(part) {
		rest += len(line)
		isEnded := line[len(line)-1] == '\n'
		if len(l.unended) > 0 || !isEnded {
			l.unended = append(l.unended, line[:min(len(line), maxHeading-len(l.unended))]...)
			line = l.unended
		}
		if !isEnded {
			break
		}
		l.unended = l.unended[:0]
		if line[0] == '{' || len(line) >= maxHeading || holdsClock(line) || !l.tables.mask.MayNameSecret(line) {
			l.tables.previous = append(l.tables.previous[:0], line...)
			continue
		}
		l.tables.inLine(bytes.TrimRight(line, "\r\n"))
		if l.tables.found {
			return &l.tables, rest
		}
	}
	return nil, 0
}
