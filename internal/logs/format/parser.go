package format

import (
	"bytes"

	"github.com/buger/jsonparser"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// maxDepth bounds the records and headers that may stand around a message.
const maxDepth = 2

// Parser parses the lines of one file. It serves one goroutine.
type Parser struct {
	formats *index
	layout  Layout
	signer  pattern.Signer
	// arena holds the unescaped and composed text of the lines parsed since it was emptied.
	arena   []byte
	depth   int
	seen    evidence
	recall  recall
	columns *columns // as the layout declares them
	cells   [][]byte
	// A wrapper's times and its body's each have a reader, which is fastest on one layout.
	times, outerTimes stamp.Reader
}

// Use readies the parser for a file.
func (p *Parser) Use(layout Layout) {
	if layout != p.layout || p.formats == nil {
		*p = Parser{formats: usualFormats, layout: layout, signer: p.signer, arena: p.arena, times: stamp.Reader{Order: layout.order}}
	}
	if layout.costly {
		p.formats = withCostlyFormats
	}
}

// Recycle lets the parser overwrite the text of the lines that it has parsed.
func (p *Parser) Recycle() { p.arena = p.arena[:0] }

// Release leaves that text to the lines that hold it.
func (p *Parser) Release() { p.arena = nil }

// Parse fills in l from a cleaned line.
func (p *Parser) Parse(raw []byte, l *Line) {
	*l = Line{Raw: raw}
	if p.layout.declared && p.parseDeclared(raw, l) {
		return
	}
	body := p.unwrap(raw, l)
	p.ParseBody(body, l)
	// Within a dated message, a CR is data.
	if isOverwritten := !l.Dated && bytes.IndexByte(body, '\r') >= 0; isOverwritten {
		*l = Line{Raw: raw}
		p.ParseBody(lastWritten(p.unwrap(raw, l)), l)
	}
}

// ParseBody parses what stood within a line's wrappers.
func (p *Parser) ParseBody(body []byte, l *Line) {
	l.Body, l.Format = body, Text
	if l.Partial {
		return
	}
	p.content(body, l)
	p.signIfFirst(l)
}

// signIfFirst signs a line that may be the first of an event.
func (p *Parser) signIfFirst(l *Line) {
	if l.Query == 0 && (l.Role == Ordinary || l.Role.MayBegin()) {
		p.Sign(l)
	}
}

// Sign gives a line its signature, and the status and duration that its message states.
func (p *Parser) Sign(l *Line) {
	var stated pattern.Measures
	l.Signature, stated = p.signer.Sign(l.Message)
	if l.Status == 0 {
		l.Status = stated.Status
	}
	if !l.Timed {
		l.Millis, l.Timed = stated.Millis, stated.Timed
	}
}

// content parses text that may be of a format, have a header, or neither.
func (p *Parser) content(text []byte, l *Line) {
	l.Message = text
	if p.depth > maxDepth {
		return
	}
	l.Role = RoleOf(text)
	if l.Role != Ordinary && (l.Role != Indented || !isPadded(text)) {
		return
	}
	if !p.recalls(text, l) && !p.priority(text, l) && !p.tryFormats(text, l) {
		p.header(text, l)
	}
}

func (p *Parser) tryFormats(text []byte, l *Line) bool {
	for _, f := range p.formats[text[0]] {
		if p.try(f, text, l) {
			return true
		}
	}
	return false
}

// isPadded recognises the space or two with which a header may be aligned, as in " INFO".
func isPadded(text []byte) bool {
	return len(text) > 2 && text[0] == ' ' && !ascii.HasPrefix(text, "   ")
}

func (p *Parser) try(f *Format, text []byte, l *Line) bool {
	if !f.Recognize(text) || !f.Parse(p, text, l) {
		return false
	}
	l.Format = f
	return true
}

// nested is content for text within a record or a header.
func (p *Parser) nested(text []byte, l *Line) {
	p.depth++
	p.content(text, l)
	p.depth--
}

// nestedRecord parses a message, which is not empty, if it is a record.
func (p *Parser) nestedRecord(l *Line) {
	p.depth++
	for _, f := range p.formats[l.Message[0]] {
		if f.Record && p.try(f, l.Message, l) {
			break
		}
	}
	p.depth--
}

// takeLines takes a message of several lines, whose first has been parsed. The rest may be a trace.
func (p *Parser) takeLines(message []byte, l *Line) {
	if l.Format.Complete != nil {
		l.Format.Complete(p, message, l)
	}
	if l.Stack == nil && l.Query == 0 {
		l.Stack = message
	}
	l.Role = Ordinary
}

// joined composes a message.
func (p *Parser) joined(parts ...[]byte) []byte {
	start := len(p.arena)
	for _, part := range parts {
		p.arena = append(p.arena, part...)
	}
	return p.arena[start:]
}

// unescape returns a JSON string's text, or the string as it is if it has a bad escape.
func (p *Parser) unescape(value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	start := len(p.arena)
	p.arena = append(p.arena, value...)
	if text, err := jsonparser.Unescape(value, p.arena[start:]); err == nil {
		return text
	}
	return value
}
