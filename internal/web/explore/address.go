package explore

import (
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
)

// longestSearch bounds the bytes of a search.
const longestSearch = 500

// address is all the state of a view, as its query holds it.
type address struct {
	Text, Level, Source, Pattern, From, To string
	// Page is the place at which the list starts. File and Line open one line in place of the list.
	Page, File, Line string
}

func (a *address) parts() map[string]*string {
	return map[string]*string{
		"q": &a.Text, "level": &a.Level, "source": &a.Source, "pattern": &a.Pattern, "from": &a.From, "to": &a.To,
		"page": &a.Page, "file": &a.File, "line": &a.Line,
	}
}

func readAddress(query url.Values) (a address) {
	for name, part := range a.parts() {
		*part = query.Get(name)
	}
	a.Text = strings.TrimSpace(a.Text)
	return a
}

// String returns a link from any view to this one.
func (a address) String() string {
	query := url.Values{}
	for name, part := range a.parts() {
		if *part != "" {
			query.Set(name, *part)
		}
	}
	return "?" + query.Encode()
}

// List returns the first page of the same filter.
func (a address) List() address {
	a.Page, a.File, a.Line = "", "", ""
	return a
}

// Back returns the page of the list from which a line was opened.
func (a address) Back() address {
	a.File, a.Line = "", ""
	return a
}

// Opening returns the view of one line.
func (a address) Opening(file string, line int) address {
	a.File, a.Line = file, strconv.Itoa(line)
	return a
}

// With returns the list with one part of its filter changed.
func (a address) With(name, value string) address {
	a = a.List()
	*a.parts()[name] = value
	return a
}

// between returns the list within a time. Zero times lift the limits.
func (a address) between(from, to time.Time) address {
	return a.With("from", typed(from)).With("to", typed(to))
}

// typed writes a time as one would type it. An hour that the clock shows twice gets its offset.
func typed(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	text := t.Format(time.DateTime)
	if read, _ := time.ParseInLocation(time.DateTime, text, t.Location()); !read.Equal(t.Truncate(time.Second)) {
		return t.Format(time.DateTime + "Z07:00")
	}
	return text
}

func (a address) startingAt(place logs.Place) address {
	a.Page = fmt.Sprint(place.Nanos, "_", place.Read)
	return a
}

// start returns the place of the page, or the very first.
func (a address) start() (place logs.Place) {
	if _, err := fmt.Sscanf(strings.Replace(a.Page, "_", " ", 1), "%d %d", &place.Nanos, &place.Read); err != nil {
		return logs.Place{Nanos: math.MinInt64}
	}
	return place
}

var (
	notATime    = i18n.New("“%s” is not a time. Write it as 15:04 or 2006-01-02 15:04:05.", "“%s”不是时间。请写成 15:04 或 2006-01-02 15:04:05。")
	endsTooSoon = i18n.New("The end is not after the start.", "结束时间不晚于开始时间。")
	tooLong     = i18n.New("That search is too long. Take a part of it.", "搜索内容太长，请只取一部分。")
	noSuchPart  = i18n.New("These logs have no such level, pattern or time.", "这些日志没有这样的级别、模式或时间。")
)

// filter returns what the address selects, or else what is wrong with it.
func (a address) filter(log logs.Log) (f logs.Filter, problem i18n.Text) {
	f = logs.Filter{Text: a.Text, Source: a.Source}
	var fromErr, toErr, levelErr, patternErr error
	f.From, fromErr = log.ParseTime(a.From)
	f.To, toErr = log.ParseTime(a.To)
	if a.Level != "" {
		levelErr = f.Level.UnmarshalText([]byte(a.Level))
	}
	if a.Pattern != "" {
		f.Pattern, patternErr = strconv.Atoi(a.Pattern)
	}
	switch {
	case len(a.Text) > longestSearch:
		return f, tooLong
	case fromErr != nil:
		return f, notATime.With(a.From)
	case toErr != nil:
		return f, notATime.With(a.To)
	case !f.To.IsZero() && !f.From.Before(f.To):
		return f, endsTooSoon
	case levelErr != nil, patternErr != nil, f.Check(log.Analysis) != nil:
		return f, noSuchPart
	}
	return f, i18n.Text{}
}
