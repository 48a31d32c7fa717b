package format

import (
	"bytes"
	"strings"
	"time"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// W3C reads the extended format of IIS and CloudFront, whose columns are those
// of the last "#Fields:" above. With none, it reads IIS's usual ones.
//
//	#Fields: date time cs-method cs-uri-stem c-ip sc-status time-taken
//	2025-03-01 10:00:05 GET /cart 10.0.0.1 503 15
var W3C = &Format{Name: "W3C extended log", Starts: "12", Recognize: startsAsIIS, Parse: parseUsualIIS, Field: columnField, Requests: true}

// Zeek reads Zeek's tab-separated logs, whose columns are named by "#fields".
var Zeek = &Format{Name: "Zeek", Field: columnField, Requests: true}

var usualIIS = spaced("date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) sc-status sc-substatus sc-win32-status time-taken")

// startsAsIIS looks for an address after a time.
func startsAsIIS(text []byte) bool {
	const address = len("2025-03-01 10:00:05 ")
	return len(text) > 2*address && text[4] == '-' && text[address-1] == ' ' && (ascii.IsDigit(text[address]) || ascii.HasPrefix(text[address:], "::", "fe80"))
}

func parseUsualIIS(p *Parser, text []byte, l *Line) bool {
	r := p.split(usualIIS, text)
	isRequest := isMethod(r.of(methodColumn)) && ascii.HasPrefix(r.of(pathColumn), "/") && pattern.Status(r.of(statusColumn)) != 0
	return isRequest && p.takeRow(r, text, l)
}

// directives are what a file's lines that start with "#" say of the rows below them.
type directives struct {
	fields string // their names
	date   string
	isZeek bool
	local  bool // times are not in UTC
}

// declaresColumns reports whether the head of a file names its columns, as W3C's format and Zeek do.
func declaresColumns(head []byte) bool {
	return ascii.HasPrefix(head, "#Fields:", "#fields\t") || ascii.Contains(head, "\n#Fields:", "\n#fields\t")
}

// follow takes note of a directive.
func (d *directives) follow(text []byte) {
	text = bytes.TrimSpace(text[:min(len(text), maxDirective)])
	name := upToAny(text, ":\t")
	value := string(bytes.TrimLeft(text[len(name):], ": \t"))
	switch string(name) {
	case "#Fields", "#fields":
		d.fields, d.isZeek = value, string(name) == "#fields"
	case "#Date", "#Start-Date":
		d.date = value
	case "#Time Format":
		d.local = value == "Local"
	}
}

const maxDirective = 8 << 10

// After returns the layout of the lines that follow a chunk, in which the columns may have changed.
func (l Layout) After(chunk []byte) Layout {
	if !l.declared {
		return l
	}
	for text := range bytes.Lines(chunk) {
		if text = bytes.TrimLeft(text, "\x00\ufeff"); ascii.HasPrefix(text, "#") {
			l.directives.follow(text)
		}
	}
	return l
}

// parseDeclared reads a directive, which is no event, or a row.
func (p *Parser) parseDeclared(text []byte, l *Line) bool {
	d := &p.layout.directives
	if ascii.HasPrefix(text, "#") {
		d.follow(text)
		p.columns = nil
		l.Body, l.Format, l.Role = text, Text, Blank
		return true
	}
	if p.columns == nil {
		p.columns = d.columns()
	}
	if !p.takeRow(p.split(p.columns, text), text, l) {
		return false
	}
	l.Format = W3C
	if d.isZeek {
		l.Format = Zeek
	}
	p.Sign(l)
	return true
}

func (d *directives) columns() *columns {
	if !strings.ContainsAny(d.fields, " \t") { // as Exchange writes them
		return newColumns(strings.Split(d.fields, ","), ',')
	}
	return spaced(d.fields)
}

// takeRow fills in a line from a row that is whole and has a time.
func (p *Parser) takeRow(r row, text []byte, l *Line) bool {
	unit := float64(pattern.Millisecond) // IIS counts so. The others count in seconds, with decimals.
	if ascii.Contains(r.of(durationColumn), ".") {
		unit = pattern.Second
	}
	asked := r.request(&p.outerTimes, unit)
	asked.time = p.rowTime(r, asked.time)
	if !r.isWhole() || asked.time.Kind == stamp.None {
		return false
	}
	l.columns = r.columns
	if r.places[pathColumn] != 0 && r.places[statusColumn] != 0 {
		p.takeRequest(&asked, text, l)
		return true
	}
	message := r.of(messageColumn)
	if message == nil {
		message = text
	}
	l.setOwnTime(asked.time)
	l.setHeader(Unknown, message)
	l.Body, l.Measures, l.Sealed = text, asked.Measures, true
	return true
}

// rowTime joins a row's time to its date, or else to that of the last "#Date:".
func (p *Parser) rowTime(r row, t stamp.Stamp) stamp.Stamp {
	const day = int64(24 * time.Hour)
	d := &p.layout.directives
	if t.Kind == stamp.NoDate {
		date, n := p.times.Date(r.of(dateColumn))
		if r.places[dateColumn] == 0 {
			date, n = p.times.Scan([]byte(d.date))
		}
		if n == 0 {
			return t
		}
		if isPastMidnight := date.Nanos%day-t.Nanos > day/2; isPastMidnight {
			date.Nanos += day
		}
		t.Nanos, t.Kind = date.Nanos-date.Nanos%day+t.Nanos, stamp.Whole
	}
	t.Zoned = t.Zoned || !d.local
	return t
}
