package export

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"nightjar/internal/logs/format"
	"nightjar/internal/logs/stamp"
)

const noColumn = -1

// layout is what a table's header and first rows show of its columns.
type layout struct {
	header  []string // as written
	keys    [][]byte // the columns' names, escaped
	numbers []numbering
	// aliases give columns the keys by which records are read, where their headers are not those.
	aliases []alias
	// time has an event's time, of which date may have the day.
	time, date, message int
	// utc says that the time's header names that zone.
	utc bool
	// restatesTime says that the time would not be read right under its own header.
	restatesTime bool
	// namesLog says that the header alone shows a log.
	namesLog bool
}

type alias struct {
	key    []byte
	column int
}

func newTable(header []string, units []cell, s separator, rows [][]cell) *Table {
	t := &Table{Columns: distinct(header), separator: s}
	t.layout = layout{header: header, time: noColumn, date: noColumn, message: noColumn}
	meanings := make([]format.Meaning, len(header))
	for i, name := range t.Columns {
		t.keys = append(t.keys, appendEscaped(nil, name))
		key, meaning := keyOf(name)
		if withUnit, is := keyOf(name + " " + string(units[i].text)); is == format.MeansDuration && len(units[i].text) > 0 {
			key = withUnit
		}
		meanings[i] = meaning
		if key != name && meaning != format.MeansTime {
			t.aliases = append(t.aliases, alias{[]byte(key), i})
		}
	}
	t.namesLog = isLog(meanings)
	t.findTime(meanings, rows)
	if t.time != noColumn {
		name := t.Columns[t.time]
		t.restatesTime = t.date != noColumn || t.utc || format.MeaningOf(name) != format.MeansTime
	}
	t.findLevel(meanings, rows)
	t.message = slices.Index(meanings, format.MeansMessage)
	t.IsLog = isLog(meanings) || t.message != noColumn && slices.Contains(meanings, format.MeansLevel)
	t.numbers = numberings(meanings, s, rows)
	return t
}

func isLog(columns []format.Meaning) bool {
	has := func(m format.Meaning) bool { return slices.Contains(columns, m) }
	return has(format.MeansTime) && (has(format.MeansMessage) || has(format.MeansLevel) || has(format.MeansPath))
}

// distinct gives each column a name of its own, on one line.
func distinct(header []string) (names []string) {
	taken := map[string]bool{"": true}
	for i, written := range header {
		name := strings.Join(strings.Fields(strings.ReplaceAll(written, `""`, `"`)), " ")
		if name == "" {
			name = "column"
		}
		for isTaken := taken[name] || written == ""; isTaken; isTaken = taken[name] {
			name = fmt.Sprint(name, " ", i+1)
		}
		taken[name] = true
		names = append(names, name)
	}
	return names
}

// keysOfWords has the headers that people write, and programs do not use as keys.
var keysOfWords = map[string]string{
	"时间": "time", "日期": "date", "时间戳": "timestamp", "日志时间": "time", "级别": "level", "日志级别": "level", "等级": "level",
	"消息": "message", "内容": "message", "日志内容": "message", "服务": "service", "状态码": "status", "耗时": "duration", "路径": "path",
	"level_display_name": "level", "entry_type": "level", "log_message": "message", "time_taken": "duration",
}

// keyOf returns the key that a header stands for: "duration_ms" for "Duration (ms)",
// and "timestamp" for "Time Stamp [UTC]". A header with no meaning stands for itself.
func keyOf(name string) (string, format.Meaning) {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return word == "utc" })
	keys := []string{name, strings.Join(words, "_"), strings.Join(words, "")}
	for n := len(words); n > 0 && n >= len(words)-1; n-- { // The last word may be a unit.
		if key, known := keysOfWords[strings.Join(words[:n], "_")]; known {
			keys = append(keys, strings.Join(append([]string{key}, words[n:]...), "_"))
		}
	}
	for _, key := range keys {
		if key != "" && format.MeaningOf(key) != format.MeansNothing {
			return key, format.MeaningOf(key)
		}
	}
	return name, format.MeansNothing
}

// findTime takes the first column that is named as a time and holds times, or else the first that holds them.
// If those are times of day, it looks for their dates.
func (l *layout) findTime(meanings []format.Meaning, rows [][]cell) {
	for _, mustBeNamed := range []bool{true, false} {
		for i, meaning := range meanings {
			isNamed := meaning == format.MeansTime
			holdsTimes := len(rows) == 0 || most(rows, i, isTime) && (isNamed || !most(rows, i, isNumber))
			if l.time == noColumn && holdsTimes && (isNamed || !mustBeNamed && len(rows) > 0) {
				l.time = i
			}
		}
	}
	if l.time == noColumn {
		l.time = slices.Index(meanings, format.MeansTime)
	}
	if l.time == noColumn {
		return
	}
	meanings[l.time] = format.MeansTime
	l.utc = strings.Contains(strings.ToUpper(l.header[l.time]), "UTC")
	for i := range meanings {
		if l.date == noColumn && most(rows, l.time, isTimeOfDay) && most(rows, i, isDate) {
			l.date = i
		}
	}
}

// findLevel takes a column of levels under any name, if none is named as one.
func (l *layout) findLevel(meanings []format.Meaning, rows [][]cell) {
	for i := range meanings {
		if !slices.Contains(meanings, format.MeansLevel) && most(rows, i, isLevel) {
			if meanings[i] != format.MeansStatus { // A word there is read as a level anyway.
				l.aliases = append(l.aliases, alias{[]byte("level"), i})
			}
			meanings[i] = format.MeansLevel
		}
	}
}

// writeMeanings writes what a reader of records would not find under the columns' own names.
func (l *layout) writeMeanings(o *object, cells []cell) {
	if l.restatesTime && max(l.time, l.date) < len(cells) {
		when := string(cells[l.time].text)
		if l.date != noColumn {
			when = string(cells[l.date].text) + " " + when
		}
		if l.utc {
			when += " UTC"
		}
		o.cell([]byte("@timestamp"), []byte(when))
	}
	for _, a := range l.aliases {
		if a.column < len(cells) {
			o.cell(a.key, cells[a.column].value())
		}
	}
}

func kindOfTime(text []byte) stamp.Kind {
	var times stamp.Reader
	if t, n := times.Scan(text); n > 0 {
		return t.Kind
	}
	return stamp.None
}

func isTime(text []byte) bool      { return kindOfTime(text) != stamp.None }
func isTimeOfDay(text []byte) bool { return kindOfTime(text) == stamp.NoDate }

func isDate(text []byte) bool {
	return !isTime(text) && kindOfTime([]byte(string(text)+" 00:00:00")) > stamp.NoDate
}

func isLevel(text []byte) bool {
	var level format.Level
	return level.UnmarshalText(text) == nil && level != format.Unknown
}
