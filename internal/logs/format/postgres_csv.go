package format

import (
	"bytes"
	"strings"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// PostgresCSV reads PostgreSQL's csvlog, which has no header:
//
//	2025-03-01 10:00:05.000 UTC,"ann","shop",7,"10.0.0.1:5100",67c2d9a5.7,1,"UPDATE",2025-03-01 10:00:00 UTC,3/9,71,ERROR,40P01,"deadlock detected",,,,,,,,,"psql"
var PostgresCSV = &Format{
	Name:      "PostgreSQL csvlog",
	Starts:    "12",
	Recognize: hasCommaAfterZone,
	Parse:     parsePostgresCSV,
	// The next record ends one that was cut within its quotes.
	Continues: func(text []byte, next *Line) bool {
		return next.supplementsIf(bytes.Count(text, []byte(`"`))%2 == 1 && !hasCommaAfterZone(next.Body))
	},
	Complete: func(p *Parser, text []byte, l *Line) { parsePostgresCSV(p, text, l) },
	Field:    columnField,
}

var csvlogColumns = newColumns(strings.Fields("time user database pid client session_id session_line command session_start virtual_xid xid "+
	"severity sql_state message detail hint internal_query internal_query_pos context query query_pos location application"), ',')

func hasCommaAfterZone(text []byte) bool {
	const timeEnd = len("2025-03-01 10:00:05.000")
	const longestZone = len(" +0530,")
	return len(text) > timeEnd+longestZone && text[timeEnd] == ' ' && text[timeEnd-4] == '.' && ascii.IsDigit(text[0]) &&
		bytes.IndexByte(text[timeEnd:timeEnd+longestZone], ',') > 0
}

func parsePostgresCSV(p *Parser, text []byte, l *Line) bool {
	r := p.split(csvlogColumns, text)
	t, _ := p.times.Scan(r.of(timeColumn))
	level := levelNamed(r.named("severity"))
	if t.Kind != stamp.Whole || level == Unknown || len(r.named("sql_state")) != len("40P01") {
		return false
	}
	message := r.of(messageColumn)
	if ascii.Contains(message, `""`) {
		message = bytes.ReplaceAll(message, []byte(`""`), []byte(`"`))
	}
	l.setOwnTime(t)
	l.setHeader(level, upToAny(message, "\n"))
	l.Body, l.columns, l.Sealed = text, csvlogColumns, true
	p.takeStatement(message, l)
	return true
}
