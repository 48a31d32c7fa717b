package alert

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"

	"nightjar/storage"
)

const (
	// episodes is keyed by conversation and an alert's key. Each is kept for Life, or a one-off for oneOffLife.
	episodes   storage.Expendable[episode] = "alert-seen"
	oneOffLife                             = time.Hour
	// shortfalls has, by conversation and a sender's group, how many alerts that last left out.
	shortfalls storage.Expendable[shortfall] = "alert-left-out"

	// Alerts share a card while they come within joinGap of each other, for up to joinLimit.
	joinGap, joinLimit = 3 * time.Second, time.Minute
	// lateCopyTime is how long after a resolution a report of the same alert may still be on its way.
	lateCopyTime = 2 * time.Minute
)

// episode is what is known of an alert, and where it is counted.
type episode struct {
	Card  string    `json:"card,omitempty"`
	Group int       `json:"group,omitempty"`
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	// Closed is when its end was heard of, by our own clock.
	Closed time.Time `json:"closed,omitzero"`
}

func (e episode) isOver() bool { return !e.Ended.IsZero() }

type shortfall struct {
	Count int `json:"count"`
}

// intake counts the alerts of one payload, within its transaction.
type intake struct {
	tx   *storage.Tx
	hook hook
	now  time.Time
	// changed holds the cards that it has touched, by id.
	changed map[string]*Card
	// news is the card for what has not been seen before, once there is any.
	news *Card
}

// take records a payload. One that holds only repeats changes nothing that is shown.
func take(tx *storage.Tx, h hook, p payload, now time.Time) {
	in := &intake{tx: tx, hook: h, now: now, changed: map[string]*Card{}}
	for _, a := range p.alerts {
		in.alert(a)
	}
	in.countLeftOut(p)
	for id, card := range in.changed {
		cards.Put(tx, id, *card, Life)
		in.hook.Changed = withOnce(in.hook.Changed, id)
	}
	if len(in.changed) > 0 {
		in.hook.putDue(tx, now)
	}
}

func (in *intake) alert(a alert) {
	key := in.hook.Conversation + ":" + a.key
	known, isKnown := episodes.Get(in.tx, key)
	switch {
	case a.oneOff && isKnown: // A duplicate.
	case a.oneOff:
		episodes.Put(in.tx, key, in.fire(a), oneOffLife)
	case !a.resolved && (!isKnown || a.firesAgain(known, in.now)):
		episodes.Put(in.tx, key, in.fire(a), Life)
	case a.replaces(known):
		if card := in.card(known.Card); card != nil {
			card.resolve(known.Group, a.began)
		}
		episodes.Put(in.tx, key, in.fire(a), Life)
	case a.resolved && !known.isOver() && !a.endedBefore(known):
		episodes.Put(in.tx, key, in.resolve(a, known), Life)
	default: // A repeat, or a late copy.
		episodes.Put(in.tx, key, known, Life)
	}
}

// firesAgain reports whether a firing alert is news after its end. It may have its old start:
// Alertmanager resolves what Prometheus has stopped sending, and takes it back as it was.
func (a alert) firesAgain(known episode, now time.Time) bool {
	isLateCopy := !a.began.After(known.Ended) && now.Sub(known.Closed) < lateCopyTime
	return known.isOver() && !isLateCopy
}

// replaces reports whether an alert begins anew, though the end of its last episode never came.
// Uptime Kuma repeats no request, and reports no recovery that happens during maintenance.
func (a alert) replaces(known episode) bool {
	return a.isOnset && !known.isOver() && a.began.After(known.Began)
}

// endedBefore reports whether a resolution is that of an earlier episode, under a key that all of a monitor's share.
func (a alert) endedBefore(known episode) bool {
	return a.began.IsZero() && !a.ended.IsZero() && a.ended.Before(known.Began)
}

func (in *intake) fire(a alert) episode {
	a.began = cmp.Or(a.began, in.now)
	if m, isMuted := in.hook.muting(a.name, in.now); isMuted {
		card := in.card(m.Card)
		if card == nil { // Its session has been forgotten.
			return episode{Began: a.began}
		}
		return episode{Card: card.ID, Group: card.add(a), Began: a.began}
	}
	card := in.newsCard()
	card.addSample(a)
	in.hook.Waiting = withOnce(in.hook.Waiting, card.ID)
	return episode{Card: card.ID, Group: card.add(a), Began: a.began}
}

// resolve updates the card that has the alert. If none has, the resolution itself is news.
func (in *intake) resolve(a alert, known episode) episode {
	known.Ended, known.Closed = later(cmp.Or(a.ended, in.now), a.began), in.now
	card := in.card(known.Card)
	if card == nil {
		if _, isMuted := in.hook.muting(a.name, in.now); isMuted {
			return known
		}
		card = in.newsCard()
		known.Card, known.Group = card.ID, card.add(a)
	}
	card.resolve(known.Group, known.Ended)
	return known
}

// countLeftOut adds only what is more than before, since a sender repeats its count with each report.
func (in *intake) countLeftOut(p payload) {
	if p.group == "" {
		return
	}
	key := in.hook.Conversation + ":" + p.group
	before, _ := shortfalls.Get(in.tx, key)
	isFiring := slices.ContainsFunc(p.alerts, func(a alert) bool { return !a.resolved })
	switch {
	case !isFiring && before.Count > 0:
		shortfalls.Delete(in.tx, key)
	case isFiring && p.leftOut > before.Count:
		card := in.news
		if card == nil { // It joins the card that has the rest of its group.
			listed, _ := episodes.Get(in.tx, in.hook.Conversation+":"+p.alerts[0].key)
			card = in.card(listed.Card)
		}
		if card != nil {
			card.LeftOut += p.leftOut - before.Count
		}
		shortfalls.Put(in.tx, key, shortfall{p.leftOut}, Life)
	}
}

// card returns a card to change, or nil if it is gone.
func (in *intake) card(id string) *Card {
	if in.changed[id] == nil {
		if stored, found := cards.Get(in.tx, id); found {
			in.changed[id] = &stored
		}
	}
	return in.changed[id]
}

// newsCard returns the newest card if that is still gathering or no other is allowed yet, and else a new one.
func (in *intake) newsCard() *Card {
	if in.news != nil {
		return in.news
	}
	h := &in.hook
	newest, exists := cards.Get(in.tx, h.Newest)
	if exists && (in.now.Before(newest.gathered()) || in.now.Before(messageAllowance.next(h.MessagesWhole))) {
		in.news = in.card(h.Newest)
	} else {
		in.news = &Card{ID: rand.Text(), Conversation: h.Conversation, Begun: in.now}
		in.changed[in.news.ID] = in.news
		h.Newest, h.MessagesWhole = in.news.ID, messageAllowance.spend(h.MessagesWhole, in.now)
	}
	in.news.Grown = in.now
	return in.news
}

// gathered is when no more alerts count as arriving together with the card's.
func (c Card) gathered() time.Time {
	return c.Grown.Add(min(joinGap, c.Begun.Add(joinLimit).Sub(c.Grown)))
}
