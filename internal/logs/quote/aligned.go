package quote

import (
	"bytes"
	"regexp"
	"slices"
)

// alignedCell is a cell of a table whose columns are parted by two spaces or more, as a terminal shows them.
type alignedCell struct {
	cell
	// secret is what it names, if it is part of a heading.
	secret string
}

var wordsInColumn = regexp.MustCompile(`\S+(?: \S+)*`)

func alignedCells(line []byte) (cells []alignedCell) {
	for _, at := range wordsInColumn.FindAllIndex(line, maxSecretColumns) {
		cells = append(cells, alignedCell{cell: cell{at[0], at[1]}})
	}
	return cells
}

func (c alignedCell) in(line []byte) []byte { return line[c.start:c.end] }

// inAligned returns the secrets of a line of such a table. Logs pad their headers too, so it takes only plain cases.
func (t *tables) inAligned(line []byte, hasClock bool) (found []Secret) {
	if !bytes.Contains(bytes.TrimSpace(line), []byte("  ")) || isEvent(line) {
		t.aligned = nil
		return nil
	}
	mayName := !hasClock && t.mask.MayNameSecret(line) && !bytes.ContainsAny(line, "\t|│")
	if t.aligned == nil && !mayName {
		return nil
	}
	cells := alignedCells(line)
	found = t.belowAligned(line, cells)
	switch {
	case !mayName || len(cells) < 2:
	case t.isAlignedPair(line, cells):
		found = append(found, cells[1].secretsOf(t.mask, line, string(cells[0].in(line)))...)
	case t.aligned == nil:
		t.aligned = t.alignedHeading(line, cells)
	}
	return found
}

// isAlignedPair is true of "DB_PASSWORD    hunter2", and not of a field's indented declaration.
func (t *tables) isAlignedPair(line []byte, cells []alignedCell) bool {
	key, value := cells[0].in(line), cells[1].in(line)
	if len(cells) != 2 || cells[0].start > 0 || !isOneWord(key) || !isOneWord(value) || isFew(value) {
		return false
	}
	name, isPhrase := secretNamedBy(t.mask, key)
	isValue := !isKey(t.mask, value) || mixed.Match(value)
	return name != "" && !isPhrase && !vagueWords.hasAll(wordsOf(key)) && isValue
}

// alignedHeading returns the cells, if they are those of a line such as "USER    PASSWORD    ROLE".
func (t *tables) alignedHeading(line []byte, cells []alignedCell) []alignedCell {
	hasSecret, hasCommonName := false, false
	for i, c := range cells {
		text := c.in(line)
		if name, isPhrase := secretNamedBy(t.mask, text); name != "" && !isPhrase {
			cells[i].secret, hasSecret = name, true
		}
		hasCommonName = hasCommonName || isCommonName(text)
	}
	if isIndentedPair := len(cells) == 2 && cells[0].start > 0 && cells[0].secret != ""; isIndentedPair || !hasSecret || !hasCommonName {
		return nil
	}
	return cells
}

// belowAligned masks a full row by the order of its cells, and one with gaps by their places.
func (t *tables) belowAligned(line []byte, cells []alignedCell) (found []Secret) {
	for i, c := range cells {
		above := i
		if len(cells) != len(t.aligned) {
			above = slices.IndexFunc(t.aligned, func(h alignedCell) bool { return h.secret != "" && h.start < c.end && c.start < h.end })
		}
		if above >= 0 && t.aligned[above].secret != "" {
			found = append(found, c.secretsOf(t.mask, line, t.aligned[above].secret)...)
		}
	}
	return found
}
