package query

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/sqlbox"
)

// These keep a schema within SQLite's limits.
const maxTables, maxColumns = 200, 1900

// database is a log as SQL sees it. Its first table is events.
type database struct {
	log logs.Log
	// unread are the files of the log that were not asked for.
	unread map[string]bool
	tables []*table
	// summed are the columns that the statement adds up, in lower case.
	summed map[string]bool
	doubts []Doubt
	// dated are the columns that it read, but for the events' time, whose first value was a date.
	dated []timeColumn
}

type table struct {
	name    string
	columns []column
	// file is the one whose rows it has. It is empty for events.
	file string
	// unlisted tables and columns can be read, but are of no use or go by another name too.
	unlisted bool
}

type column struct {
	sqlbox.Column
	kind     logs.Kind
	unlisted bool
	// One of these gives its value.
	ofEvent func(*logs.Event) sqlbox.Value
	ofRow   func(*logs.Row) sqlbox.Value
	// counted has the values of a Sortable column in order, as the analysis counted them.
	counted []valueCount
}

type valueCount struct {
	value sqlbox.Value
	count int
}

func newColumn(name string, kind logs.Kind) column {
	c := column{Column: sqlbox.Column{Name: name, Type: sqlbox.Number}, kind: kind}
	if kind == logs.KindText {
		c.Type = sqlbox.Text
	}
	return c
}

func newDatabase(log logs.Log, only []string) *database {
	db := &database{log: log, unread: map[string]bool{}}
	var files []logs.Coverage
	for _, file := range log.Analysis.Files {
		holdsFile := func(name string) bool { return logs.Filter{File: name}.Admits(logs.Entry{File: file.Name}) }
		if len(only) == 0 || slices.ContainsFunc(only, holdsFile) {
			files = append(files, file)
		} else {
			db.unread[file.Name] = true
		}
	}
	if len(files) == 0 {
		return db
	}
	events := eventsTable(log.Analysis, files)
	events.unlisted = !slices.ContainsFunc(files, func(f logs.Coverage) bool { return f.Log || f.Columns == nil })
	db.tables = []*table{events}
	for _, file := range files {
		if file.Columns == nil || len(db.tables) >= maxTables {
			continue
		}
		isFirst := len(db.tables) == 1
		if isFirst {
			db.tables = append(db.tables, fileTable("data", file))
		}
		named := fileTable(db.tableName(file.Name), file)
		named.unlisted = isFirst
		db.tables = append(db.tables, named)
	}
	return db
}

var (
	extensions = regexp.MustCompile(`(?i)(?:\.(?:csv|tsv|txt|log|gz|zst|xz|bz2|lz4))+$`)
	nonWord    = regexp.MustCompile(`[^\pL\pN]+`)
	plainName  = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
)

// tableName is "q1_costs" for "2025/Q1 costs.csv".
func (db *database) tableName(file string) string {
	base := strings.ToLower(nonWord.ReplaceAllString(extensions.ReplaceAllString(path.Base(file), ""), "_"))
	if strings.HasPrefix(base, "sqlite_") || strings.HasPrefix(base, "pragma_") {
		base = "_" + base
	}
	name := base
	for n := 2; name == "" || slices.ContainsFunc(db.tables, func(t *table) bool { return t.name == name }); n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}

// fileTable has a table's columns under their own headers, and its file and line unless those are headers too.
func fileTable(name string, file logs.Coverage) *table {
	t := &table{name: name, file: file.Name}
	kinds := map[string]logs.Kind{}
	for _, field := range file.Fields {
		kinds[field.Name] = field.Kind
	}
	for i, header := range file.Columns[:min(len(file.Columns), maxColumns)] {
		kind, known := kinds[header]
		if !known { // It was empty in the sample, and each value will speak for itself.
			kind = logs.KindNumber
		}
		for t.has(header) { // SQL ignores the case of a name.
			header += "_"
		}
		c := newColumn(header, kind)
		c.ofRow = func(r *logs.Row) sqlbox.Value { return typed(kind, r.Cell(i)) }
		t.columns = append(t.columns, c)
	}
	t.addHidden("file", logs.KindText, func(*logs.Row) sqlbox.Value { return sqlbox.OfText(file.Name) })
	t.addHidden("line", logs.KindNumber, func(r *logs.Row) sqlbox.Value { return sqlbox.OfInt(int64(r.Line)) })
	return t
}

