package format

import (
	"bytes"
	"slices"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// SlowQueries reads the slow logs of MySQL, MariaDB and Percona. An entry's time may be left out.
//
//	# Time: 2025-03-01T10:00:05.000000Z
//	# User@Host: shop[shop] @ web1 [10.0.0.1]  Id:     7
//	# Query_time: 4.200000  Lock_time: 0.000100 Rows_sent: 1  Rows_examined: 90000
//	SET timestamp=1740823205;
//	SELECT count(*) FROM carts;
var SlowQueries = &Format{
	Name:      "MySQL slow log",
	Starts:    "#T/.mC",
	Recognize: func(text []byte) bool { return slowHeading(text) >= 0 || isSlowBanner(text) },
	Parse:     parseSlowLine,
	Continues: continuesSlowEntry,
	Complete:  parseSlowEntry,
	Field:     slowField,
}

// slowHeadings are the lines with which an entry, or what is left of one, can start, in their order.
var slowHeadings = []string{"# Time: ", "# User@Host: ", "# Thread_id: ", "# Query_time: "}

func slowHeading(text []byte) int {
	if !ascii.HasPrefix(text, "# ") {
		return -1
	}
	return slices.IndexFunc(slowHeadings, func(heading string) bool { return ascii.HasPrefix(text, heading) })
}

// isSlowBanner recognises the three lines that the server writes when it opens the file.
func isSlowBanner(text []byte) bool {
	return ascii.HasSuffix(text, "). started with:") || ascii.HasPrefix(text, "Tcp port: ", "TCP Port: ") ||
		ascii.HasPrefix(text, "Time") && ascii.HasSuffix(text, "Argument") && ascii.Contains(text, "Id Command")
}

func parseSlowLine(p *Parser, text []byte, l *Line) bool {
	if isSlowBanner(text) {
		l.Role = Blank
		return true
	}
	if when, isTime := bytes.CutPrefix(text, []byte(slowHeadings[0])); isTime {
		t, n := p.times.Scan(when)
		if n == 0 {
			return false
		}
		l.setOwnTime(t)
	}
	l.Sealed = true
	return true
}

// continuesSlowEntry takes all up to a heading that is out of order, and so the next entry's.
func continuesSlowEntry(text []byte, next *Line) bool {
	heading := slowHeading(next.Body)
	if heading < 0 {
		isServersMessage := next.Dated && next.Level != Unknown // where both go to its console
		return next.supplementsIf(!isServersMessage && (!ascii.HasSuffix(text, ";") || mayStartStatement(next.Body)))
	}
	for line := range bytes.Lines(text) {
		if !ascii.HasPrefix(line, "#") || slowHeading(line) >= heading {
			return false
		}
	}
	return next.supplementsIf(true)
}

// mayStartStatement is false for a damaged heading.
func mayStartStatement(text []byte) bool {
	return len(text) > 0 && ascii.IsLetter(text[0]) || ascii.HasPrefix(text, " ", "\t", "(", "/*", "--", "# administrator")
}

func parseSlowEntry(p *Parser, text []byte, l *Line) {
	l.Body = text
	query := text
	for line := range bytes.Lines(text) {
		if stated, isTime := bytes.CutPrefix(line, []byte("SET ")); isTime && ascii.Contains(stated, "timestamp=") {
			_, epoch, _ := bytes.Cut(stated, []byte("timestamp="))
			// It has no decimals, but a time with no zone would need a guess.
			if t, n := stamp.Epoch(epoch); n > 0 && !l.Time.Zoned {
				l.setOwnTime(t)
			}
			query = query[len(line):]
			break
		}
		if !ascii.HasPrefix(line, "#", "use ") || ascii.HasPrefix(line, "# administrator") {
			break
		}
		query = query[len(line):]
	}
	if len(query) > 0 {
		p.setQuery(pattern.MySQL, bytes.TrimPrefix(query, []byte("# ")), l)
	}
	took, _ := between(text[:len(text)-len(query)], "# Query_time: ", " ")
	l.Millis, l.Timed = pattern.Millis(took, pattern.Second)
}

// slowField finds the user, the client, or a value such as "Rows_examined: 9", in any case.
func slowField(l *Line, name string) []byte {
	for line := range bytes.Lines(l.Body) {
		if !ascii.HasPrefix(line, "#") {
			break
		}
		if account, isAccount := bytes.CutPrefix(line, []byte(slowHeadings[1])); isAccount && name == "user" {
			user, _ := between(account, "[", "]")
			return user
		} else if isAccount && name == "client" {
			host, rest := between(account, "@ ", "[")
			if address := upToAny(rest, "]"); len(address) > 0 {
				return address
			}
			return bytes.TrimSpace(host)
		}
		for key := []byte(nil); len(line) > 0; {
			word := upToAny(line, " \n")
			isKey := ascii.HasSuffix(word, ":")
			if len(word) > 0 && !isKey && bytes.EqualFold(key, []byte(name)) {
				return word
			} else if isKey {
				key = word[:len(word)-1]
			}
			line = line[min(len(word)+1, len(line)):]
		}
	}
	return nil
}
