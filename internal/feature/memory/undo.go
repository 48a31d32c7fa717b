package memory

import (
	"slices"

	"nightjar/internal/feature"
	"nightjar/storage"
)

const (
	// journals is keyed by chat, and kept for feature.UndoLife after its last change.
	journals storage.Expendable[journal] = "memory-undo"

	maxChanges = 20
)

type journal struct {
	Changes []Change `json:"changes"`
}

// Change is what a call of the tool did. Old has no text if a fact was added, and New none
// if one was forgotten. New always has the id of the change, its asker and its run.
type Change struct {
	Old Fact `json:"old"`
	New Fact `json:"new"`
}

func keepForUndo(tx *storage.Tx, chat string, change Change) {
	j, _ := journals.Get(tx, chat)
	j.Changes = append(j.Changes[max(0, len(j.Changes)+1-maxChanges):], change)
	journals.Put(tx, chat, j, feature.UndoLife)
}

func dropChanges(tx *storage.Tx, chat string, selected func(Change) bool) {
	if j, _ := journals.Get(tx, chat); slices.ContainsFunc(j.Changes, selected) {
		journals.Put(tx, chat, journal{slices.DeleteFunc(j.Changes, selected)}, feature.UndoLife)
	}
}

// Undoable returns a recent change of a chat, unless its new fact has been changed or deleted since.
func Undoable(tx *storage.Tx, chat, id string) (Change, bool) {
	j, _ := journals.Get(tx, chat)
	i := slices.IndexFunc(j.Changes, func(c Change) bool { return c.New.ID == id })
	if i < 0 {
		return Change{}, false
	}
	change, facts := j.Changes[i], Facts(tx, chat)
	if change.New.Text == "" {
		return change, len(facts) < maxFacts
	}
	return change, slices.Contains(facts, change.New)
}

// Undo brings back the old fact of a change that Undoable returned.
func Undo(tx *storage.Tx, chat string, change Change) {
	facts := slices.DeleteFunc(Facts(tx, chat), func(f Fact) bool { return f.ID == change.New.ID })
	if !holds(facts, change.Old.Text) {
		facts = append(facts, change.Old)
	}
	books.Put(tx, chat, book{facts}, 0)
	dropChanges(tx, chat, func(c Change) bool { return c == change })
}

// undoCorrections brings back what the selected facts replaced. A fact that was only deleted stays so.
func undoCorrections(tx *storage.Tx, chat string, selected func(Fact) bool) {
	j, _ := journals.Get(tx, chat)
	for _, change := range slices.Backward(j.Changes) {
		if selected(change.New) && slices.Contains(Facts(tx, chat), change.New) {
			Undo(tx, chat, change)
		}
	}
}
