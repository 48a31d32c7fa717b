package diagnose

import (
	"cmp"
	"slices"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

// maxLeadUp bounds the calm lines that are suspected.
const maxLeadUp = 3

// leadUp returns the changes and new messages shortly before the incident: the weightiest, and then the gravest.
func (in *incident) leadUp() []Suspect {
	start := in.start()
	if start == nil {
		return nil
	}
	found := in.changesBefore(start)
	// A full disk or a departure needs no earlier oddity to explain it.
	if isExplained := start.Has(GraveWords) || in.firstDeparture() != nil; !isExplained {
		for _, s := range in.noveltiesBefore(start) {
			if !slices.ContainsFunc(found, s.isAt) {
				found = append(found, s)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y Suspect) int {
		return cmp.Or(byScore(x, y), logs.Gravity(y.Level)-logs.Gravity(x.Level), byTime(y.Sighting, x.Sighting))
	})
	return found[:min(len(found), maxLeadUp)]
}

// start returns the first member that was seen to begin, if any was. An access log's is taken only if it has no other.
func (in *incident) start() *trouble {
	var first *trouble
	for _, t := range in.members {
		if t.Has(Persistent) {
			continue
		}
		if first == nil || first.Has(OnlyStatus) && first.isOvershadowedBy(t) {
			first = t
		}
	}
	return first
}

// changesBefore has the last opening of each change or restart before the start.
func (in *incident) changesBefore(start *trouble) (found []Suspect) {
	anchor := start.onset
	if !anchor.time.IsZero() {
		anchor.time = anchor.time.Add(oneBreath)
	}
	for _, turn := range in.turns {
		if kind := kindOfTurn(turn.Cues); kind != Changed && kind != Restarted {
			continue
		}
		for i, opening := range slices.Backward(turn.Openings) {
			if momentOf(opening).shortlyBefore(anchor, reach(in.a)) && in.isNews(turn, i) {
				s := turnSuspect(in.a, turn, opening)
				s.weigh(ChangeBefore)
				s.weighIf(i == 0, NewBefore)
				s.weighCloseness(start)
				found = append(found, s)
				break
			}
		}
	}
	return found
}

func turnSuspect(a *logs.Analysis, turn *logs.Strand, opening logs.Opening) Suspect {
	s := suspectOf(a, turn, opening)
	s.Until = s.Time
	return s
}

// weighCloseness counts half for a line that came closely before the start.
func (s *Suspect) weighCloseness(start *trouble) {
	if !s.Time.IsZero() {
		s.weighBy(closely.Seconds()/(closely+start.Time.Sub(s.Time).Abs()).Seconds(), CloseBefore)
	}
}

// isNews reports whether a turn's nth opening is neither routine nor part of its service's first start.
func (in *incident) isNews(turn *logs.Strand, n int) bool {
	const routineCount = 10
	if turn.Count > routineCount {
		return false
	}
	began, opening := in.a.Services[turn.Service].First, turn.Openings[n].Sighting
	if isFirstStart := n == 0 && turn.Cues.Has(cue.Start) && !began.Time.IsZero() && opening.Time.Sub(began.Time) <= startUpTime; isFirstStart {
		return false
	}
	endsLog := turn.Cues.Has(cue.Stop) && turn.After <= lastEvents && turn.Last.Time.Add(oneTurn).After(in.a.Services[turn.Service].Last.Time)
	return endsLog || !in.isAtStartUp(began, opening)
}

// isAtStartUp reports whether an event is among the first of a source that began at another.
func (in *incident) isAtStartUp(first, event logs.Sighting) bool {
	const firstLines = 20
	if first.Time.IsZero() || event.Time.IsZero() {
		return event.File == first.File && event.Line < first.Line+firstLines
	}
	return event.Time.Sub(first.Time) <= min(startUpTime, in.a.Last.Sub(first.Time)/10)
}

// noveltiesBefore has the first line of each pattern that was new just before the start. In a short log all is new, so it reaches less far.
func (in *incident) noveltiesBefore(start *trouble) (found []Suspect) {
	firsts := map[string]logs.Sighting{}
	for _, f := range in.a.Files {
		firsts[f.Name] = logs.Sighting{File: f.Name, Line: 1, Time: f.First}
	}
	isKnown := map[int]bool{}
	for _, t := range in.troubles {
		isKnown[t.Pattern] = isKnown[t.Pattern] || t.Has(Everyday) || slices.Contains(in.members, t)
	}
	within := max(oneTurn, in.a.Last.Sub(in.a.First)/10)
	for _, p := range newPatterns(in.a, start.onset) {
		isLastWarning := p.Level >= logs.Warn && startOf(p).shortlyBefore(start.onset, oneTurn)
		isStartUp := in.isAtStartUp(firsts[p.First.File], p.First) && !isLastWarning
		if isKnown[p.ID] || isStartUp || !startOf(p).shortlyBefore(start.onset, within) {
			continue
		}
		s := Suspect{Example: p.Examples[0], Pattern: p.ID, Level: p.Level, Count: p.Count, Until: p.Last.Time}
		s.weigh(NewBefore)
		s.weighCloseness(start)
		found = append(found, s)
	}
	return found
}

// byTime orders events with no time by their lines.
func byTime(x, y logs.Sighting) int { return moment{x.Time, x.Line}.compare(moment{y.Time, y.Line}) }
