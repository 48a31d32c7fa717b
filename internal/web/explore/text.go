package explore

import (
	"html/template"
	"regexp"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/mask"
)

var formats = template.FuncMap{
	"number":    i18n.Number,
	"events":    i18n.Event.Count,
	"lines":     i18n.Line.Count,
	"files":     i18n.File.Count,
	"duration":  i18n.Duration,
	"period":    i18n.Period,
	"verdict":   i18n.Verdict,
	"gaps":      func(p *page) i18n.Text { return i18n.Gaps(p.Analysis) },
	"guesses":   i18n.Guesses,
	"skew":      i18n.Skew,
	"expiry":    i18n.ZonedTime.Date,
	"day":       i18n.Day.Date,
	"moment":    i18n.DayAndTime.Date,
	"clock":     func(t time.Time) string { return strings.TrimSuffix(t.Format("15:04:05.000"), ".000") },
	"likeliest": i18n.Likeliest,
	"quoted":    i18n.Quoted,
	"found":     found,
	"ids":       ids,
	"follow":    func(text string) address { return address{Text: text} },
	"around": func(t time.Time) address {
		return address{}.between(t.Truncate(time.Second).Add(-5*time.Second), time.Time{})
	},
}

// piece is a part of a text, which may be marked out.
type piece struct {
	Text     string
	IsMarked bool
}

func split(text string, marks [][]int) (pieces []piece) {
	from := 0
	for _, mark := range marks {
		pieces = append(pieces, piece{text[from:mark[0]], false}, piece{text[mark[0]:mark[1]], true})
		from = mark[1]
	}
	return append(pieces, piece{text[from:], false})
}

// found marks what was searched for.
func found(search, text string) []piece {
	wanted, err := regexp.Compile("(?i)" + regexp.QuoteMeta(search))
	if search == "" || err != nil {
		return split(text, nil)
	}
	return split(text, wanted.FindAllStringIndex(text, -1))
}

var (
	word = regexp.MustCompile(mask.Placeholder.String() + `|[[:alnum:]][\w.@-]*[[:alnum:]]`)
	// measure is a word with digits that names nothing: a date, an amount or a short number.
	measure = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d.*|\d+\.\d+[a-zA-Z]*|\d+[a-zA-Z]{1,3}|.{1,3})$`)
)

// ids marks the words that may name one thing: a request, an order, an address.
func ids(text string) []piece {
	var marks [][]int
	for _, at := range word.FindAllStringIndex(text, -1) {
		if candidate := text[at[0]:at[1]]; strings.ContainsAny(candidate, "0123456789@[") && !measure.MatchString(candidate) {
			marks = append(marks, at)
		}
	}
	return split(text, marks)
}
