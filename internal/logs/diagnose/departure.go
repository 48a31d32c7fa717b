package diagnose

import (
	"slices"
	"time"

	"nightjar/internal/logs"
)

// findDepartures has a line for each source that said it would stop, or that fell silent, as the incident began.
func (in *incident) findDepartures() (found []Suspect) {
	start := in.start()
	if start == nil || start.Time.IsZero() {
		return nil
	}
	for i := range in.a.Services {
		service := &in.a.Services[i]
		if ownerOf(service.Name) == ownerOf(start.Source) {
			continue
		}
		accusers := in.blame[ownerOf(service.Name)]
		s, departed := in.stopOf(i, start)
		if !departed {
			s, departed = in.comebackOf(i, start)
		}
		if !departed && len(accusers) > 0 {
			s, departed = in.lastLineOf(service, start)
		}
		if departed && len(accusers) > 0 {
			s.weigh(Named, accusers...)
		}
		if departed {
			found = append(found, s)
		}
	}
	slices.SortStableFunc(found, byScore)
	return found
}

// turnsOf returns a service's turns of one kind within a time, earliest first.
func (in *incident) turnsOf(service int, kind Turn, from, to time.Time) (found []Suspect) {
	for _, turn := range in.turns {
		if turn.Service != service || kindOfTurn(turn.Cues) != kind {
			continue
		}
		for i, opening := range turn.Openings {
			if !opening.Time.Before(from) && !opening.Time.After(to) && in.isNews(turn, i) {
				found = append(found, turnSuspect(in.a, turn, opening))
			}
		}
	}
	slices.SortStableFunc(found, func(x, y Suspect) int { return byTime(x.Sighting, y.Sighting) })
	return found
}

// stopOf finds where a service began its last stop before the start. One that is at once followed by a start is a restart.
func (in *incident) stopOf(service int, start *trouble) (s Suspect, found bool) {
	stops := in.turnsOf(service, Stopped, start.Time.Add(-reach(in.a)), start.Time.Add(oneBreath))
	if len(stops) == 0 {
		return s, false
	}
	last := stops[len(stops)-1].Time
	if len(in.turnsOf(service, Restarted, last, start.Time.Add(oneTurn))) > 0 {
		return s, false
	}
	s = stops[slices.IndexFunc(stops, func(stop Suspect) bool { return last.Sub(stop.Time) < oneTurn })]
	s.weigh(StoppedBefore)
	s.weighCloseness(start)
	return s, true
}

// comebackOf finds the start of a service after a silence that began with the incident.
func (in *incident) comebackOf(service int, start *trouble) (s Suspect, found bool) {
	step := in.a.Timeline.Step()
	silence, wasSilent := longestSilence(in.a, &in.a.Services[service])
	if !wasSilent || silence.Until.IsZero() || silence.Time.Sub(start.Time).Abs() > closely+step {
		return s, false
	}
	starts := in.turnsOf(service, Restarted, silence.Until, silence.Until.Add(step))
	if len(starts) == 0 {
		return s, false
	}
	starts[0].weigh(CameBack)
	return starts[0], true
}

// lastLineOf returns the line with which a service's log ends, if that is just before the start and is no trouble itself.
func (in *incident) lastLineOf(service *logs.Service, start *trouble) (s Suspect, found bool) {
	last := service.Last
	lead := start.Time.Sub(last.Time)
	endedFirst := lead >= -oneBreath && lead <= reach(in.a) && in.a.Last.Sub(last.Time) > oneTurn
	wasBusy := service.Levels.Total() >= unlikely && last.Time.Sub(service.First.Time) > oneTurn
	if !endedFirst || !wasBusy || slices.ContainsFunc(in.members, func(t *trouble) bool { return t.service == service }) {
		return s, false
	}
	s = Suspect{Example: last, Source: service.Name, Count: 1}
	s.weigh(FellSilent)
	s.weighCloseness(start)
	return s, true
}
