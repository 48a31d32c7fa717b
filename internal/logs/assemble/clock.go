package assemble

import (
	"time"

	"nightjar/internal/logs/note"
	"nightjar/internal/logs/stamp"
	"nightjar/internal/logs/unpack"
)

const day = int64(24 * time.Hour)

// Dating is what a file's times leave open, and only all of them together can settle.
type Dating struct {
	// Start is the date assumed for the first time that lacks a year or a date.
	Start time.Time `json:"assumed_start,omitzero"`
	// DateOrder is 1 if all-digit dates proved to start with the day, and 2 if with the month.
	DateOrder stamp.Order `json:"date_order,omitempty"`
}

// clock turns the stamps of one file, in order, into instants.
type clock struct {
	zone    *time.Location
	written time.Time // nothing in the file is later than this
	// start is the date of the first stamp that lacks a year or a date, and date that of the last.
	// Both are on the writer's clock, held as UTC.
	start, date time.Time
	previous    stamp.Stamp
	latest      int64 // the latest of the stamps that were completed
	// stated is a whole time that the file gives, which may show the start. If it does, isStated is set.
	stated   stamp.Stamp
	isStated bool

	offset, offsetFrom, offsetTo int64 // the zone's offset, and the wall times for which it holds

	first, last                        int64
	kinds                              [stamp.Whole + 1]int
	timed, zoneless, ambiguous, future int
	vague                              int
	order                              stamp.Order // an order other than the usual, if a date needed one
}

func (c *clock) resolve(t stamp.Stamp) int64 {
	nanos := t.Nanos
	if t.Kind != stamp.Whole {
		nanos = c.complete(t)
	}
	if t.VagueZone {
		c.vague++
	}
	if !t.Zoned {
		c.zoneless++
		nanos -= c.offsetAt(nanos)
	}
	if t.Ambiguous {
		c.ambiguous++
		if t.Kind == stamp.Whole && nanos > c.written.UnixNano()+day {
			c.future++
		}
	}
	if c.timed == 0 {
		c.first, c.last = nanos, nanos
	}
	c.timed++
	c.kinds[t.Kind]++
	c.first, c.last = min(c.first, nanos), max(c.last, nanos)
	c.order = max(c.order, t.Order)
	return nanos
}

// offsetAt relies on clocks changing only at a quarter of an hour.
func (c *clock) offsetAt(wall int64) int64 {
	const quarter = int64(15 * time.Minute)
	if wall < c.offsetFrom || wall >= c.offsetTo {
		c.offsetFrom = wall - wall%quarter
		c.offsetTo = c.offsetFrom + quarter
		w := time.Unix(0, c.offsetFrom).UTC()
		c.offset = c.offsetFrom - time.Date(w.Year(), w.Month(), w.Day(), w.Hour(), w.Minute(), 0, 0, c.zone).UnixNano()
	}
	return c.offset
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
	step := time.Duration(t.Nanos - c.previous.Nanos)
	bothLackDates := t.Kind == stamp.NoDate && c.previous.Kind == stamp.NoDate
	switch {
	case c.date.IsZero():
		if date, found := c.statedDate(t); found {
			c.start, c.isStated = date, true
		} else if c.start.IsZero() {
			c.start = latestDate(t, c.horizon(t.Kind).Add(-timeOfDay))
		}
		c.date = c.start
	case t.Kind == stamp.NoYear && t.Nanos/day != c.previous.Nanos/day:
		c.date = latestDate(t, c.date.AddDate(0, 6, 0))
	case bothLackDates && step < -12*time.Hour: // past midnight
		c.date = c.date.AddDate(0, 0, 1)
	case bothLackDates && step > 23*time.Hour: // a straggler from before it
		c.date = c.date.AddDate(0, 0, -1)
	}
	nanos := c.date.UnixNano() + int64(timeOfDay)
	c.previous, c.latest = t, max(c.latest, nanos)
	return nanos
}

// statedDate completes t from the time that the file states, if the two are close enough to belong together.
func (c *clock) statedDate(t stamp.Stamp) (_ time.Time, found bool) {
	if c.stated.Kind != stamp.Whole {
		return time.Time{}, false
	}
	stated, timeOfDay := time.Unix(0, c.stated.Nanos).UTC(), time.Duration(t.Nanos%day)
	reach := time.Hour
	if t.Kind == stamp.NoYear {
		reach = 48 * time.Hour
	} else if isDateAlone := c.stated.Nanos%day == 0; isDateAlone {
		return stated, true
	}
	date := latestDate(t, stated.Add(reach-timeOfDay))
	return date, date.Add(timeOfDay).Sub(stated) > -reach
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

// settle returns the dating that the whole file shows, and whether that proves the one it was read with wrong.
func (c *clock) settle(assumed Dating) (_ Dating, wrong bool) {
	order := c.order
	if allInFuture := c.timed > 0 && c.future == c.timed; order == stamp.Usual && allInFuture {
		order = stamp.DayFirst
	}
	if assumed.DateOrder == stamp.Usual && order != stamp.Usual {
		return Dating{DateOrder: order}, true
	}
	years, days := 0, -1
	if c.previous.Kind == stamp.NoYear {
		years, days = -1, 0
	}
	start, latest := c.start, time.Unix(0, c.latest).UTC()
	for !start.IsZero() && !c.isStated && latest.After(c.horizon(c.previous.Kind)) {
		start, latest = start.AddDate(years, 0, days), latest.AddDate(years, 0, days)
	}
	return Dating{start, assumed.DateOrder}, !start.Equal(c.start)
}

// period returns zero times for a file that has none.
func (c *clock) period() (first, last time.Time) {
	if c.timed == 0 {
		return first, last
	}
	return time.Unix(0, c.first).In(c.zone), time.Unix(0, c.last).In(c.zone)
}

// remark notes what had to be assumed.
func (c *clock) remark(file *unpack.Account) {
	first, _ := c.period()
	if c.kinds[stamp.NoYear] > 0 && !c.isStated {
		file.Remark(note.Note{Code: note.AssumedYear, Date: c.start})
	}
	if c.kinds[stamp.NoDate] > 0 && !c.isStated {
		file.Remark(note.Note{Code: note.AssumedDate, Date: c.start})
	}
	if c.timed > 0 && c.ambiguous == c.timed {
		file.Remark(note.Note{Code: note.AssumedOrder, Date: first})
	}
	if c.vague > 0 {
		file.Remark(note.Note{Code: note.VagueZone, Detail: ZoneName(c.zone, first)})
	} else if c.zoneless > 0 {
		file.Remark(note.Note{Code: note.AssumedZone, Detail: ZoneName(c.zone, first)})
	}
}

// ZoneName names a zone, by its abbreviation at a time if it has no name.
func ZoneName(zone *time.Location, at time.Time) string {
	if name := zone.String(); name != "Local" && name != "" {
		return name
	}
	return at.In(zone).Format("MST")
}
