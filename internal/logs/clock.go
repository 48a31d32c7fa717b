package logs

import (
	"fmt"
	"time"

	"nightjar/internal/logs/stamp"
)

const day = int64(24 * time.Hour)

// clock turns the stamps of one file, in order, into instants.
type clock struct {
	zone    *time.Location
	written time.Time // nothing in the file is later than this
	// start is the date of the first stamp that lacks a year or a date, and date that of the last.
	// Both are on the writer's clock, held as UTC.
	start, date time.Time
	previous    stamp.Stamp
	latest      int64 // the latest of the stamps that were completed

	offset, offsetFrom, offsetTo int64 // the zone's offset, and the wall times for which it holds

	first, last                        int64
	kinds                              [stamp.Whole + 1]int
	timed, zoneless, ambiguous, future int
	order                              stamp.Order // an order other than the usual, if a date needed one
}

func (c *clock) resolve(t stamp.Stamp) int64 {
	nanos := t.Nanos
	if t.Kind != stamp.Whole {
		nanos = c.complete(t)
	}
	if !t.Zoned {
		if c.zoneless++; nanos < c.offsetFrom || nanos >= c.offsetTo {
			c.findOffset(nanos)
		}
		nanos -= c.offset
	}
	if t.Ambiguous {
		if c.ambiguous++; t.Kind == stamp.Whole && nanos > c.written.UnixNano()+day {
			c.future++
		}
	}
	if c.timed++; c.timed == 1 {
		c.first, c.last = nanos, nanos
	}
	c.first, c.last, c.order = min(c.first, nanos), max(c.last, nanos), max(c.order, t.Order)
	c.kinds[t.Kind]++
	return nanos
}

// findOffset relies on clocks changing only at a quarter of an hour.
func (c *clock) findOffset(wall int64) {
	const quarter = int64(15 * time.Minute)
	c.offsetFrom = wall - wall%quarter
	c.offsetTo = c.offsetFrom + quarter
	w := time.Unix(0, c.offsetFrom).UTC()
	c.offset = c.offsetFrom - time.Date(w.Year(), w.Month(), w.Day(), w.Hour(), w.Minute(), 0, 0, c.zone).UnixNano()
}

// horizon is the latest wall time that a stamp of this kind can have. A year
// is not taken back for the few hours by which the writer's zone may be ahead.
func (c *clock) horizon(kind stamp.Kind) time.Time {
	_, offset := c.written.In(c.zone).Zone()
	wall := c.written.UTC().Add(time.Duration(offset) * time.Second)
	if kind == stamp.NoYear {
		return wall.Add(14 * time.Hour)
	}
	return wall.Add(time.Minute)
}

// complete dates the first stamp as late as it can be, and each later one nearest to the one before.
func (c *clock) complete(t stamp.Stamp) int64 {
	timeOfDay := time.Duration(t.Nanos % day)
	switch step := time.Duration(t.Nanos - c.previous.Nanos); {
	case c.date.IsZero():
		if c.start.IsZero() {
			c.start = latestDate(t, c.horizon(t.Kind).Add(-timeOfDay))
		}
		c.date = c.start
	case t.Kind == stamp.NoYear && t.Nanos/day != c.previous.Nanos/day:
		c.date = latestDate(t, c.date.AddDate(0, 6, 0))
	case t.Kind != stamp.NoDate || c.previous.Kind != stamp.NoDate:
	case step < -12*time.Hour:
		c.date = c.date.AddDate(0, 0, 1)
	case step > 23*time.Hour:
		c.date = c.date.AddDate(0, 0, -1)
	}
	nanos := c.date.UnixNano() + int64(timeOfDay)
	c.previous, c.latest = t, max(c.latest, nanos)
	return nanos
}

// latestDate returns the last date up to limit that fits t.
func latestDate(t stamp.Stamp, limit time.Time) time.Time {
	if t.Kind == stamp.NoDate {
		return limit.Truncate(24 * time.Hour)
	}
	_, month, dayOfMonth := time.Unix(0, t.Nanos).UTC().Date()
	for year := limit.Year(); ; year-- {
		if date := time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC); !date.After(limit) && date.Month() == month {
			return date
		}
	}
}

// settle records what was assumed. If the whole file shows an assumption to be
// wrong, it records the right one and reports that the file must be read again.
func (c *clock) settle(file *Coverage) (again bool) {
	if c.timed == 0 {
		return false
	}
	file.First, file.Last = time.Unix(0, c.first).In(c.zone), time.Unix(0, c.last).In(c.zone)
	file.Start = c.start
	for latest := time.Unix(0, c.latest).UTC(); !c.start.IsZero() && latest.After(c.horizon(c.previous.Kind)); again = true {
		years, days := 0, -1
		if c.previous.Kind == stamp.NoYear {
			years, days = -1, 0
		}
		file.Start, latest = file.Start.AddDate(years, 0, days), latest.AddDate(years, 0, days)
	}
	if c.order == stamp.Usual && c.future == c.timed {
		c.order = stamp.DayFirst
	}
	if file.DateOrder == stamp.Usual && c.order != stamp.Usual {
		file.DateOrder, file.Start, again = c.order, time.Time{}, true
	}
	note := func(when bool, format string, args ...string) {
		if when {
			file.Notes = append(file.Notes, fmt.Sprintf(format, args[0]))
		}
	}
	note(c.kinds[stamp.NoYear] > 0, "times have no year: assumed to start in %s", c.start.Format("2006"))
	note(c.kinds[stamp.NoDate] > 0, "times have no date: assumed to start on %s", c.start.Format(time.DateOnly))
	note(c.ambiguous == c.timed, "the order of day and month is not certain: the first date was read as %s", file.First.Format("2 January 2006"))
	note(c.zoneless > 0, "times have no zone: assumed %s", zoneName(c.zone, file.First))
	return again
}

func zoneName(zone *time.Location, at time.Time) string {
	if name := zone.String(); name != "Local" && name != "" {
		return name
	}
	return at.In(zone).Format("MST")
}
