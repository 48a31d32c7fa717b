package diagnose

import (
	"cmp"
	"math"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

const (
	// several is the least count that can show a rate.
	several = 5
	// lastEvents is how many may follow the event that ends a log.
	lastEvents = 5
	// startUpTime is how long a service may take to settle.
	startUpTime = 3 * time.Minute
	// prominentShare is that of a service's events from which steady trouble is no longer everyday.
	prominentShare = 0.05
)

// trouble is a strand that sounds like a failure, and how it ran.
type trouble struct {
	Suspect
	strand  *logs.Strand
	service *logs.Service
	onset   moment
	// severity is its score by its own events alone.
	severity int
}

func isTrouble(s *logs.Strand) bool {
	isQuiet := s.Level != logs.Unknown && s.Level < logs.Info
	return s.Level >= logs.Warn || s.Cues.Has(cue.Trouble) && !isQuiet || s.Openings[0].HasTrace()
}

func newTrouble(a *logs.Analysis, s *logs.Strand) *trouble {
	t := &trouble{strand: s, service: &a.Services[s.Service]}
	rise := findRise(a, s)
	opening := rise.opening(a, s)
	t.Suspect = suspectOf(a, s, opening)
	t.Count, t.Earlier = s.Count-rise.earlier, rise.earlier
	t.onset = momentOf(opening)
	t.weighKind()
	t.weighCourse(a, rise)
	t.severity = t.Score
	return t
}

// suspectOf cites the root cause of an event's stack trace, or else the event.
func suspectOf(a *logs.Analysis, s *logs.Strand, opening logs.Opening) Suspect {
	quoted := opening.Quote()
	suspect := Suspect{
		Example: quoted.Example, Detail: quoted.Detail,
		Source: a.Services[s.Service].Name, Pattern: s.Pattern, Level: s.Level, Count: 1, Until: s.Last.Time,
	}
	if cause := quoted.Cause; cause != nil {
		suspect.Detail = nil
		if cause.Number >= quoted.Line+quoted.Lines {
			suspect.Under = &quoted.Example
			suspect.Line, suspect.Lines, suspect.Text, suspect.Message = cause.Number, cause.Lines, cause.Text, cause.Text
		}
	}
	return suspect
}

func (t *trouble) weighKind() {
	cues, hasTrace := t.strand.Cues, t.strand.Openings[0].HasTrace()
	switch {
	case t.Level >= logs.Fatal:
		t.weigh(FatalLevel)
	case t.Level == logs.Error:
		t.weigh(ErrorLevel)
	case t.Level == logs.Warn:
		t.weigh(WarningLevel)
		t.weighIf(cues.Has(cue.Trouble), FailureWords)
	case t.Level == logs.Unknown:
		t.weighIf(cues.Has(cue.Label) || hasTrace, Announced)
		t.weigh(FailureWords)
	default:
		t.weigh(FailureWords)
		t.weighIf(!hasTrace && !cues.Has(cue.Grave), OnlyInfo)
	}
	t.weighIf(hasTrace, HasTrace)
	t.weighIf(cues.Has(cue.Grave), GraveWords)
}

func degreeIf(holds bool, degree float64) float64 {
	if holds {
		return degree
	}
	return 0
}

func (t *trouble) weighCourse(a *logs.Analysis, rise rise) {
	events := t.service.Levels.Total()
	share := float64(t.strand.Count) / float64(events)
	isLastWords := t.strand.After <= lastEvents && t.isError()
	isSteady := t.strand.Count >= several && !rise.isSurge
	isDrift := rise.wasKnown && t.isSparse(a.Events) // It grew, but is still seldom.
	isBrief := !t.Time.IsZero() && t.Until.Sub(t.Time) < min(time.Minute, a.Last.Sub(a.First)/10)
	switch {
	case t.isStartUp() && !isLastWords:
		t.weigh(StartUp)
		return
	case rise.isSurge && !isDrift:
		t.weigh(Surge)
	case isSteady && isBrief:
		t.weighIf(t.Count >= unlikely, Surge)
	case isSteady && (share < prominentShare || t.onlyWarns()), t.isSparse(a.Events):
		t.weigh(Everyday)
		return
	case isSteady:
		t.weigh(Persistent)
	}
	t.weighBy(math.Log10(float64(t.Count))/3, Many)
	isOngoing := t.Count >= several && t.lastsToTheEnd(a)
	t.weighIf(isOngoing, Ongoing)
	t.weighBy(degreeIf(t.Count >= several, share/(4*prominentShare)), Prominent)
	// What a service outlived many times did not end it, and a plain error may be among its last lines by chance.
	if isLastWords && t.strand.Count < several {
		const byChance = 0.4
		isFinal := t.strand.After == 0 || t.Has(HasTrace) || t.isGrave()
		t.weighBy(max(degreeIf(isFinal, 1), byChance), EndsLog)
	}
}

// isSparse reports whether it comes now and then, and is a small part of some events.
// A database logs little else, so its share of its own log says nothing.
func (t *trouble) isSparse(events int) bool {
	const shortestPause = 20 * time.Second
	if t.Count < 2 || t.isGrave() {
		return false
	}
	return t.Until.Sub(t.Time) >= time.Duration(t.Count-1)*shortestPause && float64(t.Count) < prominentShare*float64(events)
}

// onlyWarns reports whether it is a warning that speaks of no failure.
func (t *trouble) onlyWarns() bool {
	return t.Level == logs.Warn && !t.strand.Cues.Has(cue.Trouble) && !t.Has(HasTrace)
}

func (t *trouble) isGrave() bool { return t.Has(GraveWords) || t.Level >= logs.Fatal }

// isError also holds for a line with no level that announces a failure.
func (t *trouble) isError() bool {
	return t.Level >= logs.Error || t.Has(Announced) || t.Has(GraveWords)
}

// isStartUp reports whether it came only as its service's log began, and the service went on without it.
func (t *trouble) isStartUp() bool {
	s, began := t.strand, t.service.First.Time
	if s.After <= lastEvents || t.isGrave() {
		return false
	}
	const manyForAStart = 50
	if began.IsZero() || s.Last.Time.IsZero() {
		return s.Count < manyForAStart && s.After > 4*(t.service.Levels.Total()-s.After)
	}
	lasted, wentOn := s.Last.Time.Sub(began), t.service.Last.Time.Sub(s.Last.Time)
	isBriefLog := t.service.Levels.Total() < 4*several
	return s.Count < manyForAStart && lasted <= startUpTime && !isBriefLog && (wentOn > 2*lasted || s.Count < several)
}

// lastsToTheEnd reports whether the log ends before a pause that would be unusual for it.
func (t *trouble) lastsToTheEnd(a *logs.Analysis) bool {
	if t.Until.IsZero() {
		return t.strand.After <= 4*t.service.Levels.Total()/t.strand.Count
	}
	pause := t.Until.Sub(t.Time) / time.Duration(t.Count)
	return a.Last.Sub(t.Until) <= max(4*pause, min(2*a.Timeline.Step(), 2*time.Minute), 15*time.Second)
}

// isExcused reports whether it is the kind of trouble that a healthy service has.
func (t *trouble) isExcused() bool { return t.Has(StartUp) || t.Has(Everyday) }

func momentOf(o logs.Opening) moment { return moment{o.Time, o.Preceding} }

func bySeverity(x, y *trouble) int { return cmp.Or(y.severity-x.severity, x.onset.compare(y.onset)) }

func byOnset(x, y *trouble) int { return x.onset.compare(y.onset) }
