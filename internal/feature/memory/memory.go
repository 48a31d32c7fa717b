// Package memory keeps what lasts across the sessions of a chat: facts that a
// user asked to have kept, and the errors that its logs have shown. Nothing
// crosses from one chat to another.
package memory

import (
	"slices"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/storage"
)

const (
	maxFacts     = 50
	maxFactBytes = 400

	// books is keyed by chat, and kept for good.
	books storage.Expendable[book] = "memory"
)

type book struct {
	Facts []Fact `json:"facts"`
}

// Fact is something that a user asked to have kept.
type Fact struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	User  string `json:"user"`
	RunID string `json:"run_id"`
}

// Facts returns a chat's facts, oldest first.
func Facts(tx *storage.Tx, chat string) []Fact {
	b, _ := books.Get(tx, chat)
	return b.Facts
}

// Delete removes the selected facts of a chat, and reports whether there were any.
func Delete(tx *storage.Tx, chat string, selected func(Fact) bool) bool {
	facts := Facts(tx, chat)
	found := slices.ContainsFunc(facts, selected)
	if found {
		books.Put(tx, chat, book{slices.DeleteFunc(facts, selected)}, 0)
	}
	return found
}

// Feature gives the model its chat's facts, and forgets what forgotten runs left.
func Feature() runner.Feature {
	return runner.Feature{
		Recall: func(tx *storage.Tx, input agent.Input) (texts []string) {
			for _, fact := range Facts(tx, input.Chat) {
				texts = append(texts, fact.Text)
			}
			return texts
		},
		Recorded: noteReport,
		Forgot: func(tx *storage.Tx, chat string, runIDs []string) {
			isForgotten := func(f Fact) bool { return slices.Contains(runIDs, f.RunID) }
			undoCorrections(tx, chat, isForgotten)
			Delete(tx, chat, isForgotten)
			dropChanges(tx, chat, func(c Change) bool { return isForgotten(c.Old) || isForgotten(c.New) })
			if h, found := histories.Get(tx, chat); found {
				h.Sightings = slices.DeleteFunc(h.Sightings, func(s sighting) bool { return slices.Contains(runIDs, s.RunID) })
				histories.Put(tx, chat, h, historyLife)
			}
		},
	}
}
