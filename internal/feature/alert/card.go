package alert

import (
	"slices"
	"time"

	"nightjar/storage"
)

const (
	// cards is keyed by id, and kept for Life after its last change or until its session is forgotten.
	cards storage.Expendable[Card] = "alert-card"
	// Life is how long an alert is remembered after the last word of it.
	Life = 30 * 24 * time.Hour

	maxGroups, maxPlaces = 6, 3
	// A run gets this many of a card's alerts in full, and this many of one name.
	maxSamples, samplesPerName = 12, 3
)

// Card is one message in the chat, and the alerts that it stands for.
type Card struct {
	ID           string  `json:"id"`
	Conversation string  `json:"conversation"`
	Groups       []Group `json:"groups"`
	// Others counts the alerts whose names it has no room for, and LeftOut those that the sender did not list.
	Others  Tally `json:"others,omitzero"`
	LeftOut int   `json:"left_out,omitempty"`
	// Deferred is when its alerts will be investigated, if the allowance of runs holds them up.
	Deferred time.Time `json:"deferred,omitzero"`
	// Shown and Investigated say that this has happened at least once.
	Shown        bool `json:"shown,omitempty"`
	Investigated bool `json:"investigated,omitempty"`

	// Begun is when it got its first alert, and Grown its last.
	Begun time.Time `json:"begun"`
	Grown time.Time `json:"grown"`
	// Samples are of the alerts that no run has had.
	Samples []sample `json:"samples,omitempty"`
}

// Tally counts alerts by their state.
type Tally struct {
	Firing   int `json:"firing,omitempty"`
	Resolved int `json:"resolved,omitempty"`
}

// Total counts both.
func (t Tally) Total() int { return t.Firing + t.Resolved }

// Group is a card's alerts of one name, which may be empty. Its texts are the first one's.
type Group struct {
	Name     string `json:"name"`
	Severity string `json:"severity,omitempty"`
	Summary  string `json:"summary,omitempty"`
	// Places are the first few pods or hosts.
	Places []string `json:"places,omitempty"`
	Tally
	// Began is the earliest start, if any is known, and Ended the latest end.
	Began      time.Time `json:"began,omitzero"`
	Ended      time.Time `json:"ended,omitzero"`
	MutedUntil time.Time `json:"muted_until,omitzero"`
}

type sample struct {
	Name    string    `json:"name"`
	Began   time.Time `json:"began"`
	Details string    `json:"details"`
}

// Key names the card's record.
func (c Card) Key() storage.Key { return cards.Key(c.ID) }

// Tally counts all of the card's alerts.
func (c Card) Tally() Tally {
	sum := c.Others
	for _, g := range c.Groups {
		sum.Firing, sum.Resolved = sum.Firing+g.Firing, sum.Resolved+g.Resolved
	}
	return sum
}

// amongOthers is the index of the group of an alert that has none.
const amongOthers = -1

// add counts an alert as firing, and returns the index of its group.
func (c *Card) add(a alert) int {
	i := slices.IndexFunc(c.Groups, func(g Group) bool { return g.Name == a.name })
	if i < 0 && len(c.Groups) == maxGroups {
		c.Others.Firing++
		return amongOthers
	}
	if i < 0 {
		i = len(c.Groups)
		c.Groups = append(c.Groups, Group{Name: a.name, Severity: a.severity, Summary: a.summary})
	}
	g := &c.Groups[i]
	g.Firing++
	if g.Began.IsZero() || !a.began.IsZero() && a.began.Before(g.Began) {
		g.Began = a.began
	}
	if a.where != "" && len(g.Places) < maxPlaces {
		g.Places = withOnce(g.Places, a.where)
	}
	return i
}

// resolve counts one of a group's alerts as over.
func (c *Card) resolve(group int, ended time.Time) {
	tally := &c.Others
	if group != amongOthers {
		g := &c.Groups[group]
		tally, g.Ended = &g.Tally, later(g.Ended, ended)
	}
	tally.Firing--
	tally.Resolved++
}

func (c *Card) addSample(a alert) {
	namesakes := 0
	for _, s := range c.Samples {
		if s.Name == a.name {
			namesakes++
		}
	}
	if len(c.Samples) < maxSamples && namesakes < samplesPerName {
		c.Samples = append(c.Samples, sample{a.name, a.began, a.details})
	}
}

// active returns the groups that are firing and not muted.
func (c Card) active(now time.Time) []Group {
	return slices.DeleteFunc(slices.Clone(c.Groups), func(g Group) bool { return g.Firing == 0 || g.MutedUntil.After(now) })
}
