package quote

import (
	"bytes"
	"regexp"
	"slices"

	"nightjar/internal/logs/ascii"
)

// namesIn returns the table that a line opens if it names a secret column, and the secrets
// that stand beside their names. A line that can be read in both ways gives both.
func (t *tables) namesIn(line []byte, hasClock bool) (heading *table, beside []Secret) {
	if ascii.HasPrefix(line, "#Fields:", "#fields\t") {
		return t.declaredIn(line), nil
	}
	whole := line
	endsWrappedName := t.current == nil && hasOddQuote(line) && hasOddQuote(t.above.text)
	if endsWrappedName {
		whole = slices.Concat(t.above.text, []byte(" "), line)
	}
	if !t.mask.MayNameSecret(whole) {
		t.noteLegend(line, hasClock)
		return nil, nil
	}
	for _, separator := range separators {
		if isParted := bytes.Contains(bytes.TrimLeft(whole, "\t"), separator); !isParted { // A tab may only indent it.
			continue
		}
		r := rowOf(whole, separator)
		named := t.secretColumns(r)
		if len(named) == 0 {
			continue
		}
		isPair := false
		if !endsWrappedName {
			beside, isPair = t.besideNames(r, named[0], hasClock)
		}
		if !isPair && t.mayHead(r, named, hasClock) {
			named[0].mayHoldNames = len(beside) > 0
			return &table{
				heading: bytes.Clone(whole), separator: separator, width: len(r.cells), secret: named,
				opensText: t.above.text == nil, unproven: hasClock || len(beside) > 0 || arePhrases(named),
			}, beside
		}
		if len(beside) > 0 {
			return nil, beside
		}
	}
	t.noteLegend(line, hasClock)
	t.openList(line, hasClock)
	return nil, nil
}

func (t *tables) secretColumns(r row) (named []column) {
	for i := range r.cells {
		name, isPhrase := secretNamedBy(t.mask, r.text(i))
		if name != "" && len(named) < maxSecretColumns {
			named = append(named, column{index: i, name: name, isPhrase: isPhrase})
		}
	}
	return named
}

func arePhrases(named []column) bool {
	return !slices.ContainsFunc(named, func(c column) bool { return !c.isPhrase })
}

// rowAbove returns the line just above, split as r is, if that can be of the same table.
func (t *tables) rowAbove(r row) row {
	if t.above.apart || t.above.holdsClock && !holdsClock(r.line) {
		return row{}
	}
	return rowOf(t.above.text, r.separator)
}

// mayHead tells a heading from a row, an event or a sentence that has a word such as "password".
func (t *tables) mayHead(r row, named []column, hasClock bool) bool {
	above := t.rowAbove(r)
	isNumbered := ascii.IsDigits(r.text(0))
	switch {
	case t.current != nil && t.current.inQuote, isLineOfCode(r), len(named) == 1 && isPath(r.text(named[0].index)):
		return false
	case isNumbered && len(rowOf(t.above.text, r.separator).cells) == len(r.cells):
		return false
	case hasClock && (t.above.holdsClock && above.isLike(r) || !isHeadingWithClock(r, named)):
		return false
	case arePhrases(named):
		isMessage := len(above.cells) > 1 && (isNumbered || above.isLike(r) && !above.isSpaced())
		return !isMessage && !readsAsSentence(r, named[0])
	}
	return true
}

// readsAsSentence tells "Starting, reading the password from a file" from "User, Password for the VPN".
func readsAsSentence(r row, phrase column) bool {
	text := r.text(phrase.index)
	startsSmall := 'a' <= text[0] && text[0] <= 'z' || text[0] > 0x7f
	return r.isSpaced() && startsSmall && !ascii.HasPrefix(text, phrase.name)
}

// caption matches a name with a time in it, such as "Logins until 10:00:05 UTC". A month, a day or a level starts an event.
var (
	caption    = regexp.MustCompile(`^\pL{2}[\pL\d (/.-]*\d:\d\d:\d\d[ )]*(?:\pL+\)?)?$`)
	stampWords = vocabularyOf(`jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun
		trace debug info warn warning error critical fatal`)
)

// isHeadingWithClock reports whether each time in a line is part of a name, or a common name stands among the cells.
func isHeadingWithClock(r row, named []column) bool {
	hasStamp, hasCommonName := false, false
	for i := range r.cells {
		text := r.text(i)
		if holdsClock(text) {
			hasStamp = hasStamp || !caption.Match(text) || stampWords[wordsOf(text)[0]]
		} else {
			hasCommonName = hasCommonName || isCommonName(text)
		}
	}
	isMessage := named[0].isPhrase || isEvent(r.line) || r.isSpaced() && holdsClock(r.text(0))
	return !hasStamp || hasCommonName && !isMessage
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
			heading.secret = append(heading.secret, column{index: i, name: string(name)})
		}
	}
	if isFollowingOne := t.current != nil; len(heading.secret) == 0 && !isFollowingOne {
		return nil
	}
	return &heading
}

// holdsClock reports whether a line has a time such as 10:00:05, as an event does and few headings do.
func holdsClock(line []byte) bool { return findClock(line) >= 0 }

// findClock returns the place of such a time's first colon, or -1.
func findClock(line []byte) int {
	for at := 0; ; at++ {
		colon := bytes.IndexByte(line[at:], ':')
		if colon < 0 {
			return -1
		}
		if at += colon; isClockAt(line, at) {
			return at
		}
	}
}

func isClockAt(line []byte, colon int) bool {
	if colon < 0 || colon+5 >= len(line) {
		return false
	}
	c := line[colon:][:6]
	return c[0] == ':' && c[3] == ':' && max(c[1]-'0', c[2]-'0', c[4]-'0', c[5]-'0') <= 9
}
