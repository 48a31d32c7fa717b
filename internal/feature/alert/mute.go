package alert

import (
	"slices"
	"time"

	"nightjar/storage"
)

// mute has new alerts of one name counted on an old card, so that they notify nobody and start nothing.
type mute struct {
	// Name is a digest, so that no alert's text outlasts its card.
	Name  string    `json:"name"`
	Card  string    `json:"card"`
	Until time.Time `json:"until"`
}

// Mute quiets the name of one of a card's groups for a time, or ends that if the time is zero.
// It reports whether the conversation has such a group.
func Mute(tx *storage.Tx, conversation, cardID string, group int, length time.Duration) bool {
	h, hasHook := hooks.Get(tx, conversation)
	card, _ := cards.Get(tx, cardID)
	if !hasHook || card.Conversation != conversation || group < 0 || group >= len(card.Groups) {
		return false
	}
	now := time.Now()
	muted := mute{digest(card.Groups[group].Name), cardID, now.Add(length)}
	h.Mutes = slices.DeleteFunc(h.Mutes, func(m mute) bool { return m.Name == muted.Name || m.Until.Before(now) })
	h.Mutes = append(h.Mutes, muted)
	card.Groups[group].MutedUntil = muted.Until
	cards.Put(tx, cardID, card, Life)
	h.Changed, h.EditsWhole = withOnce(h.Changed, cardID), now // Whoever tapped is looking.
	h.putDue(tx, now)
	return true
}

// muting returns the mute that holds for a name, if any does.
func (h hook) muting(name string, now time.Time) (mute, bool) {
	key := digest(name)
	for _, m := range h.Mutes {
		if m.Name == key && m.Until.After(now) {
			return m, true
		}
	}
	return mute{}, false
}
