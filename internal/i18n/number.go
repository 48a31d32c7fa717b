package i18n

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number writes a count with its thousands apart.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Size writes a number of bytes.
func Size(bytes int64) string { return humanize.Bytes(uint64(max(0, bytes))) }

// Plural writes a count of an English noun: "1 line", "1,200 lines".
func Plural(n int, noun string) string { return Number(n) + " " + english.PluralWord(n, noun, "") }

// Noun is something that is counted. Its Chinese includes the measure word.
type Noun Text

// The nouns that several texts count.
var (
	File    = Noun(New("file", "个文件"))
	Line    = Noun(New("line", "行"))
	Event   = Noun(New("event", "条事件"))
	Message = Noun(New("message", "条消息"))
	Record  = Noun(New("record", "条记录"))
)

// Count writes n of the noun.
func (noun Noun) Count(n int) Text { return Text{Plural(n, noun.en), Number(n) + " " + noun.zh} }

// Rate writes a rate or a share to one decimal, and never rounds some to none.
func Rate(value float64) string {
	if value > 0 && value < 0.1 {
		return "<0.1"
	}
	return humanize.Commaf(math.Round(value*10) / 10)
}

// Share writes a part of a whole in percent.
func Share(part, whole int) string { return Rate(100*float64(part)/float64(max(whole, 1))) + "%" }

// Money writes a cost, or a dash where there are no prices.
func Money(cost float64) string {
	switch {
	case cost == 0:
		return "–"
	case cost < 0.1:
		return fmt.Sprintf("%.4f", cost)
	}
	return fmt.Sprintf("%.2f", cost)
}

var (
	days    = New("%s days", "%s 天")
	hours   = New("%d h", "%d 小时")
	minutes = New("%d min", "%d 分")
	seconds = New("%.3g s", "%.3g 秒")
	millis  = New("%.3g ms", "%.3g 毫秒")
)

// Duration writes one in the largest units that leave a telling number.
func Duration(d time.Duration) Text {
	const day = 24 * time.Hour
	both := func(large, small Text, hasSmall bool) Text {
		if hasSmall {
			return Verbatim(" ").Join(large, small)
		}
		return large
	}
	switch {
	case d >= 2*day:
		return days.With(Rate(d.Hours() / 24))
	case d >= time.Hour:
		return both(hours.With(d/time.Hour), minutes.With(d%time.Hour/time.Minute), d%time.Hour >= time.Minute)
	case d >= time.Minute:
		rest := (d % time.Minute).Truncate(time.Second)
		return both(minutes.With(d/time.Minute), seconds.With(rest.Seconds()), rest > 0)
	case d.Round(time.Millisecond) >= time.Second:
		return seconds.With(d.Seconds())
	}
	return millis.With(d.Round(time.Microsecond).Seconds() * 1000)
}
