package chart

import (
	"math"
	"strconv"
	"time"

	"nightjar/internal/i18n"

	"github.com/dustin/go-humanize"
)

// roundTicks returns about so many round values, which enclose a range.
func roundTicks(low, high float64, about int, whole bool) (ticks []float64) {
	if tooNarrow := high-low <= math.Abs(high)*1e-9; tooNarrow {
		high = low + max(1, math.Abs(low)*1e-6)
	}
	rough := (high - low) / float64(about)
	power := math.Pow(10, math.Floor(math.Log10(max(rough, 1e-100))))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= rough {
			step = multiple * power
		}
	}
	if whole {
		step = max(step, 1)
	}
	for n := math.Floor(low / step); len(ticks) < 2 || ticks[len(ticks)-1] < high; n++ {
		ticks = append(ticks, n*step+0) // Adding zero takes the sign off -0.
	}
	return ticks
}

// tickText writes 1500000 as 1.5M. All of an axis's ticks have the unit of its largest, so that no 5000 stands under a 10k.
func tickText(v float64, ticks []float64) string {
	plain := func(v float64) string { return strconv.FormatFloat(v, 'g', 8, 64) }
	switch size := max(-ticks[0], ticks[len(ticks)-1]); {
	case v == 0 || size >= 1e15 || size < 1e4:
		return plain(v)
	case size >= 1e12:
		return plain(v/1e12) + "T"
	case size >= 1e9:
		return plain(v/1e9) + "G"
	case size >= 1e6:
		return plain(v/1e6) + "M"
	}
	return plain(v/1e3) + "k"
}

// valueText writes a bar's value in full, or to two decimals.
func valueText(v float64) string {
	if size := math.Abs(v); size < 1 || size >= 1e15 {
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	return humanize.Commaf(math.Round(v*100) / 100)
}

func clock(seconds float64) time.Time { return time.Unix(int64(seconds), 0).UTC() }

// dayLayout has no character that would need a system font.
var dayLayout = i18n.New("Jan 2", "01-02")

// timeTicks returns round times within a range, no closer than the data's own step.
func timeTicks(low, high, dataStep float64, language i18n.Language) (ticks []point) {
	const minute, hour, day, most = 60, 3600, 86400, 6
	least := max((high-low)/most, min(dataStep, day))
	for _, step := range []float64{1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 3 * day, 7 * day, 14 * day} {
		if step < least {
			continue
		}
		spansDays := clock(low).YearDay() != clock(high).YearDay()
		for t := clock(low).Truncate(time.Duration(step) * time.Second); !t.After(clock(high)); t = t.Add(time.Duration(step) * time.Second) {
			layout := "15:04"
			if isMidnight := t.Unix()%day == 0; step >= day || isMidnight && spansDays {
				layout = dayLayout.In(language)
			} else if step < minute {
				layout = time.TimeOnly
			}
			if at := float64(t.Unix()); at >= low {
				ticks = append(ticks, point{t.Format(layout), at})
			}
		}
		return ticks
	}
	first, months := clock(low), int(math.Ceil(least/(30.5*day)))
	for t := time.Date(first.Year(), first.Month(), 1, 0, 0, 0, 0, time.UTC); !t.After(clock(high)); t = t.AddDate(0, months, 0) {
		if !t.Before(first) {
			ticks = append(ticks, point{t.Format("2006-01"), float64(t.Unix())})
		}
	}
	return ticks
}
