package diagnose

import (
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/note"
)

// Skew is a file whose times name no zone, and which would fit the others if it were moved by whole hours.
type Skew struct {
	File string `json:"file"`
	// Hours is how far it seems to be ahead.
	Hours int `json:"hours"`
}

// maxHoursOff is the most by which two zones differ.
const maxHoursOff = 14

// findSkews compares each file whose zone was assumed with the files that state theirs.
func findSkews(a *logs.Analysis, opts logs.Options) (found []Skew) {
	var stated period
	for _, f := range a.Files {
		if !f.First.IsZero() && !f.HasNote(note.AssumedZone) {
			stated = stated.with(period{f.First, f.Last})
		}
	}
	if stated.first.IsZero() {
		return nil
	}
	for _, f := range a.Files {
		if f.First.IsZero() || !f.HasNote(note.AssumedZone) || opts.HasZoneFor(f.Name) {
			continue
		}
		if hours := hoursOff(period{f.First, f.Last}, stated); hours != 0 {
			found = append(found, Skew{f.Name, hours})
		}
	}
	return found
}

type period struct{ first, last time.Time }

func (p period) with(other period) period {
	if p.first.IsZero() || other.first.Before(p.first) {
		p.first = other.first
	}
	if other.last.After(p.last) {
		p.last = other.last
	}
	return p
}

// hoursOff returns by how many hours a period is ahead of another, or 0 if it fits as it is, or not at all.
// Logs that were gathered together end together, or else one lies within the other.
func hoursOff(p, others period) int {
	const slack = 5 * time.Minute
	if isWithin := !p.first.Before(others.first.Add(-slack)) && !p.last.After(others.last.Add(slack)); isWithin {
		return 0
	}
	lead := p.last.Sub(others.last)
	shift := lead.Round(time.Hour)
	isApart := p.first.After(others.last.Add(slack)) || p.last.Before(others.first.Add(-slack))
	endTogether := (lead - shift).Abs() <= slack
	beginTogether := (p.first.Sub(others.first) - shift).Abs() <= slack
	wouldMeet := !p.first.Add(-shift).After(others.last.Add(slack)) && !p.last.Add(-shift).Before(others.first.Add(-slack))
	if fits := endTogether && (beginTogether || lead > 0) || isApart && wouldMeet; fits && shift.Abs() <= maxHoursOff*time.Hour {
		return int(shift.Hours())
	}
	return 0
}
