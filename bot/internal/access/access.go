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
	// rosters has one record, kept for good.
	rosters storage.Expendable[roster] = "access"
	// codes is keyed by the hash of a code, and expires after codeLife.
	codes storage.Expendable[code] = "invitation"

	rosterKey = "roster"
	codeLife  = 24 * time.Hour
)

type roster struct {
	Owner   int64    `json:"owner,omitempty"`
	Members []Member `json:"members,omitempty"`
}

type code struct {
	Owner bool `json:"owner,omitempty"`
}

// Member is a person that the owner let in, or a group, whose id is negative.
type Member struct {
	ID   int64  `json:"id"`
	Name string `json:"name,omitempty"`
}

// List holds the ids named in the settings. The first user among them is the
// owner, whoever has paired.
type List []int64

// Owner returns the owner's id, or zero if there is none yet.
func (l List) Owner(tx *storage.Tx) int64 {
	if i := slices.IndexFunc(l, func(id int64) bool { return id > 0 }); i >= 0 {
		return l[i]
	}
	r, _ := rosters.Get(tx, rosterKey)
	return r.Owner
}

// Allows reports whether a person or a group may use the bot.
func (l List) Allows(tx *storage.Tx, id int64) bool {
	return slices.Contains(l, id) || id != 0 && id == l.Owner(tx) ||
		slices.ContainsFunc(Members(tx), func(m Member) bool { return m.ID == id })
}

// Members returns those that the owner let in from the chat.
func Members(tx *storage.Tx) []Member {
	r, _ := rosters.Get(tx, rosterKey)
	return r.Members
}

// Add lets a person or a group in.
func Add(tx *storage.Tx, member Member) {
	Remove(tx, member.ID)
	r, _ := rosters.Get(tx, rosterKey)
	r.Members = append(r.Members, member)
	rosters.Put(tx, rosterKey, r, 0)
}

// Remove undoes Add, and reports whether there was such a member.
func Remove(tx *storage.Tx, id int64) bool {
	r, _ := rosters.Get(tx, rosterKey)
	before := len(r.Members)
	r.Members = slices.DeleteFunc(r.Members, func(m Member) bool { return m.ID == id })
	rosters.Put(tx, rosterKey, r, 0)
	return len(r.Members) < before
}

// Invite returns a code that works once. It makes its bearer the owner if there
// is none now, and otherwise a member.
func (l List) Invite(tx *storage.Tx) string {
	text := rand.Text()
	codes.Put(tx, hash(text), code{Owner: l.Owner(tx) == 0}, codeLife)
	return text
}

// Unused reports whether a code is still to be redeemed.
func Unused(tx *storage.Tx, text string) bool {
	_, found := codes.Get(tx, hash(text))
	return found
}

// Redeem lets a person in, and reports whether the code was good. A code for the
// owner is void once there is one.
func (l List) Redeem(tx *storage.Tx, person Member, text string) bool {
	c, found := codes.Get(tx, hash(text))
	if !found || c.Owner != (l.Owner(tx) == 0) {
		return false
	}
	codes.Delete(tx, hash(text))
	if !c.Owner {
		Add(tx, person)
		return true
	}
	r, _ := rosters.Get(tx, rosterKey)
	r.Owner = person.ID
	rosters.Put(tx, rosterKey, r, 0)
	return true
}

func hash(code string) string {
	sum := sha256.Sum256([]byte(code))
	return hex.EncodeToString(sum[:])
}
