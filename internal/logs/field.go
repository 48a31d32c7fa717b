package logs

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/buger/jsonparser"
)

// field returns the value of one of an event's fields, or nil. A field is a
// JSON key or dotted path, a CSV column, a key=value pair, or a part of a request.
func (e *event) field(name string) []byte {
	if start := bytes.IndexByte(e.body, '{'); e.format == jsonRecord && start >= 0 {
		for _, path := range [][]string{{name}, strings.Split(name, ".")} {
			if value, _, _, err := jsonparser.Get(e.body[start:], path...); err == nil {
				return value
			}
		}
	}
	if e.format == accessLog {
		if value := requestField(e.body, name); value != nil {
			return value
		}
	}
	if value := pairValue(e.body, name); value != nil {
		return value
	}
	switch {
	case name == "status" && e.Status != 0:
		return strconv.AppendUint(nil, uint64(e.Status), 10)
	case name == "source" && e.stream != nil:
		program, _, _ := bytes.Cut(bytes.Trim(e.stream, "[]:"), []byte("["))
		return program
	case name == "method" || name == "path":
		method, path, _ := bytes.Cut(e.message, []byte(" "))
		if end := bytes.IndexAny(path, " ?"); end > 0 {
			path = path[:end]
		}
		if !isCapitals(method) || !hasPrefix(path, "/") {
			return nil
		} else if name == "method" {
			return method
		}
		return path
	}
	return nil
}

// pairValue finds name=value anywhere in text.
func pairValue(text []byte, name string) []byte {
	for from := 0; ; {
		at := bytes.Index(text[from:], []byte(name+"="))
		if at < 0 {
			return nil
		}
		if from += at; from == 0 || bytes.IndexByte([]byte(" \t,;([{?&|"), text[from-1]) >= 0 {
			value := text[from+len(name)+1:]
			if hasPrefix(value, `"`) {
				value, _ = quoted(value)
			} else if end := bytes.IndexAny(value, " \t,;)]}&|\""); end >= 0 {
				value = value[:end]
			}
			return value
		}
		from++
	}
}

func requestField(text []byte, name string) []byte {
	end := bytes.Index(text, []byte(`] "`))
	r, _ := parseRequest(text[end+1:])
	size, rest, _ := bytes.Cut(r.rest, []byte(" "))
	parts := bytes.Split(rest, []byte(`"`))
	switch {
	case name == "client":
		client, _, _ := bytes.Cut(text, []byte(" "))
		return client
	case name == "bytes":
		return size
	case name == "referrer" && len(parts) > 1:
		return parts[1]
	case name == "agent" && len(parts) > 3:
		return parts[3]
	}
	return nil
}
