package query

import (
	"slices"
	"strings"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/sqlbox"
)

// eventsTable has the columns that every log has, and then one for each other field.
func eventsTable(a *logs.Analysis, files []logs.Coverage) *table {
	var fields []logs.FieldKind
	kinds := map[string]logs.Kind{}
	for _, file := range files {
		for _, field := range file.Fields {
			if kinds[field.Name] == "" {
				fields, kinds[field.Name] = append(fields, field), field.Kind
			}
		}
	}
	t := &table{name: "events", columns: slices.Concat(entryColumns(a, files), requestColumns(kinds))}
	for _, field := range fields[:min(len(fields), maxColumns)] {
		name := field.Name
		if slices.Contains(ownNames, strings.ToLower(name)) {
			name += "_field"
		}
		if c := fieldColumn(name, field.Name, field.Kind); !t.has(name) {
			c.unlisted = isRestated(field.Name)
			t.columns = append(t.columns, c)
		}
	}
	return t
}

// ownNames are the columns whose meaning a field of the same name does not share.
var ownNames = []string{"file", "line", "source", "pattern", "template", "raw", "route"}

// isRestated reports whether a field, such as "ts" or "msg", is likely to be the event's time, level or message.
func isRestated(field string) bool {
	return slices.Contains([]string{"ts", "timestamp", "@timestamp", "msg", "lvl"}, field)
}

func eventColumn(name string, kind logs.Kind, value func(*logs.Event) sqlbox.Value) column {
	c := newColumn(name, kind)
	c.ofEvent = value
	return c
}

func textColumn(name string, value func(*logs.Event) string) column {
	return eventColumn(name, logs.KindText, func(e *logs.Event) sqlbox.Value { return textOrNull(value(e)) })
}

func intColumn(name string, value func(*logs.Event) int) column {
	return eventColumn(name, logs.KindNumber, func(e *logs.Event) sqlbox.Value { return sqlbox.OfInt(int64(value(e))) })
}

func fieldColumn(name, field string, kind logs.Kind) column {
	return eventColumn(name, kind, func(e *logs.Event) sqlbox.Value { return typed(kind, valueOf(e, field)) })
}

func valueOf(e *logs.Event, name string) string {
	field := e.Field(name)
	if !field.Present() {
		return ""
	}
	if value := field.Value(); value != "null" {
		return value
	}
	return ""
}

func entryColumns(a *logs.Analysis, files []logs.Coverage) []column {
	level := textColumn("level", func(e *logs.Event) string { return e.Level.String() })
	level.Type, level.Sortable, level.counted = sqlbox.Word, true, levelCounts(files)
	return []column{
		textColumn("file", func(e *logs.Event) string { return e.File }),
		intColumn("line", func(e *logs.Event) int { return e.Line }),
		textColumn("time", func(e *logs.Event) string { return timeText(e.Time) }),
		level,
		textColumn("source", func(e *logs.Event) string { return e.Source }),
		intColumn("pattern", func(e *logs.Event) int { return e.Pattern }),
		textColumn("template", func(e *logs.Event) string { return a.Pattern(e.Pattern).Template }),
		textColumn("message", (*logs.Event).Message),
		textColumn("raw", (*logs.Event).Text),
	}
}

func levelCounts(files []logs.Coverage) (counts []valueCount) {
	for level := range logs.Fatal + 1 {
		c := valueCount{value: sqlbox.OfText(level.String())}
		for _, file := range files {
			c.count += file.Levels.Of(level)
		}
		counts = append(counts, c)
	}
	slices.SortFunc(counts, func(x, y valueCount) int { return strings.Compare(x.value.Text, y.value.Text) })
	return counts
}

// timeText has milliseconds only if there are any, so that it equals a time that is written without them.
func timeText(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case t.Nanosecond() < int(time.Millisecond):
		return t.Format(time.DateTime)
	}
	return t.Format(time.DateTime + ".000")
}

// requestColumns are listed only if the log has their fields.
func requestColumns(kinds map[string]logs.Kind) []column {
	status := eventColumn("status", logs.KindNumber, func(e *logs.Event) sqlbox.Value {
		if code := e.Status(); code != 0 {
			return sqlbox.OfInt(int64(code))
		}
		return typed(logs.KindNumber, valueOf(e, "status"))
	})
	status.kind = kinds["status"] // It may be a word, such as "paid".
	columns := []column{
		status,
		eventColumn("duration_ms", logs.KindNumber, durationOf),
		fieldColumn("method", "method", logs.KindText),
		fieldColumn("path", "path", logs.KindText),
		textColumn("route", func(e *logs.Event) string { return route(valueOf(e, "path")) }),
		fieldColumn("client", "client", logs.KindText),
		fieldColumn("user", "user", logs.KindText),
		fieldColumn("trace_id", "trace_id", logs.KindText),
	}
	for i, c := range columns {
		columns[i].unlisted = kinds[strings.Replace(c.Name, "route", "path", 1)] == ""
	}
	return columns
}

func durationOf(e *logs.Event) sqlbox.Value {
	if millis, stated := e.Millis(); stated {
		return sqlbox.OfReal(millis)
	}
	return typed(logs.KindNumber, valueOf(e, "duration_ms"))
}

// route folds the ids in a path: /orders/41/items becomes /orders/:id/items.
func route(path string) string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if isID(part) {
			parts[i] = ":id"
		}
	}
	return strings.Join(parts, "/")
}

// isID is true of 41, ord-1042, a UUID, a hash and a placeholder, and false for v2, oauth2 and 404.html.
func isID(part string) bool {
	digits := 0
	for _, c := range part {
		if c >= '0' && c <= '9' {
			digits++
		}
	}
	isNumber := digits > 0 && digits == len(part)
	isToken := digits >= 3 || digits > 0 && len(part) >= 16 && !strings.ContainsAny(part, "-_")
	isHash := digits > 0 && len(part) >= 7 && strings.Trim(part, "0123456789abcdef") == ""
	isFile := strings.Contains(part, ".") && digits*2 < len(part)
	return isNumber || (isToken || isHash) && !isFile || strings.HasPrefix(part, "[")
}
