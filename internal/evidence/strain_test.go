package evidence_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"nightjar/internal/evidence"
)

// shownWhole returns a run whose model has been sent all 200 lines of app.log.
func shownWhole(t testing.TB) *bench {
	b := newBench(t)
	b.upload("app.log", logOf(200, nil))
	b.use("read_file", `{"path":"app.log"}`)
	return b
}

func misplaced(quotes int) string {
	var text strings.Builder
	for i := range quotes {
		fmt.Fprintf(&text, "[app.log:%d] then says \"made up %d\".\n", 1+i%200, i)
	}
	return text.String()
}

func TestEachOfThousandsOfMisplacedQuotesIsMarked(t *testing.T) {
	outcome, _ := shownWhole(t).answer(misplaced(5000))
	if marked := strings.Count(outcome.Answer, evidence.Unverified); marked != 5000 {
		t.Errorf("%d are marked", marked)
	}
}

func TestCitationsPastTheLimitOnLinesFail(t *testing.T) {
	outcome, objection := shownWhole(t).answer(strings.Repeat("See [app.log:1-200].\n", 103))
	if marked := strings.Count(outcome.Answer, evidence.Unverified); marked != 3 || !strings.Contains(objection, "20000 lines") {
		t.Errorf("%d are marked: %s", marked, objection)
	}
}

func TestACheckThatIsStoppedVerifiesNothing(t *testing.T) {
	b := shownWhole(t)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if checked := evidence.Verify(stopped, b.reader, b.scope(), misplaced(3)); len(checked.Passages) > 0 {
		t.Errorf("verified: %s", checked.Text)
	}
}

// BenchmarkVerify should give the same speed in bytes at both sizes.
func BenchmarkVerify(b *testing.B) {
	run := shownWhole(b)
	for name, part := range map[string]string{
		"misplaced quotes": misplaced(200), "a list of spans": "`a b`, ", "cited spans": "`a` [app.log:1] ", "a chain": "[app.log:1] ",
		"figures": "At 02:00:07, 9,999 took 3.5 s on 10.0.0.1 [app.log:7]. ", "unclosed marks": "“ `a` \\\" ", "a cited block": "> made up [app.log:1]\n",
	} {
		for _, size := range []int{100_000, 400_000} {
			text := strings.Repeat(part, size/len(part)) + "[app.log:1]"
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					evidence.Verify(b.Context(), run.reader, run.scope(), text)
				}
			})
		}
	}
}

// BenchmarkWeigh holds as many figures as are weighed against twenty full pages of lines.
func BenchmarkWeigh(b *testing.B) {
	run := newBench(b)
	run.upload("app.log", logOf(3500, nil))
	for page := range 20 {
		run.use("read_file", fmt.Sprintf(`{"path":"app.log","start_line":%d}`, 1+page*175))
	}
	var text strings.Builder
	for n := 101; n <= 150; n++ {
		fmt.Fprintf(&text, "Order %d was served at 02:%02d:%02d [app.log:%d].\n", n, n/60, n%60, n)
	}
	for b.Loop() {
		if problems := evidence.Verify(b.Context(), run.reader, run.scope(), text.String()).Problems; problems != "" {
			b.Fatal(problems)
		}
	}
}
