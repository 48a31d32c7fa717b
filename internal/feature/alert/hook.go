// Package alert takes in the webhooks of monitors, shows their alerts in a chat and has them
// investigated there. However many come, a chat gets few messages and few runs.
package alert

import (
	"crypto/rand"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

const (
	// hooks is keyed by conversation, and tokens by the secret of one. Both are kept until it is revoked.
	hooks  storage.Expendable[hook]    = "alert-hook"
	tokens storage.Expendable[pointer] = "alert-token"
	// chatHooks holds, by chat, its conversations that have a hook.
	chatHooks storage.List[string] = "alert-hooks"
	// dueKey holds each conversation with something to show or investigate. It is also the topic that announces them.
	dueKey = "due:alert"

	// TokenPrefix lets a hook's secret be recognised wherever it turns up.
	TokenPrefix = "njalert_"
)

type pointer struct {
	Conversation string `json:"conversation"`
}

// hook is where one conversation's alerts come in, and what it has in hand.
type hook struct {
	Conversation string `json:"conversation"`
	Token        string `json:"token"`
	// Input has the owner, on whose behalf its runs go, and the chat and origin.
	Input agent.Input `json:"input"`
	Mutes []mute      `json:"mutes,omitempty"`

	// Newest is the last card that was begun.
	Newest string `json:"newest,omitempty"`
	// Changed holds the cards that the chat has not seen as they are.
	Changed []string `json:"changed,omitempty"`
	// Waiting holds the cards with alerts that no run has had, and Run is the last that was started.
	Waiting []string `json:"waiting,omitempty"`
	Run     string   `json:"run,omitempty"`

	// These are when the allowances of messages, edits and runs are whole again.
	MessagesWhole time.Time `json:"messages_whole,omitzero"`
	EditsWhole    time.Time `json:"edits_whole,omitzero"`
	RunsWhole     time.Time `json:"runs_whole,omitzero"`
}

// allowance lets a burst of something happen at once, and then one in each interval.
type allowance struct {
	burst    int
	interval time.Duration
}

var (
	messageAllowance = allowance{5, time.Minute}
	runAllowance     = allowance{5, 10 * time.Minute}
	// editAllowance leaves most of the pace at which a chat can be sent anything to its answers.
	editAllowance = allowance{2, 5 * time.Second}
)

// next returns when there is one to spend.
func (a allowance) next(whole time.Time) time.Time {
	return whole.Add(-time.Duration(a.burst-1) * a.interval)
}

// spend returns when the allowance is whole again, after one more.
func (a allowance) spend(whole, now time.Time) time.Time { return later(whole, now).Add(a.interval) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Open returns the secret of a conversation's hook, and makes one if it has none.
// Its runs will have the user, chat and origin of the input.
func Open(tx *storage.Tx, conversation string, input agent.Input) (token string) {
	h, found := hooks.Get(tx, conversation)
	if !found {
		h = hook{Conversation: conversation, Token: TokenPrefix + rand.Text()}
		tokens.Put(tx, h.Token, pointer{conversation}, 0)
		chatHooks.Push(tx, input.Chat, 0, conversation)
	}
	h.Input = input
	hooks.Put(tx, conversation, h, 0)
	return h.Token
}

// Revoke ends a conversation's hook, and reports whether it had one. Its alerts that wait are not investigated.
func Revoke(tx *storage.Tx, conversation string) bool {
	h, found := hooks.Get(tx, conversation)
	if found {
		tokens.Delete(tx, h.Token)
		hooks.Delete(tx, conversation)
		chatHooks.DeleteFunc(tx, h.Input.Chat, 0, func(other string) bool { return other == conversation })
	}
	return found
}

// Mark tells one of a conversation's tokens from another, without giving it away.
func Mark(token string) string { return digest(token)[:8] }

// RevokeMarked is Revoke, if the hook's token has a Mark.
func RevokeMarked(tx *storage.Tx, conversation, mark string) bool {
	h, _ := hooks.Get(tx, conversation)
	return Mark(h.Token) == mark && Revoke(tx, conversation)
}

// RevokeAll ends the hooks of a chat and its topics.
func RevokeAll(tx *storage.Tx, chat string) {
	for _, conversation := range chatHooks.All(tx, chat) {
		Revoke(tx, conversation)
	}
}

// hookOf returns the hook that has a secret.
func hookOf(tx *storage.Tx, token string) (hook, bool) {
	to, found := tokens.Get(tx, token)
	if !found {
		return hook{}, false
	}
	return hooks.Get(tx, to.Conversation)
}

// putDue stores the hook, and has it tended at once.
func (h hook) putDue(tx *storage.Tx, now time.Time) {
	hooks.Put(tx, h.Conversation, h, 0)
	tx.Schedule(dueKey, h.Conversation, now)
	tx.Publish(dueKey, h.Conversation)
}

func withOnce(ids []string, id string) []string {
	if slices.Contains(ids, id) {
		return ids
	}
	return append(ids, id)
}
