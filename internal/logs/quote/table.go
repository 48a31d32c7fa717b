package quote

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs/ascii"
)

// tables masks the cells that only a name in another cell marks as secrets: one above them, or
// beside them. A heading may stand on any line, and its other names may be anything. In doubt, a cell is masked.
type tables struct {
	mask Masker
	// found says that there has been such a name.
	found   bool
	current *table
	list    *list
	legend  *legend
	aligned []alignedCell // the heading of a table that spaces align
	entry   string        // the name of a secret whose value may be on the next line
	above   lineAbove
}

// lineAbove is the last line that was neither blank nor a rule.
type lineAbove struct {
	text []byte
	// apart says that a blank line has come since.
	apart      bool
	holdsClock bool
}

// table is what a heading says of the rows below it.
type table struct {
	heading   []byte
	separator []byte
	width     int
	secret    []column
	// opensText says that the heading is the text's first line, so that all the rest is rows.
	opensText bool
	// declared says that the heading is a directive, which does not show the separator.
	declared bool
	// unproven says that the heading may be a sentence or an event, unless a row like it comes next.
	unproven bool
	// rows and strays count the lines with the separator, and those since without it.
	rows, strays int
	// column is where the last line ended, if that was inQuote.
	column  int
	inQuote bool
}

// column is a cell that names a secret.
type column struct {
	index    int
	name     string
	isPhrase bool
	// mayHoldNames says that the cell may have been the first of some names, each with its value beside it.
	mayHoldNames bool
}

// maxSecretColumns bounds the work on each row.
const maxSecretColumns = 256

func (t *tables) Follow(text []byte, last bool) (secrets []Secret, settled int) {
	for settled < len(text) {
		line, length, isEnded := firstLine(text[settled:])
		if !isEnded && !last {
			break
		}
		secrets = appendAt(secrets, settled, t.inLine(line))
		settled += length
	}
	return secrets, settled
}

// firstLine returns a line that ends in LF, CRLF or CR, and its length with that.
func firstLine(text []byte) (line []byte, length int, isEnded bool) {
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text, len(text), false
	case ascii.HasPrefix(text[end:], "\r\n"):
		return text[:end], end + 2, true
	}
	return text[:end], end + 1, text[end] == '\n' || end+1 < len(text)
}

func (t *tables) inLine(line []byte) []Secret {
	if isRuleOrBlank := !bytes.ContainsFunc(line, isContent); isRuleOrBlank {
		t.passOver(line)
		return nil
	}
	hasClock := holdsClock(line)
	defer func() { t.above = lineAbove{text: append(t.above.text[:0], line...), holdsClock: hasClock} }()
	if t.current != nil && t.current.declared && line[0] != '#' {
		return t.current.inDeclaredRow(t.mask, line)
	}
	listed := slices.Concat(t.inList(line), t.inEntry(line))
	aligned := t.inAligned(line, hasClock)
	var heading *table
	var beside []Secret
	if !t.isOneMoreEvent(line, hasClock) {
		heading, beside = t.namesIn(line, hasClock)
	}
	t.found = t.found || heading != nil || len(beside) > 0 || t.entry != "" || t.list != nil || t.aligned != nil || len(aligned) > 0
	return union(slices.Concat(listed, aligned, beside), t.inTable(line, heading))
}

// isContent is false of what rules are drawn with.
func isContent(r rune) bool {
	isBoxDrawing := '─' <= r && r <= '╿'
	return !isBoxDrawing && !strings.ContainsRune(" -+=|:", r)
}

// passOver takes a blank line, or a rule.
func (t *tables) passOver(line []byte) {
	isBlank := len(bytes.TrimSpace(line)) == 0
	t.above.apart = t.above.apart || isBlank
	if isBlank {
		t.aligned = nil
	}
	switch {
	case t.list == nil:
	case !isBlank && t.list.rows == 0:
		t.list.maxWords = anyWords
	case isBlank && !t.list.opensText && t.list.rows > 0:
		t.list = nil
	}
}

func (t *tables) mayBePair() bool { return t.legend != nil && t.legend.namesValues }

// isOneMoreEvent spares most lines of a log the search for names: those with a time, below one that starts alike.
func (t *tables) isOneMoreEvent(line []byte, hasClock bool) bool {
	if t.mayBePair() || !hasClock || !t.above.holdsClock || t.above.apart {
		return false
	}
	return ascii.IsDigits(line[:1]) == ascii.IsDigits(t.above.text[:1])
}

