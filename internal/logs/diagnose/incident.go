package diagnose

import (
	"slices"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

// incident is the troubles of a log's services, weighed against each other.
type incident struct {
	a *logs.Analysis
	// troubles has the most severe first.
	troubles []*trouble
	// turns are the strands that mark starts, stops, changes and recoveries.
	turns []*logs.Strand
	blame blame
	// members are the troubles that began together with the most severe, earliest first. A healthy log has none.
	members []*trouble
}

func newIncident(a *logs.Analysis, strands []logs.Strand, jobs map[string]bool) *incident {
	in := &incident{a: a}
	for i := range strands {
		switch s := &strands[i]; {
		case jobs[s.Openings[0].File]:
		case isTrouble(s):
			in.troubles = append(in.troubles, newTrouble(a, s))
		case s.Cues.Has(cue.Turn):
			in.turns = append(in.turns, s)
		}
	}
	weighShared(in.troubles)
	weighBrief(a, in.troubles)
	slices.SortStableFunc(in.troubles, bySeverity)
	in.blame = findBlame(a, in.troubles)
	weighStatuses(a, in.troubles)
	in.gather()
	in.weighOrder()
	in.weighBlame()
	return in
}

// verdict goes by the most severe trouble. Errors can be called everyday only where there is enough else to compare them with.
func (in *incident) verdict() Verdict {
	const enoughEvents = 50 // for each error
	verdict := NoFailure
	for _, t := range in.troubles {
		if t.severity >= convincing {
			return Failure
		}
		isProminent := t.isAsGraveAs(logs.Error) && in.a.Events < enoughEvents*t.Count
		isUnexplained := !t.isExcused() && !t.Has(Shared) && (isProminent || t.Has(GraveWords) || t.Level >= logs.Fatal)
		if t.severity >= doubtful || isUnexplained {
			verdict = Unclear
		}
	}
	return verdict
}

// reach is how long a cause may come before its effect.
func reach(a *logs.Analysis) time.Duration {
	return min(max(10*time.Minute, 3*a.Timeline.Step()), 30*time.Minute)
}

// gather finds the members: the serious troubles that began shortly before the most severe, or while it lasted.
func (in *incident) gather() {
	if in.verdict() == NoFailure {
		return
	}
	worst := in.troubles[0]
	for _, t := range in.troubles {
		ranIntoIt := t.Has(Surge) && t.onset.compare(worst.onset) < 0 && t.Until.After(worst.Time)
		isBefore := ranIntoIt || t.onset.shortlyBefore(worst.onset, reach(in.a))
		isDuring := worst.onset.compare(t.onset) <= 0 && !t.Time.After(worst.Until.Add(reach(in.a)))
		if t == worst || t.isSerious() && (isBefore || isDuring) {
			in.members = append(in.members, t)
		}
	}
	slices.SortStableFunc(in.members, byOnset)
}

// isSerious reports whether it is more than a stray.
func (t *trouble) isSerious() bool {
	if t.isExcused() || t.Has(Shared) {
		return false
	}
	isRepeatedError := t.Level >= logs.Error && t.Count > 1 && t.Until.Sub(t.Time) < time.Duration(t.Count)*time.Minute
	return t.severity >= doubtful || t.Has(Surge) || t.Has(GraveWords) || t.Level >= logs.Fatal || isRepeatedError
}

// oneBreath is the time within which the order of two lines says nothing.
const oneBreath = 3 * time.Second

// weighOrder favours what failed first. A trouble that was there all along has no start to compare.
func (in *incident) weighOrder() {
	var begun []*trouble
	for _, t := range in.members {
		if slices.ContainsFunc(in.members, t.isOvershadowedBy) {
			t.weigh(Overshadowed)
		} else if !t.Has(Persistent) {
			begun = append(begun, t)
		}
	}
	if len(begun) < 2 {
		return
	}
	first := begun[0]
	first.weigh(FirstToFail)
	for _, t := range begun {
		if t.Source != first.Source && t.Time.Sub(first.Time) > oneBreath {
			t.weigh(FollowsOther, first.Source)
		}
	}
}

// isOvershadowedBy reports whether an error began with it that says more. A retry is logged as a warning before
// the error that ends it. An access log dates a request by its start, and so seems to be ahead of what failed it.
func (t *trouble) isOvershadowedBy(other *trouble) bool {
	beganTogether := !t.Time.IsZero() && t.Time.Sub(other.Time).Abs() <= oneBreath
	if !beganTogether || other.Level < logs.Error || other.Has(OnlyStatus) {
		return false
	}
	return t.Has(OnlyStatus) || t.Source == other.Source && t.Level == logs.Warn && !t.Has(GraveWords)
}

func (in *incident) weighBlame() {
	for _, t := range in.troubles {
		isTimely := slices.Contains(in.members, t) || t.severity >= doubtful
		if accusers := in.blame[ownerOf(t.Source)]; len(accusers) > 0 && isTimely {
			t.weigh(Named, accusers...)
		}
	}
}

// suspects has the likeliest first, and then what led up to the incident however quiet it was.
func (in *incident) suspects() []Suspect {
	if len(in.members) == 0 {
		return nil
	}
	var all []Suspect
	for _, t := range in.troubles {
		if t.Score >= worthListing || t == in.troubles[0] {
			all = append(all, t.Suspect)
		}
	}
	all = append(all, in.departures()...)
	leadUp := in.leadUp()
	all = in.varied(all, maxSuspects-len(leadUp))
	for _, s := range leadUp {
		if !slices.ContainsFunc(all, s.isAt) {
			all = append(all, s)
		}
	}
	for i := range all {
		in.addValues(&all[i])
	}
	return all
}

func (s *Suspect) isAt(other Suspect) bool { return s.File == other.File && s.Line == other.Line }

// varied picks the best suspects, and lowers each that repeats a better one's source or message.
func (in *incident) varied(all []Suspect, most int) (picked []Suspect) {
	slices.SortStableFunc(all, byScore)
	ofSource, ofPattern := map[string]int{}, map[int]int{}
	for i := range all {
		s := &all[i]
		const repeatsInFull = 2
		s.weighBy(degreeIf(len(in.a.Services) > 1, float64(ofSource[s.Source])/repeatsInFull), SameSource)
		s.weighBy(float64(ofPattern[s.Pattern])/repeatsInFull, Repeated)
		ofSource[s.Source]++
		if s.Pattern != 0 && s.Under == nil {
			ofPattern[s.Pattern]++
		}
	}
	slices.SortStableFunc(all, byScore)
	return all[:min(len(all), most)]
}

// departures has the last line of each source that said it would stop, or that others miss, as the incident began.
func (in *incident) departures() (found []Suspect) {
	start := in.members[0].onset
	for i := range in.a.Services {
		service := &in.a.Services[i]
		last := service.Last
		endedFirst := !last.Time.IsZero() && last.Time.Before(in.troubles[0].Until) && start.time.Sub(last.Time).Abs() <= reach(in.a)
		if !endedFirst || slices.ContainsFunc(in.members, func(t *trouble) bool { return t.service == service }) {
			continue
		}
		s := Suspect{Example: last, Source: service.Name, Count: 1}
		accusers := in.blame[ownerOf(service.Name)]
		isBeforeStart := !last.Time.After(start.time.Add(in.a.Timeline.Step()))
		switch {
		case isBeforeStart && cue.Of([]byte(last.Message)).Has(cue.Stop):
			s.weigh(StoppedBefore)
		case isBeforeStart && len(accusers) > 0:
			s.weigh(FellSilent)
		default:
			continue
		}
		if len(accusers) > 0 {
			s.weigh(Named, accusers...)
		}
		found = append(found, s)
	}
	return found
}
