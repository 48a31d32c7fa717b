package diagnose

import (
	"slices"
	"strings"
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
	turns   []*logs.Strand
	blame   blame
	verdict Verdict
	// members are the troubles that began together with the most severe, earliest first. A healthy log has none.
	members []*trouble
	// departures are the sources that stopped or fell silent as it began.
	departures []Suspect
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
	in.verdict = in.judge(jobs)
	in.gather()
	in.departures = in.findDepartures()
	in.weighOrder()
	in.weighBlame()
	return in
}

// reach is how long a cause may come before its effect.
func reach(a *logs.Analysis) time.Duration {
	return min(max(10*time.Minute, 3*a.Timeline.Step()), 30*time.Minute)
}

// gather finds the members.
func (in *incident) gather() {
	if in.verdict == NoFailure || len(in.troubles) == 0 {
		return
	}
	worst := in.troubles[0]
	for _, t := range in.troubles {
		if t == worst || in.belongs(t, worst) {
			in.members = append(in.members, t)
		}
	}
	slices.SortStableFunc(in.members, byOnset)
}

// belongs reports whether a trouble is part of what the worst is part of. The slighter it is, the closer it must be.
func (in *incident) belongs(t, worst *trouble) bool {
	if t.isExcused() || t.Has(Shared) {
		return false
	}
	if worst.onset.compare(t.onset) <= 0 {
		beganDuring := !t.Time.After(worst.Until.Add(reach(in.a)))
		return beganDuring && (t.severity >= doubtful || t.isGrave())
	}
	if t.severity >= convincing || t.isGrave() {
		ranIntoIt := t.Has(Surge) && t.Until.After(worst.Time)
		return ranIntoIt || t.onset.shortlyBefore(worst.onset, reach(in.a))
	}
	isMoreThanStray := t.severity >= doubtful || t.Has(Surge) || t.isError() && t.Count > 1
	return isMoreThanStray && t.onset.shortlyBefore(worst.onset, 2*closely)
}

const (
	// oneBreath is the time within which the order of two sources' lines says nothing.
	oneBreath = 3 * time.Second
	// closely is how soon one thing follows another that it seems to come of.
	closely = time.Minute
)

// weighOrder favours what failed first. A trouble that was there all along has no start to compare.
func (in *incident) weighOrder() {
	var begun []*trouble
	for _, t := range in.members {
		if slices.ContainsFunc(in.members, t.isOvershadowedBy) {
			t.weigh(Overshadowed)
		} else if !t.Has(Persistent) && !t.Has(OnlyStatus) {
			begun = append(begun, t)
		}
	}
	if len(begun) == 0 {
		return
	}
	first := &begun[0].Suspect
	if departure := in.firstDeparture(); departure != nil {
		first = departure
	}
	hasFollowers := len(in.members) > 1 || first != &begun[0].Suspect
	first.weighIf(hasFollowers, FirstToFail)
	for _, t := range begun {
		if t.Source != first.Source && t.Time.Sub(first.Time) > oneBreath {
			t.weigh(FollowsOther, first.Source)
		}
	}
}

// firstDeparture returns the stop or the silence of another source that the first failure closely follows, if there is one.
func (in *incident) firstDeparture() *Suspect {
	for i, s := range in.departures {
		if s.Has(CloseBefore) || s.Has(CameBack) {
			return &in.departures[i]
		}
	}
	return nil
}

// isOvershadowedBy reports whether an error began with it that says more. A retry is logged as a warning before
// the error that ends it. An access log dates a request by its start, and so seems to be ahead of what failed it.
func (t *trouble) isOvershadowedBy(other *trouble) bool {
	if t.Time.IsZero() || other.Level < logs.Error || other.Has(OnlyStatus) {
		return false
	}
	apart := t.Time.Sub(other.Time).Abs()
	isRetry := t.Source == other.Source && t.Level == logs.Warn && !t.isGrave()
	return t.Has(OnlyStatus) && apart <= closely || isRetry && apart <= oneBreath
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
		if t.Score >= worthListing || slices.Contains(in.members, t) {
			all = append(all, t.Suspect)
		}
	}
	all = append(all, in.departures...)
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

// fewestSuspects is how many are listed, if there are so many, however low they score.
const fewestSuspects = 3

// varied picks the best suspects, and lowers each that repeats a better one's source or message.
func (in *incident) varied(all []Suspect, most int) []Suspect {
	slices.SortStableFunc(all, byScore)
	all = withoutCopies(all, most)
	ofSource, ofKind := map[string]int{}, map[int]int{}
	for i := range all {
		s := &all[i]
		const repeatsInFull, anyStatus = 2, -1
		s.weighBy(degreeIf(len(in.a.Services) > 1, float64(ofSource[s.Source])/repeatsInFull), SameSource)
		kind := s.Pattern
		if s.Has(OnlyStatus) {
			kind = anyStatus
		}
		s.weighBy(degreeIf(kind != 0, float64(ofKind[kind])/repeatsInFull), Repeated)
		if !s.Has(OnlyStatus) {
			ofSource[s.Source]++
		}
		if s.Under == nil {
			ofKind[kind]++
		}
	}
	slices.SortStableFunc(all, byScore)
	for len(all) > most || len(all) > fewestSuspects && all[len(all)-1].Score < worthListing {
		all = all[:len(all)-1]
	}
	return all
}

// withoutCopies drops the copy of a likelier line that a program wrote to its standard error too, with no header or a shorter one.
func withoutCopies(ranked []Suspect, listed int) (kept []Suspect) {
	for _, s := range ranked {
		isOriginal := func(o Suspect) bool {
			return o.File == s.File && max(o.Line-s.Line, s.Line-o.Line) == 1 && (strings.HasSuffix(o.Message, s.Message) || strings.HasSuffix(s.Message, o.Message))
		}
		if !slices.ContainsFunc(kept[:min(len(kept), listed)], isOriginal) {
			kept = append(kept, s)
		}
	}
	return kept
}
