package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/sqlbox"
)

// scan gives SQL some columns of a table, and notes what they held.
type scan struct {
	columns []column
	numeric []bool // by its kind, or because the statement adds it up
	row     []sqlbox.Value
	first   []sqlbox.Value // that is not null, or else the first time of day that is out of order
	doubts  []Doubt
	emit    func([]sqlbox.Value) bool
	rows    int
	cut     bool
}

func (db *database) supply(ctx context.Context, wanted sqlbox.Scan, emit func([]sqlbox.Value) bool) (err error) {
	t, width := db.tables[wanted.Table], len(wanted.Columns)
	if wanted.Sorted {
		repeat(t.columns[wanted.Columns[0]].counted, emit)
		return nil
	}
	s := scan{row: make([]sqlbox.Value, width), first: make([]sqlbox.Value, width), doubts: make([]Doubt, width), emit: emit}
	for _, place := range wanted.Columns {
		s.columns = append(s.columns, t.columns[place])
		s.numeric = append(s.numeric, t.columns[place].kind != logs.KindText || db.summed[strings.ToLower(t.columns[place].Name)])
	}
	if t.file == "" {
		err = s.events(ctx, db)
	} else {
		err = db.log.Rows(ctx, t.file, s.addRow)
	}
	for i, first := range s.first {
		c := timeColumn{s.columns[i].Name, first.Text}
		isOwnTime := t.file == "" && c.name == "time"
		if !isOwnTime && isDate(c.example) && !slices.Contains(db.dated, c) {
			db.dated = append(db.dated, c)
		}
	}
	for _, doubt := range s.findDoubts() {
		if !slices.Contains(db.doubts, doubt) {
			db.doubts = append(db.doubts, doubt)
		}
	}
	return err
}

// repeat gives a column from its counts, without reading the log again.
func repeat(counts []valueCount, emit func([]sqlbox.Value) bool) {
	for _, c := range counts {
		row := []sqlbox.Value{c.value}
		for range c.count {
			if !emit(row) {
				return
			}
		}
	}
}

func (s *scan) events(ctx context.Context, db *database) error {
	for e, err := range db.log.Events(ctx, logs.Filter{}) {
		if err != nil {
			return err
		} else if db.unread[e.File] {
			continue
		}
		for i := range s.columns {
			s.row[i] = s.columns[i].ofEvent(e)
		}
		if !s.send() {
			break
		}
	}
	return nil
}

func (s *scan) addRow(r *logs.Row) bool {
	for i := range s.columns {
		s.row[i] = s.columns[i].ofRow(r)
	}
	return s.send()
}

func (s *scan) send() bool {
	s.rows++
	for i := range s.row {
		value := &s.row[i]
		isShortHour := len(value.Text) <= len("9:30:00") && strings.IndexByte(value.Text, ':') == 1 // It sorts after 10:00.
		if s.first[i].Kind == sqlbox.Null || isShortHour && isClock(s.first[i].Text) {
			s.first[i] = *value
		}
		if value.Kind == sqlbox.String && s.numeric[i] && !logs.IsNumber(value.Text) {
			s.doubts[i].Texts++
			s.doubts[i].Example = cmp.Or(s.doubts[i].Example, value.Text)
		}
	}
	s.cut = !s.emit(s.row)
	return !s.cut
}

func isClock(text string) bool { return strings.IndexByte(text, ':') == len("10") }

// findDoubts has none for a scan that was cut short, since how far that got is a matter of timing.
func (s *scan) findDoubts() (doubts []Doubt) {
	for i, doubt := range s.doubts {
		if !s.cut && s.rows > 0 && (s.first[i].Kind == sqlbox.Null || doubt.Texts > 0) {
			doubts = append(doubts, Doubt{Column: s.columns[i].Name, Texts: doubt.Texts, Example: quote.Shorten(doubt.Example, 40)})
		}
	}
	return doubts
}
