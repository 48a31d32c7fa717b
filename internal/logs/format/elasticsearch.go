package format

import (
	"bytes"

	"github.com/buger/jsonparser"

	"nightjar/internal/logs/ascii"
)

// Elasticsearch reads a record of version 7, or of OpenSearch, whose trace is on the lines below it:
//
//	{"type": "server", "timestamp": "2025-03-01T10:00:05,000Z", "level": "ERROR", "message": "shard lost" ,
//	"stacktrace": ["java.io.IOException: no space",
//	"at org.example.Store.write(Store.java:12)"] }
var Elasticsearch = &Format{
	Name:      "Elasticsearch JSON",
	Starts:    "{",
	Recognize: func(text []byte) bool { return ascii.HasPrefix(text, `{"type": "`) && ascii.HasSuffix(text, ",", ", ") },
	Parse: func(p *Parser, text []byte, l *Line) bool {
		return parseJSON(p, p.joined(bytes.TrimRight(text, ", "), []byte("}")), l)
	},
	Continues: continuesStacktrace,
	Field:     jsonField,
	Record:    true,
}

func continuesStacktrace(_ []byte, next *Line) bool {
	item := bytes.TrimPrefix(next.Body, []byte(`"stacktrace": [`))
	if !ascii.HasPrefix(item, `"`) {
		return false
	}
	next.Body, _ = cutQuoted(item)
	if text, err := jsonparser.Unescape(next.Body, nil); err == nil {
		next.Body = text
	}
	next.Role = RoleOf(next.Body)
	if ascii.HasPrefix(next.Body, "at ") {
		next.Role = Frame
	}
	return true
}
