package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
)

// Postgres reads PostgreSQL's log, with any log_line_prefix that starts with a time.
// Its header ends in a name in capitals, a colon and two spaces:
//
//	2025-03-01 10:00:05.000 UTC [7] ann@shop ERROR:  deadlock detected
//	2025-03-01 10:00:05.000 UTC [7] ann@shop DETAIL:  Process 7 waits for ShareLock
var Postgres = &Format{
	Name:      "PostgreSQL",
	Starts:    anyDigit + "[",
	Recognize: func(text []byte) bool { return len(text) > 10 && postgresHeaderEnd(text) > 0 },
	Parse:     parsePostgres,
	Continues: continuesPostgres,
	Complete:  completePostgres,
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
	p.takeStatement(l.Message, l)
	return true
}

// continuesPostgres takes a DETAIL and the like, and the further lines of a message, each of which follows a tab.
func continuesPostgres(_ []byte, next *Line) bool {
	end := postgresHeaderEnd(next.Body)
	isDetail := end > 0 && isSupplement(postgresSeverity(next.Body[:end]))
	return next.supplementsIf(isDetail || ascii.HasPrefix(next.Body, "\t"))
}

// completePostgres reads a statement of several lines, which ends where a DETAIL begins.
func completePostgres(p *Parser, text []byte, l *Line) {
	end := 0
	for line := range bytes.Lines(text) {
		if end > 0 && !ascii.HasPrefix(line, "\t") {
			break
		}
		end += len(line)
	}
	if _, message, found := bytes.Cut(text[:end], []byte(postgresMark)); found {
		p.takeStatement(message, l)
	}
}

// takeStatement makes the query the message, if a message is one of these:
//
//	duration: 1.500 ms  statement: SELECT 1
//	duration: 1.500 ms  execute <unnamed>: SELECT $1
//	statement: SELECT 1
func (p *Parser) takeStatement(message []byte, l *Line) {
	var took []byte
	if rest, isTimed := bytes.CutPrefix(message, []byte("duration: ")); isTimed {
		took, message, _ = bytes.Cut(rest, []byte("  "))
	}
	step, query, found := bytes.Cut(message, []byte(":"))
	switch {
	case !found:
		return
	case took != nil && ascii.HasPrefix(step, "parse ", "bind "): // They count apart from its runs.
		query = p.joined(upToAny(step, " "), []byte(":"), query)
	case string(step) != "statement" && !ascii.HasPrefix(step, "execute "):
		return
	}
	p.setQuery(pattern.Postgres, query, l)
	l.Millis, l.Timed = pattern.Millis(took, 0)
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
