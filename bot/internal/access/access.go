// Package access decides who gets in. Nobody does until the owner is named in the
// settings or has paired.
package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"nightjar/storage"
)

const (
	// owners has one record, "paired", kept for good.
	owners storage.Table[owner] = "owner"
	// codes is keyed by the hash of a pairing code, and expires after CodeLife.
	codes storage.Table[struct{}] = "pairing"
)

// CodeLife is how long a pairing code works.
const CodeLife = 24 * time.Hour

type owner struct {
	User int64 `json:"user"`
}

// List holds the users named in the settings, the owner first. If it is not
// empty, it is the whole truth, and pairing plays no part.
type List []int64

// Owner returns the owner's id, or zero if there is none yet.
func (l List) Owner(tx *storage.Tx) int64 {
	if len(l) > 0 {
		return l[0]
	}
	paired, _ := owners.Get(tx, "paired")
	return paired.User
}

// Allows reports whether a user may use the bot.
func (l List) Allows(tx *storage.Tx, user int64) bool {
	return slices.Contains(l, user) || (user != 0 && user == l.Owner(tx))
}

// Invite returns a code that makes its bearer the owner, or "" if there is an owner.
func (l List) Invite(tx *storage.Tx) string {
	if l.Owner(tx) != 0 {
		return ""
	}
	code := rand.Text()
	codes.Put(tx, hash(code), struct{}{}, CodeLife)
	return code
}

// Pair makes user the owner, if there is none and the code is good.
func (l List) Pair(tx *storage.Tx, user int64, code string) bool {
	if _, good := codes.Get(tx, hash(code)); !good || l.Owner(tx) != 0 {
		return false
	}
	codes.Delete(tx, hash(code))
	owners.Put(tx, "paired", owner{user}, 0)
	return true
}

func hash(code string) string {
	sum := sha256.Sum256([]byte(code))
	return hex.EncodeToString(sum[:])
}
