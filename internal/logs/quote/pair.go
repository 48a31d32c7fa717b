package quote

import (
	"bytes"
	"regexp"
	"slices"

	"nightjar/internal/logs/ascii"
)

// legend is a heading that says what stands beside the names below it: "name,value", or "method,count".
type legend struct {
	separator []byte
	width     int
	// namesValues says that the columns hold values. Otherwise they hold counts, which are no secrets.
	namesValues bool
	columns     []int
}

var (
	valueWords = vocabularyOf(`value values val 值 取值 配置值 参数值`)
	countWords = vocabularyOf(`count n total events sum avg 次数 数量`)
	// mixed matches what hardly names a column: a digit before a letter, two after one, a symbol or a placeholder.
	mixed = regexp.MustCompile(`^\S*(?:\d[A-Za-z]|[A-Za-z]\d\d|[!@#$%^&*+=]|\[\w+:)\S*$`)
)

// noteLegend looks only at short lines that can start a table.
func (t *tables) noteLegend(line []byte, hasClock bool) {
	const maxLegend = 300
	if hasClock || len(line) > maxLegend {
		return
	}
	for _, separator := range separators {
		count := bytes.Count(line, separator)
		goesOn := !t.above.apart && count == bytes.Count(t.above.text, separator) && !bytes.HasSuffix(t.above.text, separator)
		if count == 0 || goesOn {
			continue
		}
		if l := legendIn(rowOf(line, separator)); l != nil {
			t.legend = l
			return
		}
	}
}

func legendIn(r row) *legend {
	const maxWords = 3
	var values, counts []int
	for i := 1; i < len(r.cells); i++ {
		switch words := wordsOf(withoutRemark(r.text(i))); {
		case len(words) > maxWords:
			return nil
		case valueWords.hasAny(words):
			values = append(values, i)
		case countWords.hasAny(words):
			counts = append(counts, i)
		}
	}
	switch {
	case len(values) > 0:
		return &legend{r.separator, len(r.cells), true, values}
	case len(counts) > 0:
		return &legend{r.separator, len(r.cells), false, counts}
	}
	return nil
}

// besideNames returns the secrets that follow a name in a row, as in "DB_PASSWORD,hunter2",
// and whether that reading is sure, so that the row is no heading.
func (t *tables) besideNames(r row, key column, hasClock bool) (found []Secret, isSure bool) {
	above := t.rowAbove(r)
	if t.legend.covers(r) {
		if found, isSure = t.legend.secretsOf(t.mask, r, above, key); isSure || len(found) > 0 {
			return found, isSure
		}
	}
	filled := r.filled()
	following := filled[slices.Index(filled, key.index)+1:]
	if len(following) == 0 || !mayBeKey(r, key, following, hasClock) {
		return nil, false
	}
	next := r.text(following[0])
	isInTable := above.isLike(r)
	isNextAName := isKey(t.mask, next) && !mixed.Match(next)
	if isNextAName && (!isInTable || key.index != filled[0]) {
		return nil, false
	}
	for _, i := range following {
		mayBeValue := i == following[0] || !hasClock && !isCommonName(r.text(i))
		if mayBeValue && !isFew(r.text(i)) && !holdsClock(r.text(i)) {
			found = append(found, r.cells[i].secretsOf(t.mask, r.line, key.name)...)
		}
	}
	if !isInTable {
		return found, len(following) == 1 && mixed.Match(next)
	}
	isBelowPair := isKey(t.mask, above.text(key.index)) || isFew(above.text(following[0]))
	return found, isBelowPair && !isCommonName(next) || mixed.Match(next) || isFew(next)
}

// mayBeKey reports whether a name starts its row, or is that of a setting just before the last cell, or is
// a label in a form: "| User | ann | Password | x7Kp |". Any other, as in "ann,password,accepted", is itself a value.
func mayBeKey(r row, key column, following []int, hasClock bool) bool {
	value := r.line[r.cells[following[0]].start:r.cells[following[0]].end]
	isClause := r.isSpaced() && !isOneWord(r.text(following[0])) && !ascii.Contains(value, `"`)
	if isClause || key.isPhrase && hasClock {
		return false
	}
	isFirst := key.index == r.filled()[0]
	isInForm := isDrawn(r.line, r.separator) && !hasClock && mixed.Match(r.text(following[0]))
	return isFirst || isInForm || settingName.Match(r.text(key.index)) && len(following) == 1 && !hasClock
}

// isKey reports whether a cell reads as the name of a column or a setting.
func isKey(mask Masker, text []byte) bool {
	name, _ := secretNamedBy(mask, text)
	return name != "" || isKnownName(text)
}

// isFew is true of a number that is too short to be a PIN.
func isFew(text []byte) bool {
	const shortestPIN = 4
	return len(text) < shortestPIN && ascii.IsDigits(text)
}

func (l *legend) covers(r row) bool {
	return l != nil && bytes.Equal(l.separator, r.separator) && len(r.cells) > l.columns[0]
}

// secretsOf returns those of a row that has a secret's name. Unless it is sure, the row may head another table.
func (l *legend) secretsOf(mask Masker, r, above row, key column) (found []Secret, isSure bool) {
	value := r.text(l.columns[0])
	goesOn := len(r.cells) == l.width && len(above.cells) == l.width
	if !l.namesValues {
		return nil, goesOn && ascii.IsDigits(bytes.ReplaceAll(value, []byte(","), nil))
	}
	if isItselfAValue := key.index >= l.columns[0]; isItselfAValue {
		return nil, goesOn && settingName.Match(r.text(0))
	}
	isSure = settingName.Match(r.text(key.index)) || mixed.Match(value) || goesOn && !isCommonName(value)
	if startsTable := !isSure && !goesOn && isCommonName(value); startsTable {
		return nil, false
	}
	surplus := max(len(r.cells)-l.width, 0)
	next := 0
	for _, at := range l.columns {
		for next = max(next, at); next <= at+surplus && next < len(r.cells); next++ {
			found = append(found, r.cells[next].secretsOf(mask, r.line, key.name)...)
		}
	}
	return found, isSure
}
