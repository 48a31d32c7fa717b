package trace

import (
	"strings"
	"testing"
)

func TestTokensWithNoPriceAreNotTakenForFree(t *testing.T) {
	day := func(tokens, unpriced int, cost float64) Day {
		return Day{Runs: 1, Count: Count{Calls: 1, Input: tokens}, Cost: cost, Unpriced: unpriced}
	}
	if text := change([]Day{day(100, 0, 1), day(500, 0, 10)}); !strings.Contains(text, "A token cost 2.0× as much") {
		t.Error(text)
	}
	if text := change([]Day{day(100, 0, 1), day(500, 500, 0)}); strings.Contains(text, "A token cost") || !strings.Contains(text, "no price") {
		t.Error(text)
	}
}
