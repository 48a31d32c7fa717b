package quote

import (
	"bytes"
	"regexp"
	"slices"

	"nightjar/internal/logs/ascii"
)

// tables masks the cells that only their column's name marks as secrets. A heading may
// stand on any line, and its other names may be anything. In doubt, a cell is masked.
type tables struct {
	mask Masker
	// found says that there has been a heading.
	found    bool
	current  *table
	previous []byte // the last line that was not blank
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
	// rows and strays count the lines with the separator, and those since without it.
	rows, strays int
	// column is where the last line ended, if that was inQuote.
	column  int
	inQuote bool
}

type column struct {
	index int
	name  string
}

// cell is a place in a line.
type cell struct{ start, end int }

// maxSecretColumns bounds the work on each row.
const maxSecretColumns = 256

var separators = [][]byte{[]byte(","), []byte(";"), []byte("\t"), []byte("|"), []byte("，")}

func (t *tables) Follow(text []byte, last bool) (secrets []Secret, settled int) {
	for settled < len(text) {
		line := text[settled:]
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		} else if !last {
			break
		}
		secrets = appendAt(secrets, settled, t.inLine(line))
		settled = min(settled+len(line)+1, len(text))
	}
	return secrets, settled
}

func (t *tables) inLine(line []byte) []Secret {
	if isRule := len(bytes.Trim(line, " -+=|:")) == 0; isRule {
		return nil
	}
	defer func() { t.previous = append(t.previous[:0], line...) }()
	if t.current != nil && t.current.declared && line[0] != '#' {
		return t.current.inDeclaredRow(t.mask, line)
	}
	heading, current := t.headingIn(line), t.current
	if heading != nil && current != nil && !heading.declared && bytes.Equal(heading.separator, current.separator) {
		return current.orHeading(t.mask, line, heading)
	}
	if heading != nil {
		t.current, t.found = heading, true
		return nil
	}
	if current == nil || current.declared {
		return nil
	}
	mayBeRow := current.inQuote || bytes.Contains(line, current.separator)
	if mayBeRow && (current.opensText || !isEvent(line)) {
		current.rows++
		current.strays = 0
		return current.secrets(t.mask, line)
	}
	current.strays++
	if current.strays > current.rows && !current.opensText {
		t.current = nil
	}
	return nil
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
	t.width = max(t.width, heading.width)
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
	for len(cells) > t.width && cells[len(cells)-1].start == cells[len(cells)-1].end {
		cells = cells[:len(cells)-1]
	}
	surplus := max(firstColumn+len(cells)-t.width, 0)
	next := 0
	for _, column := range t.secret {
		at := column.index - firstColumn
		for next = max(next, at); next <= at+surplus && next < len(cells); next++ {
			whole := line[cells[next].start:cells[next].end]
			value := bytes.TrimLeft(whole, `" `)
			start := cells[next].end - len(value)
			found = appendAt(found, start, mask.FieldSecrets(column.name, bytes.TrimRight(value, `" `)))
		}
	}
	return found
}

// split returns a line's cells, and whether it ends within quotes. Only a quote at the start of a cell opens one.
func split(line, separator []byte, inQuote bool) (cells []cell, open bool) {
	start, mayOpen := 0, !inQuote
	for i, c := range line {
		switch {
		case c == '"' && (inQuote || mayOpen):
			inQuote = !inQuote
			mayOpen = true // A doubled quote opens again.
		case !inQuote && c == separator[0] && bytes.HasPrefix(line[i:], separator):
			cells = append(cells, cell{start, i})
			start, mayOpen = i+len(separator), true
		case c != ' ' && i >= start:
			mayOpen = false
		}
	}
	return append(cells, cell{start, len(line)}), inQuote
}
