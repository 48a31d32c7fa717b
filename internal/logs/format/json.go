package format

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/buger/jsonparser"
	"github.com/go-faster/jx"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// JSON reads JSON Lines in the usual dialects:
//
//	{"time":"2025-03-01T10:00:05Z","level":"warn","msg":"disk low"}
var JSON = &Format{
	Name:      "JSON Lines",
	Starts:    "{",
	Recognize: func(text []byte) bool { return text[0] == '{' && len(text) > 2 },
	Parse:     parseJSON,
	Field:     jsonField,
	Record:    true,
}

// stringOrNaN matches a string, so that none is looked into, or what Python writes for a number that is none.
var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// parseWithNaN reads a record that is valid but for such numbers, as if they were null.
func parseWithNaN(p *Parser, text []byte, l *Line) bool {
	if !ascii.Contains(text, "NaN", "Infinity") {
		return false
	}
	valid := stringOrNaN.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
	return !bytes.Equal(valid, text) && parseJSON(p, valid, l)
}

// parseWithSpareComma reads a record that is valid but for a comma just before or after its last brace.
func parseWithSpareComma(p *Parser, text []byte, l *Line) bool {
	if !ascii.HasSuffix(text, "},", ",}") {
		return false
	}
	mended := p.joined(text[:len(text)-2], []byte("}"))
	return jx.Valid(mended) && parseJSON(p, mended, l)
}

func parseJSON(p *Parser, text []byte, l *Line) bool {
	r := record{text: text, times: &p.times}
	if !r.object(text, 0) {
		if parseWithSpareComma(p, text, l) || parseWithNaN(p, text, l) {
			return true
		}
		if startsWithKey := ascii.HasPrefix(ascii.TrimIndent(text[1:]), `"`); startsWithKey && l.Format == Text {
			l.Format = BrokenJSON
		}
		return false
	}
	if isDataInMessage := l.Dated && r.values[messageSlot] == nil && r.level == Unknown; isDataInMessage {
		return false
	}
	p.takeRecord(&r, text, l)
	if l.Level == Unknown && ascii.HasPrefix(text, `{"@t":`) { // Serilog leaves out the commonest level.
		l.Level = Info
	}
	return true
}

// innerKeys name what stands for a slot whose value is an object, as in {"err": {"message": "refused"}}.
var innerKeys = [slots]string{levelSlot: "name", errorSlot: "message", timeSlot: "repr", serviceSlot: "name", clientSlot: "ip", userSlot: "name"}

// object offers the fields of a JSON object, and of the objects in it. It reports whether text is that and no more.
func (r *record) object(text []byte, depth int) bool {
	const maxObjectDepth = 3
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(text)
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		value, err := d.Raw()
		if err != nil {
			return err
		}
		switch first := value[0]; {
		case first == '"':
			r.offer(key, value[1:len(value)-1], depth, true)
		case first == '{' && depth < maxObjectDepth:
			if slot, _ := slotOf(key); innerKeys[slot] != "" {
				inner, _, _, _ := jsonparser.Get(value, innerKeys[slot])
				r.offer(key, inner, depth, true)
			}
			r.object(value, depth+1)
		case first != '{' && first != '[' && first != 'n':
			r.offer(key, value, depth, false)
		}
		return nil
	})
	return err == nil && d.Next() == jx.Invalid && errors.Is(d.Skip(), io.EOF) // Skip alone says that of a cut value too.
}

// jsonField finds a key, or a dotted path.
func jsonField(l *Line, name string) []byte {
	start := bytes.IndexByte(l.Body, '{')
	if start < 0 {
		return nil
	}
	if slot, isCommon := commonFields[name]; isCommon {
		r := record{times: new(stamp.Reader)}
		r.object(l.Body[start:], 0)
		if value := r.commonField(slot); value != nil {
			return value
		}
	}
	for _, path := range [][]string{{name}, strings.Split(name, ".")} {
		if value, _, _, err := jsonparser.Get(l.Body[start:], path...); err == nil {
			return value
		}
	}
	return nil
}