func (t *table) addHidden(name string, kind logs.Kind, value func(*logs.Row) sqlbox.Value) {
	if !t.has(name) {
		c := newColumn(name, kind)
		c.Hidden, c.ofRow = true, value
		t.columns = append(t.columns, c)
	}
}

func (t *table) has(name string) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return len(c.Name) == len(name) && strings.EqualFold(c.Name, name) })
}

func (t *table) schema() sqlbox.Table {
	schema := sqlbox.Table{Name: t.name}
	for _, c := range t.columns {
		schema.Columns = append(schema.Columns, c.Column)
	}
	return schema
}

// typed reads a value as its column's kind. What is no number stays a text.
func typed(kind logs.Kind, text string) sqlbox.Value {
	if kind == logs.KindText {
		return textOrNull(text)
	}
	text = strings.TrimSpace(text)
	if logs.IsFiller(text) {
		return sqlbox.Value{}
	} else if logs.IsNumber(text) {
		return sqlbox.OfNumber(text)
	}
	if millis, ok := logs.Duration(text); ok && kind == logs.KindDuration {
		return sqlbox.OfReal(millis)
	}
	return sqlbox.OfText(text)
}

func textOrNull(text string) sqlbox.Value {
	if text == "" {
		return sqlbox.Value{}
	}
	return sqlbox.OfText(text)
}

// findField gives events a column for a field that was too rare for the analysis to meet, if any event has it.
func (db *database) findField(ctx context.Context, name string) bool {
	if len(db.tables) == 0 || db.tables[0].unlisted || db.tables[0].has(name) {
		return false
	}
	for e, err := range db.log.Events(ctx, logs.Filter{}) {
		if err != nil || !e.Field(name).Present() {
			continue
		}
		kind := logs.KindText
		if logs.IsNumber(e.Field(name).Value()) {
			kind = logs.KindNumber
		}
		db.tables[0].columns = append(db.tables[0].columns, fieldColumn(name, name, kind))
		return true
	}
	return false
}

// Describe lists the tables and columns that SQL can read, in about limit bytes.
func Describe(a *logs.Analysis, limit int) string {
	return newDatabase(logs.Log{Analysis: a}, nil).describe(limit)
}

func (db *database) describe(limit int) string {
	listed := slices.DeleteFunc(slices.Clone(db.tables), func(t *table) bool { return t.unlisted })
	if len(listed) == 0 {
		return "There are no tables, since no file was named."
	}
	var lines []string
	for i, t := range listed {
		if limit <= 0 {
			lines = append(lines, fmt.Sprintf("and %d more tables", len(listed)-i))
			break
		}
		const leastRoom = 200
		lines = append(lines, t.describe(max(limit/(len(listed)-i), leastRoom)))
		limit -= len(lines[i])
	}
	if a := db.log.Analysis; !db.tables[0].unlisted && !a.First.IsZero() {
		lines[0] += fmt.Sprintf("; time is text such as '%s'", a.First.Format(time.DateTime))
	}
	return strings.Join(lines, "\n")
}

func (t *table) describe(limit int) string {
	var names []string
	left := 0
	for _, c := range t.columns {
		if c.unlisted {
			continue
		}
		name := asWritten(c.Name)
		if c.kind == logs.KindDuration {
			name += " in ms"
		}
		if limit -= len(name) + len(", "); limit < 0 {
			left++
			continue
		}
		names = append(names, name)
	}
	if left > 0 {
		names = append(names, fmt.Sprintf("and %d more", left))
	}
	text := fmt.Sprintf("%s(%s)", asWritten(t.name), strings.Join(names, ", "))
	if t.file != "" {
		text += " is " + t.file
	}
	return text
}

// reserved are the words of SQL that are also likely names.
var reserved = strings.Fields("add all and as between case check collate commit default delete distinct drop exists from group in index " +
	"insert into is join limit not null on or order primary references select set table then to transaction union unique update using values when where")

func asWritten(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name)) {
		return name
	}
	return sqlbox.Quote(name)
}
