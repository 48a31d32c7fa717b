package format

import (
	"bytes"
	"strconv"

	"nightjar/internal/logs/ascii"
)

// Field returns the value of one of a line's fields, or nil. A field is one that its
// format knows, a key=value pair anywhere in it, or the status, method or path of a request.
func (l *Line) Field(name string) []byte {
	if l.Format.Field != nil {
		if value := l.Format.Field(l, name); value != nil {
			return value
		}
	}
	ofRequest, isPart := l.requestField(name)
	if isPart && l.Format.Requests { // A pair of that name would be in its query.
		return ofRequest
	}
	if value := pairValue(l.Body, name); value != nil {
		return value
	}
	return ofRequest
}

func (l *Line) requestField(name string) (value []byte, isPart bool) {
	switch method, path := requestIn(l.Message); name {
	case "status":
		if l.Status != 0 {
			value = strconv.AppendUint(nil, uint64(l.Status), 10)
		}
		return value, true
	case "method":
		return method, true
	case "path":
		return path, true
	}
	return nil, false
}

// requestIn reads a message such as "GET /cart?id=7 took 3 ms".
func requestIn(message []byte) (method, path []byte) {
	method, path, _ = bytes.Cut(message, []byte(" "))
	if !ascii.IsCapitals(method) || !ascii.HasPrefix(path, "/") {
		return nil, nil
	}
	return method, upToAny(path, " ?")
}

// pairValue finds name=value anywhere in text.
func pairValue(text []byte, name string) []byte {
	key := []byte(name + "=")
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], key)
		if at < 0 {
			return nil
		}
		from += at
		if startsWord := from == 0 || bytes.IndexByte([]byte(" \t,;([{?&|"), text[from-1]) >= 0; !startsWord {
			continue
		}
		value := text[from+len(key):]
		if ascii.HasPrefix(value, `"`) {
			value, _ = cutQuoted(value)
			return value
		}
		return bareValue(value)
	}
}

// bareValue ends at a separator, or at a bracket that it did not open: relay=mx[10.0.0.1]:25 is whole.
func bareValue(text []byte) []byte {
	text = upToAny(text, " \t,;&|\"")
	open := 0
	for i, c := range text {
		switch c {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			if open--; open < 0 {
				return text[:i]
			}
		}
	}
	return text
}

func upToAny(text []byte, ends string) []byte {
	if end := bytes.IndexAny(text, ends); end >= 0 {
		return text[:end]
	}
	return text
}
