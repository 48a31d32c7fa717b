// Package format parses one line at a time: what wraps it, its time, its level
// and its message. Each format has a file here and a sample in testdata. A line
// of none of them is read by the heuristics of header.go.
package format

import "strings"

// Format is one way of writing lines.
type Format struct {
	// Name is what reports call it.
	Name string
	// Starts, if set, has the bytes with which its lines can start. It is asked about no others.
	Starts string
	// Recognize quickly rules out most lines of other formats. The text is never empty.
	Recognize func(text []byte) bool
	// Parse fills in a line. If the text is of another format after all, it
	// changes nothing and returns false.
	Parse func(p *Parser, text []byte, l *Line) bool
	// Continues, if set, reports whether a line adds to an event of this format, whatever
	// else it looks like. Text is the event's so far, without wrappers. If the line does,
	// Continues gives it its Role, and may take the format's marks off its Body.
	Continues func(text []byte, next *Line) bool
	// Complete, if set, reads an event of several lines again, from the text of all.
	Complete func(p *Parser, text []byte, l *Line)
	// Field, if set, returns the value of a field that only this format knows how to find, or nil.
	Field func(l *Line, name string) []byte
	// Record marks a format of keys and values. Such a line may follow a bare
	// time, and its escapes may hide its text from a search.
	Record bool
	// Requests marks a format whose levels come from status codes.
	Requests bool
	// Costly marks a format that is slow to rule out. It is asked only in a file whose head has a line of it.
	Costly bool
}

// All returns the formats in the order in which a line is offered to them.
func All() []*Format {
	return []*Format{
		JSON, Elasticsearch, Auditd, Logfmt, LTSV, Klog, Envoy, HAProxy, LoadBalancer, Gin, UWSGI, Access, W3C, CustomAccess,
		Redis, Python, PHP, PostgresCSV, Postgres, SlowQueries, Ruby, Lambda, Actions, WebLogic, Erlang, Cisco,
	}
}

const anyDigit = "0123456789"

// index lists the formats that a line may be of, in order, by its first byte.
type index [256][]*Format

var usualFormats, withCostlyFormats = newIndex(false), newIndex(true)

func newIndex(withCostly bool) *index {
	var byStart index
	for _, f := range All() {
		for c := range byStart {
			mayStart := f.Starts == "" || strings.IndexByte(f.Starts, byte(c)) >= 0
			if mayStart && (withCostly || !f.Costly) {
				byStart[c] = append(byStart[c], f)
			}
		}
	}
	return &byStart
}

// These stand for lines that no format took.
var (
	// Text has no header.
	Text = &Format{Name: "text"}
	// Plain has a header that the heuristics found.
	Plain = &Format{Name: "plain log"}
	// BrokenJSON starts as a JSON object does, but is not one.
	BrokenJSON = &Format{Name: "text", Record: true}
)
