package export

import (
	"bytes"

	"github.com/tidwall/gjson"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
)

// object writes the members of a JSON object. Where two have one meaning, readers take the first.
type object struct {
	text []byte
	// cells are all of its members, if it is a table's row.
	cells []format.Member
}

// cell writes a member of a row. Its key is already escaped.
func (o *object) cell(key, value []byte) {
	o.separate()
	o.text = append(append(append(o.text, '"'), key...), `":"`...)
	start := len(o.text)
	o.text = appendEscaped(o.text, value)
	o.cells = append(o.cells, format.Member{Key: key, Value: o.text[start:]})
	o.text = append(o.text, '"')
}

var needsEscape = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

func (o *object) separate() {
	if n := len(o.text); n > 0 && o.text[n-1] != '{' {
		o.text = append(o.text, ',')
	}
}

func (o *object) key(name string) {
	o.separate()
	o.text = append(appendEscaped(append(o.text, '"'), name), '"', ':')
}

// set writes a member, unless its text is empty.
func (o *object) set(name, text string) {
	if text != "" {
		o.key(name)
		o.text = append(appendEscaped(append(o.text, '"'), text), '"')
	}
}

// copy writes a member with a value from other JSON, unless there is none.
func (o *object) copy(name string, value gjson.Result) {
	if value.Type != gjson.Null {
		o.key(name)
		o.text = appendOnOneLine(o.text, []byte(value.Raw))
	}
}

// members writes members that are already JSON.
func (o *object) members(json []byte) {
	if json = bytes.TrimSpace(json); len(json) > 0 {
		o.separate()
		o.text = appendOnOneLine(o.text, json)
	}
}

// merge writes the members of another object.
func (o *object) merge(other []byte) { o.members(other[1 : len(other)-1]) }

// line writes a line that a program logged: as its fields if it is an object, and else as the message.
func (o *object) line(text string) {
	if trimmed := bytes.TrimSpace([]byte(text)); ascii.HasPrefix(trimmed, "{") && isWholeValue(trimmed) && gjson.ValidBytes(trimmed) {
		o.merge(trimmed)
		return
	}
	o.set("message", text)
}

func appendOnOneLine(buf, json []byte) []byte {
	for text := range bytes.Lines(json) {
		buf = append(buf, trimEnd(ascii.TrimIndent(text))...)
	}
	return buf
}

// appendEscaped appends the inside of a JSON string. Unlike an encoder, it keeps bytes that are not UTF-8.
func appendEscaped[T string | []byte](buf []byte, text T) []byte {
	const hex = "0123456789abcdef"
	done := 0
	for i := range len(text) {
		c := text[i]
		if !needsEscape[c] {
			continue
		}
		buf = append(buf, text[done:i]...)
		done = i + 1
		switch c {
		case '"', '\\':
			buf = append(buf, '\\', c)
		case '\n':
			buf = append(buf, `\n`...)
		case '\t':
			buf = append(buf, `\t`...)
		default:
			buf = append(buf, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(buf, text[done:]...)
}

// firstOf returns the first of some paths that has a value.
func firstOf(record gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := record.Get(path); value.String() != "" {
			return value
		}
	}
	return gjson.Result{}
}
