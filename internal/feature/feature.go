// Package feature holds what the features below it are given by the application.
package feature

import (
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// UndoLife is how long a change to a fact or a schedule can be taken back.
const UndoLife = 24 * time.Hour

// Chats is how a feature starts a run where people will see its answer. An input
// names its chat by the Origin that the channel gave an earlier one.
type Chats interface {
	// Allowed reports whether an input that was set up earlier may run now.
	Allowed(tx *storage.Tx, input agent.Input) bool
	// Submit adds the run to the transaction, and reports whether the queue had room.
	// The chat is told if it must wait or is refused.
	Submit(tx *storage.Tx, input agent.Input) bool
}
