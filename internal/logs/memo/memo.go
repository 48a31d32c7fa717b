// Package memo remembers what was made of a text by its hash. The engine asks
// several times for each line, and a map would hash the hash again.
package memo

import (
	"hash/maphash"
	"math/bits"
)

// Salt starts a hash. It keeps anyone from writing lines whose hashes collide.
var Salt = maphash.String(maphash.MakeSeed(), "")

// Mix adds eight bytes to a hash.
func Mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
	return high ^ low
}

// MixFirst adds the first n of eight bytes, which must be fewer than all, and ends a text.
func MixFirst(hash, word uint64, n int) uint64 {
	stop := uint64(1) << (8 * n & 63)
	return Mix(hash, word&(stop-1)|stop)
}

// Table holds values by their hashes. Its zero value is empty.
type Table[V any] struct {
	// entries number a power of two, and at most half are used.
	entries []entry[V]
	used    int
}

type entry[V any] struct {
	hash  uint64 // zero if it is free
	value V
}

// Len counts the values.
func (t *Table[V]) Len() int { return t.used }

// Find returns nil if the hash has no value.
func (t *Table[V]) Find(hash uint64) *V {
	if t.used > 0 {
		if e := t.place(hash); e.hash != 0 {
			return &e.value
		}
	}
	return nil
}

// Set gives a hash its value.
func (t *Table[V]) Set(hash uint64, value V) {
	const small = 4096 // entries. While room costs little, more of it spares collisions.
	if 2*t.used >= len(t.entries) || 8*t.used >= len(t.entries) && len(t.entries) < small {
		t.grow()
	}
	e := t.place(hash)
	if e.hash == 0 {
		t.used++
	}
	*e = entry[V]{hash | 1<<63, value}
}

// Clear forgets all values, and keeps their room.
func (t *Table[V]) Clear() {
	clear(t.entries)
	t.used = 0
}

// place returns a hash's entry, or the free one where it would go.
func (t *Table[V]) place(hash uint64) *entry[V] {
	for i := hash; ; i++ {
		if e := &t.entries[i&uint64(len(t.entries)-1)]; e.hash == hash|1<<63 || e.hash == 0 {
			return e
		}
	}
}

func (t *Table[V]) grow() {
	old := t.entries
	t.entries = make([]entry[V], max(2*len(old), 64))
	for _, e := range old {
		if e.hash != 0 {
			*t.place(e.hash) = e
		}
	}
}
