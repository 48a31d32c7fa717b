package diagnose

import (
	"cmp"
	"slices"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

// maxLeadUp bounds the calm lines that are suspected.
const maxLeadUp = 3

// leadUp returns the stops, changes and new messages shortly before the incident: the weightiest, and then the nearest.
func (in *incident) leadUp() []Suspect {
	start := in.start()
	if start == nil {
		return nil
	}
	found := in.turnsBefore(start)
	// A full disk or a crash needs no earlier oddity to explain it.
	if explainsItself := start.Has(GraveWords); !explainsItself {
		for _, s := range in.noveltiesBefore(start.onset) {
			if !slices.ContainsFunc(found, s.isAt) {
				found = append(found, s)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y Suspect) int { return byTime(y.Sighting, x.Sighting) })
	slices.SortStableFunc(found, func(x, y Suspect) int { return cmp.Or(byScore(x, y), logs.Gravity(y.Level)-logs.Gravity(x.Level)) })
	return found[:min(len(found), maxLeadUp)]
}

// start returns the first member that was seen to begin, if any was.
func (in *incident) start() *trouble {
	if i := slices.IndexFunc(in.members, func(t *trouble) bool { return !t.Has(Persistent) }); i >= 0 {
		return in.members[i]
	}
	return nil
}

func (in *incident) turnsBefore(start *trouble) (found []Suspect) {
	for _, turn := range in.turns {
		for i, opening := range slices.Backward(turn.Openings) {
			if !momentOf(opening).shortlyBefore(start.onset, reach(in.a)) || !in.isNews(turn, i) {
				continue
			}
			s := suspectOf(in.a, turn, opening)
			s.Until = s.Time
			switch kind := kindOfTurn(turn.Cues); {
			case kind == Stopped && s.Source != start.Source:
				s.weigh(StoppedBefore)
			case kind == Changed, kind == Restarted:
				s.weigh(ChangeBefore)
				s.weighIf(i == 0, NewBefore)
			default:
				continue
			}
			s.weighBy(degreeIf(!s.Time.IsZero(), time.Minute.Seconds()/(time.Minute+start.Time.Sub(s.Time)).Seconds()), CloseBefore)
			if accusers := in.blame[ownerOf(s.Source)]; len(accusers) > 0 {
				s.weigh(Named, accusers...)
			}
			found = append(found, s)
			break
		}
	}
	return found
}

// isNews reports whether a turn's nth opening is neither routine nor part of its service's first start.
func (in *incident) isNews(turn *logs.Strand, n int) bool {
	const routineCount = 10
	if turn.Count > routineCount {
		return false
	}
	return n > 0 || turn.Cues.Has(cue.Stop) || !in.isAtStartUp(in.a.Services[turn.Service].First, turn.Openings[0].Sighting)
}

// isAtStartUp reports whether an event is among the first of a source that began at another.
func (in *incident) isAtStartUp(first, event logs.Sighting) bool {
	const firstLines = 20
	if first.Time.IsZero() || event.Time.IsZero() {
		return event.File == first.File && event.Line < first.Line+firstLines
	}
	return event.Time.Sub(first.Time) <= min(startUpTime, in.a.Last.Sub(first.Time)/10)
}

func (in *incident) noveltiesBefore(start moment) (found []Suspect) {
	firsts := map[string]logs.Sighting{}
	for _, f := range in.a.Files {
		firsts[f.Name] = logs.Sighting{File: f.Name, Line: 1, Time: f.First}
	}
	for _, p := range newPatterns(in.a, start) {
		isMember := func(t *trouble) bool { return t.Pattern == p.ID }
		isStartUp := p.Level < logs.Warn && in.isAtStartUp(firsts[p.First.File], p.First)
		if isStartUp || slices.ContainsFunc(in.members, isMember) {
			continue
		}
		s := Suspect{Example: p.Examples[0], Pattern: p.ID, Level: p.Level, Count: p.Count, Until: p.Last.Time}
		s.weigh(NewBefore)
		found = append(found, s)
	}
	return found
}

// byTime orders events with no time by their lines.
func byTime(x, y logs.Sighting) int { return moment{x.Time, x.Line}.compare(moment{y.Time, y.Line}) }
