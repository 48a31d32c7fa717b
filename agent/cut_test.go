package agent_test

import (
	"context"
	"strings"
	"testing"

	"nightjar/agent"
)

// counting has a turn's server report so many tokens of prompt.
func counting(tokens int, reply turn) turn {
	return func(ctx context.Context, delta func(string)) (agent.Reply, error) {
		counted, err := reply(ctx, delta)
		counted.Usage.Input = tokens
		return counted, err
	}
}

func TestACutIsToldFromACountThatOnlyLooksLikeOne(t *testing.T) {
	flood, done := calls(` look {"do":"flood"}`), says("done")
	for name, c := range map[string]struct {
		turns []turn
		want  string
	}{
		"read whole":           {[]turn{counting(3000, flood), counting(9000, done)}, "done"},
		"not counted":          {[]turn{counting(10, flood), counting(10, done)}, "done"},
		"cut at the context":   {[]turn{counting(4096, done), counting(4096, done)}, "read only 4096 tokens"},
		"that long by chance":  {[]turn{counting(4096, says("first")), counting(4120, done)}, "done"},
		"old messages dropped": {[]turn{counting(3000, flood), counting(2900, done), counting(2900, done)}, "read only 2900 tokens"},
		"cached ones left out": {[]turn{counting(3000, flood), counting(2900, done), counting(9000, done)}, "done"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, c.turns, func(f *fixture) {
				outcome := f.finish()
				got := outcome.Answer
				if outcome.Failure != nil {
					got = outcome.Failure.Cause
				}
				if !strings.Contains(got, c.want) {
					f.Errorf("ended in %q, want %q", got, c.want)
				}
				equal(f, len(f.model.requests), len(c.turns))
			})
		})
	}
}

func TestDenseTextThatIsCutAtTheWindowIsShortened(t *testing.T) {
	full := counting(8192, says("without the question"))
	inBubble(t, []turn{counting(2100, calls(`a look {"do":"flood"}`)), full, full, counting(6000, says("done"))}, func(f *fixture) {
		f.loop.Limits.Window = 8192
		equal(f, f.finish().Answer, "done")
		equal(f, strings.Contains(f.results()["a"], "Shortened"), true)
	})
}

func TestBothRequestsOfAFalseAlarmArePaidFor(t *testing.T) {
	inBubble(t, []turn{counting(4096, says("first")), counting(4120, says("done"))}, func(f *fixture) {
		f.finish()
		equal(f, f.run.Steps[0].Reply.Usage.Input, 4096+4120)
	})
}
