package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheQuickWayPastAKeyAgreesWithTheExpression(t *testing.T) {
	parts := []string{" ", " ", " ", "a", "b", "u", "7", "-", "_", "value", "Value", "Some(", "=", ">", ":", ",", `"`, "[", `\`, "%3d"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		line := []byte("token")
		for range random.IntN(7) {
			line = append(line, parts[random.IntN(len(parts))]...)
		}
		quoteAt, start := afterKey(line, len("token"))
		if wantAt, wantStart := group(separator, line, len("token"), 200); quoteAt != wantAt || start != wantStart {
			t.Fatalf("%q: got %d and %d, want %d and %d", line, quoteAt, start, wantAt, wantStart)
		}
	}
}

func TestEachKeyIsKnownInAnyCaseAndWithSeparators(t *testing.T) {
	for _, all := range endings {
		for _, e := range all {
			last := len(e.name) - 1
			for _, word := range []string{e.name, strings.ToUpper(e.name), e.name[:last] + "_" + e.name[last:]} {
				if kindOf([]byte(word)) == ordinary {
					t.Errorf("%s is no key", word)
				}
			}
		}
	}
	if kindOf([]byte("SIGNING_KEY")) == ordinary || kindOf([]byte("MAPS_KEY")) != opaque {
		t.Error("a name in capitals that ends in _KEY is no key")
	}
}
