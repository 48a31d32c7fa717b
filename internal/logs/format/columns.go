package format

import (
	"bytes"
	"slices"
	"strings"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// purpose is what a column says of a request.
type purpose uint8

const (
	dateColumn purpose = iota
	timeColumn
	methodColumn
	pathColumn
	statusColumn
	durationColumn
	clientColumn
	userColumn
	messageColumn
	purposes
)

// purposeOf knows the names of W3C's extended format, of Zeek, and of the formats here.
var purposeOf = map[string]purpose{
	"date": dateColumn, "time": timeColumn, "ts": timeColumn, "date-time": timeColumn,
	"method": methodColumn, "cs-method": methodColumn,
	"request": pathColumn, "uri": pathColumn, "cs-uri-stem": pathColumn, "cs-uri": pathColumn, "cs-uri-path": pathColumn,
	"status": statusColumn, "status_code": statusColumn, "sc-status": statusColumn,
	"duration": durationColumn, "time-taken": durationColumn,
	"client": clientColumn, "c-ip": clientColumn, "id.orig_h": clientColumn,
	"user": userColumn, "username": userColumn, "cs-username": userColumn,
	"msg": messageColumn, "message": messageColumn,
}

// columns names the cells of a line.
type columns struct {
	names  []string
	places [purposes]int // counted from 1, so that 0 is none
	// separator parts the cells. Where it is a space, a tab does so in a line that has one.
	separator byte
}

func newColumns(names []string, separator byte) *columns {
	c := &columns{names: names, separator: separator}
	for i, name := range slices.Backward(names) {
		if purpose, known := purposeOf[strings.ToLower(name)]; known {
			c.places[purpose] = i + 1
		}
	}
	return c
}

// spaced returns columns that spaces part, as they do their names.
func spaced(names string) *columns { return newColumns(strings.Fields(names), ' ') }

// row is the cells of a line, without their quotes or brackets.
type row struct {
	*columns
	cells [][]byte
}

// split reads as many cells as have names, into room.
func (c *columns) split(text []byte, room [][]byte) row {
	separator := c.separator
	if separator == ' ' && bytes.IndexByte(text, '\t') >= 0 {
		separator = '\t'
	}
	cells := room[:0]
	for more := true; more && len(cells) < len(c.names); {
		var cell []byte
		cell, text, more = cutCell(text, separator)
		cells = append(cells, cell)
	}
	return row{c, cells}
}

// split is columns.split in the parser's room. The row is valid until the next.
func (p *Parser) split(c *columns, text []byte) row {
	r := c.split(text, p.cells)
	p.cells = r.cells
	return r
}

// cutCell takes the first cell off text. Doubled quotes within it stay doubled.
func cutCell(text []byte, separator byte) (cell, rest []byte, more bool) {
	switch {
	case len(text) == 0 || separator == '\t':
	case text[0] == '"' && separator == ',':
		cell, rest = cutDoubled(text)
		return cell, rest[min(1, len(rest)):], len(rest) > 0
	case text[0] == '"':
		cell, rest = cutQuoted(text)
		return cell, rest[min(1, len(rest)):], len(rest) > 0
	case text[0] == '[' && separator == ' ':
		if cell, rest, found := bytes.Cut(text[1:min(len(text), maxField)], []byte("] ")); found && len(rest) > 0 && !ascii.Contains(cell, "]") {
			return cell, text[len(cell)+len("[] "):], true
		}
	}
	if end := bytes.IndexByte(text, separator); end >= 0 {
		return text[:end], text[end+1:], true
	}
	return text, nil, false
}

// cutDoubled splits text after the quoted string that starts it, in which a quote is written twice.
func cutDoubled(text []byte) (value, rest []byte) {
	for from := 1; ; from += len(`""`) {
		next := bytes.IndexByte(text[from:], '"')
		if next < 0 {
			return text[1:], nil
		}
		from += next
		if !ascii.HasPrefix(text[from:], `""`) {
			return text[1:from], text[from+1:]
		}
	}
}

func (r row) isWhole() bool { return len(r.cells) == len(r.names) }

// at returns the cell in a place that is counted from 1, or nil.
func (r row) at(place int) []byte {
	if place == 0 || place > len(r.cells) {
		return nil
	}
	return unlessDash(r.cells[place-1])
}

func (r row) of(p purpose) []byte { return r.at(r.places[p]) }

func (r row) named(name string) []byte {
	return r.at(1 + slices.IndexFunc(r.names, func(other string) bool { return strings.EqualFold(name, other) }))
}

// request reads the row as one, whose duration has a unit. Its time has no Kind if it cannot be read.
func (r row) request(times *stamp.Reader, unit float64) request {
	asked := request{method: r.of(methodColumn), path: r.of(pathColumn)}
	asked.time, _ = times.Scan(r.of(timeColumn))
	asked.Status = pattern.Status(r.of(statusColumn))
	asked.Millis, asked.Timed = pattern.Millis(r.of(durationColumn), unit)
	return asked
}

// columnField finds a field of a line that has columns.
func columnField(l *Line, name string) []byte {
	if l.columns == nil {
		return nil
	}
	r := l.columns.split(l.Body, make([][]byte, 0, len(l.columns.names)))
	switch name {
	case "client":
		return withoutPort(upToAny(r.of(clientColumn), ","))
	case "status": // A request with no answer has a filler there.
		return nil
	case "user":
		return r.of(userColumn)
	}
	return r.named(name)
}
