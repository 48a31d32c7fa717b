package memo_test

import (
	"math/rand/v2"
	"testing"

	"nightjar/internal/logs/memo"
)

func TestATableAnswersAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table memo.Table[int]
	want := map[uint64]int{}
	for step := range 20_000 {
		hash := random.Uint64N(3000) << random.UintN(20) // Many share their low bits, and some are zero.
		value, isSet := want[hash]
		if got := table.Find(hash); (got != nil) != isSet || isSet && *got != value || table.Len() != len(want) {
			t.Fatalf("step %d: found %v among %d, want %d (%t) among %d", step, got, table.Len(), value, isSet, len(want))
		}
		table.Set(hash, step)
		want[hash] = step
		if step%5000 == 0 {
			table.Clear()
			clear(want)
		}
	}
}