// inTable returns the secrets that the headings so far mark in a line, which may be one more of them.
func (t *tables) inTable(line []byte, heading *table) []Secret {
	if t.current != nil && t.current.unproven && !t.current.isProvenBy(line) {
		t.current = nil
	}
	current := t.current
	if heading != nil && current != nil && !heading.declared && bytes.Equal(heading.separator, current.separator) {
		return current.orHeading(t.mask, line, heading)
	}
	if heading != nil {
		t.current = heading
		return nil
	}
	if current == nil || current.declared {
		return nil
	}
	mayBeRow := current.inQuote || bytes.Contains(line, current.separator)
	if mayBeRow && (current.opensText || !isEvent(line)) {
		current.rows++
		current.strays, current.unproven = 0, false
		return current.secrets(t.mask, line)
	}
	current.strays++
	if current.strays > current.rows && !current.opensText {
		t.current = nil
	}
	return nil
}

// isProvenBy reports whether the line below the heading is written like it.
func (t *table) isProvenBy(line []byte) bool {
	below := rowOf(line, t.separator)
	reachesSecret := len(below.cells) > max(t.secret[0].index, 1)
	if rowOf(t.heading, t.separator).isSpaced() {
		return len(below.cells) == t.width && below.isSpaced() && !isEvent(line)
	}
	return (reachesSecret || len(below.cells) == t.width || hasOddQuote(line)) && !isEvent(line)
}

// eventStart matches a time and a level that no separator parts: "2025-03-01 10:00:05,123 INFO ".
var eventStart = regexp.MustCompile(`^[^,;|\t]*\d\d:\d\d:\d\d(?:,\d+)?[^,;|\t]* \[?(?i:trace|debug|info|warn|warning|error|critical|fatal)\]?:? `)

// isEvent tells the lines with which a log goes on from the rows of a table that it printed.
func isEvent(line []byte) bool {
	const maxHeader = 120
	return ascii.HasPrefix(line, `{"`) || holdsClock(line) && eventStart.Match(line[:min(len(line), maxHeader)])
}

// inDeclaredRow returns the secrets of a row whose cells are parted by tabs, or else by spaces.
func (t *table) inDeclaredRow(mask Masker, line []byte) []Secret {
	separator := []byte("\t")
	if !bytes.Contains(line, separator) {
		separator = []byte(" ")
	}
	cells, _ := split(bytes.ReplaceAll(line, []byte(`"`), []byte("'")), separator, false)
	return t.inCells(mask, line, cells, 0)
}

// orHeading takes a line that may be a row, or the heading of a second table, for both.
func (t *table) orHeading(mask Masker, line []byte, heading *table) []Secret {
	if bytes.Equal(line, t.heading) {
		return nil // Files were joined.
	}
	found := t.secrets(mask, line)
	t.width, t.unproven = max(t.width, heading.width), false
	for _, added := range heading.secret {
		at, known := slices.BinarySearchFunc(t.secret, added.index, func(c column, index int) int { return c.index - index })
		if !known && len(t.secret) < maxSecretColumns {
			t.secret = slices.Insert(t.secret, at, added)
		}
	}
	return found
}

// secrets returns those of a row. Since a quote that is never closed would put all later
// rows in one cell, a line within quotes is also read as a row of its own.
func (t *table) secrets(mask Masker, line []byte) []Secret {
	if isDrawn(t.heading, t.separator) { // There, a quote joins no cells.
		cells, _ := split(bytes.ReplaceAll(line, []byte(`"`), []byte("'")), t.separator, false)
		return t.inCells(mask, line, cells, 0)
	}
	firstColumn, continues := 0, t.inQuote
	if continues {
		firstColumn = t.column
	}
	cells, open := split(line, t.separator, continues)
	t.column, t.inQuote = firstColumn+len(cells)-1, open
	found := t.inCells(mask, line, cells, firstColumn)
	if !continues && !open {
		return found
	}
	alone, open := split(line, t.separator, false)
	if open {
		alone, _ = split(bytes.ReplaceAll(line, []byte(`"`), []byte(" ")), t.separator, false)
	}
	if len(alone) < t.width {
		return found
	}
	return union(found, t.inCells(mask, line, alone, 0))
}

// inCells masks the secret columns. In a row with surplus cells, a value may have
// moved right by as many, so those cells are masked with it.
func (t *table) inCells(mask Masker, line []byte, cells []cell, firstColumn int) (found []Secret) {
	mayBePadded := !isDrawn(t.heading, t.separator)
	for mayBePadded && len(cells) > t.width && cells[len(cells)-1].start == cells[len(cells)-1].end {
		cells = cells[:len(cells)-1]
	}
	surplus := max(firstColumn+len(cells)-t.width, 0)
	next := 0
	for _, column := range t.secret {
		at := column.index - firstColumn
		for next = max(next, at); next <= at+surplus && next < len(cells); next++ {
			if !column.mayHoldNames || !isKey(mask, row{line: line, cells: cells}.text(next)) {
				found = append(found, cells[next].secretsOf(mask, line, column.name)...)
			}
		}
	}
	return found
}
