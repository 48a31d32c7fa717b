package diagnose

import (
	"cmp"
	"slices"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

const (
	maxLinks = 40
	// maxOfKind bounds a source's links of one kind.
	maxOfKind = 3
	// oneTurn is how long a start or a stop may take to tell.
	oneTurn = 30 * time.Second
)

// Turn is what happened to a source.
type Turn string

// The turns.
const (
	Failed    Turn = "failed"
	Changed   Turn = "changed" // a deploy, or new configuration
	Stopped   Turn = "stopped"
	Restarted Turn = "restarted"
	Recovered Turn = "recovered"
	// Calmed is at its last failure, after which it went on logging.
	Calmed Turn = "calmed"
	// WentSilent has no line.
	WentSilent Turn = "went_silent"
	// Novel is a message that was not seen before.
	Novel Turn = "new"
)

// Link is one turn in a source's story.
type Link struct {
	Turn   Turn   `json:"turn"`
	Source string `json:"source"`
	logs.Example
	// Count is of a failure's events. Until is when they ended, or a silence did.
	Count int       `json:"count,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

func kindOfTurn(cues cue.Set) Turn {
	switch {
	case cues.Has(cue.Recovery):
		return Recovered
	case cues.Has(cue.Stop):
		return Stopped
	case cues.Has(cue.Change):
		return Changed
	}
	return Restarted
}

// chain tells the sources' stories together, in order of time. What concerns the incident has room first.
func (in *incident) chain(suspects []Suspect) []Link {
	var c chain
	for _, s := range suspects {
		switch {
		case s.Has(StoppedBefore):
			c.add(Link{Turn: Stopped, Source: s.Source, Example: s.Example})
		case s.Has(ChangeBefore):
			c.add(Link{Turn: kindOfTurn(cue.Of([]byte(s.Message))), Source: s.Source, Example: s.Example})
		case s.Has(NewBefore):
			c.add(Link{Turn: Novel, Source: in.sourceOf(s), Example: s.Example})
		}
	}
	failed, hasStatus := map[string]bool{}, map[string]bool{}
	for _, t := range slices.SortedStableFunc(slices.Values(in.troubles), func(x, y *trouble) int { return byScore(x.Suspect, y.Suspect) }) {
		repeatsStatus := t.Has(OnlyStatus) && hasStatus[t.Source]
		if isTold := slices.Contains(in.members, t) || t.severity >= convincing; isTold && !repeatsStatus {
			c.add(Link{Failed, t.Source, t.Example, t.Count, t.Until})
			failed[t.Source] = true
			hasStatus[t.Source] = hasStatus[t.Source] || t.Has(OnlyStatus)
		}
	}
	for _, link := range in.laterTurns() {
		c.add(link)
	}
	for i := range in.a.Services {
		service := &in.a.Services[i]
		if link, found := in.calming(service); found && failed[service.Name] {
			c.add(link)
		}
		if link, found := longestSilence(in.a, service); found && len(in.a.Services) > 1 {
			c.add(link)
		}
	}
	slices.SortStableFunc(c, func(x, y Link) int { return byTime(x.latest(), y.latest()) })
	return c
}

// latest takes a time with no fraction as the end of its second, so that it comes after what may have caused it.
func (l Link) latest() logs.Sighting {
	at := l.Sighting
	if !at.Time.IsZero() && at.Time.Nanosecond() == 0 {
		at.Time = at.Time.Add(time.Second - 1)
	}
	return at
}

// sourceOf names a suspect's source, or else its file.
func (in *incident) sourceOf(s Suspect) string {
	if len(in.a.Services) == 1 {
		return in.a.Services[0].Name
	}
	return cmp.Or(s.Source, s.File)
}

type chain []Link

// add leaves out a link past the limits, and a turn that its source made only just now: a start takes many lines.
func (c *chain) add(link Link) {
	ofKind := 0
	for _, known := range *c {
		if known.Source != link.Source || known.Turn != link.Turn {
			continue
		}
		if ofKind++; link.Turn != Failed && known.Time.Sub(link.Time).Abs() < oneTurn {
			return
		}
	}
	isCited := func(known Link) bool { return link.Line > 0 && known.Sighting == link.Sighting && link.Turn != Calmed }
	if ofKind < maxOfKind && len(*c) < maxLinks && !slices.ContainsFunc(*c, isCited) {
		*c = append(*c, link)
	}
}

// laterTurns has the turns after each source's first start, latest first.
func (in *incident) laterTurns() (links []Link) {
	for _, turn := range in.turns {
		for i, opening := range turn.Openings {
			if in.isNews(turn, i) {
				links = append(links, Link{Turn: kindOfTurn(turn.Cues), Source: in.a.Services[turn.Service].Name, Example: opening.Quote().Example})
			}
		}
	}
	slices.SortStableFunc(links, func(x, y Link) int { return byTime(y.Sighting, x.Sighting) })
	return links
}

// calming finds the last of a source's failures in the incident, if the source went on for long after it.
func (in *incident) calming(service *logs.Service) (link Link, found bool) {
	var last *trouble
	for _, t := range in.members {
		if t.service == service && (last == nil || t.Until.After(last.Until)) {
			last = t
		}
	}
	if last == nil || last.Until.IsZero() || last.Count < several || last.Has(Ongoing) || last.strand.After < unlikely {
		return link, false
	}
	return Link{Turn: Calmed, Source: service.Name, Example: logs.Example{Sighting: last.strand.Last}}, true
}

// longestSilence finds where a source that logged in nearly every step did not, while others did.
func longestSilence(a *logs.Analysis, service *logs.Service) (link Link, found bool) {
	first, _ := occupied(service.Buckets)
	longest, busy := 0, 0
	for i := first; i < len(service.Buckets); i++ {
		if service.Buckets[i] > 0 {
			busy++
			continue
		}
		from := i
		for i < len(service.Buckets) && service.Buckets[i] == 0 {
			i++
		}
		steps := i - from
		wasRegular := busy >= unlikely && busy*10 >= (from-first)*9
		usual := sum(service.Buckets[first:from]) / (from - first)
		if wasRegular && steps > max(longest, 2) && steps*usual >= 2*unlikely {
			longest, link = steps, silenceOf(a, service, from, i)
		}
		i--
	}
	return link, longest > 0
}

func silenceOf(a *logs.Analysis, service *logs.Service, from, to int) Link {
	link := Link{Turn: WentSilent, Source: service.Name}
	if to == len(service.Buckets) {
		link.Example = service.Last
	} else {
		link.Time, link.Until = a.Timeline.Buckets[from].Start, a.Timeline.Buckets[to].Start
	}
	return link
}
