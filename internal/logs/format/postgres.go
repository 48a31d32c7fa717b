package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// Postgres reads PostgreSQL's log, with any log_line_prefix that starts with a time.
// Its header ends in a name in capitals, a colon and two spaces:
//
//	2025-03-01 10:00:05.000 UTC [7] ann@shop ERROR:  deadlock detected
//	2025-03-01 10:00:05.000 UTC [7] ann@shop DETAIL:  Process 7 waits for ShareLock
var Postgres = &Format{
	Name:      "PostgreSQL",
	Recognize: func(text []byte) bool { return len(text) > 10 && postgresHeaderEnd(text) > 0 },
	Parse:     parsePostgres,
	Continues: func(next *Line) bool {
		end := postgresHeaderEnd(next.Body)
		return end > 0 && isSupplement(postgresSeverity(next.Body[:end]))
	},
}

const postgresMark = ":  "

// postgresHeaderEnd returns where the mark stands, or -1.
func postgresHeaderEnd(text []byte) int {
	const timeOfDayEnd = len("2025-03-01 10:00:") // Its colons would slow the search.
	if len(text) <= timeOfDayEnd {
		return -1
	}
	if at := bytes.Index(text[timeOfDayEnd:min(len(text), maxField)], []byte(postgresMark)); at >= 0 {
		return timeOfDayEnd + at
	}
	return -1
}

// postgresSeverity returns the name that ends a header.
func postgresSeverity(header []byte) []byte { return header[bytes.LastIndexAny(header, " :]")+1:] }

func parsePostgres(p *Parser, text []byte, l *Line) bool {
	end := postgresHeaderEnd(text)
	name := postgresSeverity(text[:end])
	level := levelNamed(name)
	if !ascii.IsCapitals(name) || level == Unknown && !isSupplement(name) {
		return false
	}
	header := bytes.TrimPrefix(text[:end-len(name)], []byte("["))
	t, n := p.times.Scan(header)
	if n == 0 || !isPostgresPrefix(header[n:]) {
		return false
	}
	l.setOwnTime(t)
	l.setHeader(level, ascii.TrimIndent(text[end+len(postgresMark):]))
	return true
}

// isPostgresPrefix rules out a line that has a level or a syslog tag of its own, and quotes PostgreSQL.
func isPostgresPrefix(prefix []byte) bool {
	const maxWords = 2 // such as a user and a database
	words := 0
	for place, field := range bytes.Fields(prefix) {
		_, made := fieldEnd(field, 0)
		if made.isWord() && field[0] != '[' {
			words++
		}
		isTag := place <= 1 && field[0] != ':' && hasPID(field) // On RDS, colons part all fields.
		if isTag || namesLevel(field) {
			return false
		}
	}
	return words <= maxWords
}

func isSupplement(name []byte) bool {
	switch string(name) {
	case "DETAIL", "HINT", "STATEMENT", "CONTEXT", "QUERY", "LOCATION":
		return true
	}
	return false
}
