package trace_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/mask"
	"nightjar/internal/observe/trace"
	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

const secret = "made-up-secret"

// desk has a runner that queues and stops runs, but works on none.
type desk struct {
	*testing.T
	trace.Store
	runner *runner.Runner
}

type (
	noChannel struct{ runner.Channel }
	noFiles   struct{ runner.Files }
)

func (noChannel) Name() string                                     { return "test" }
func (noFiles) DiscardAttachments(*storage.Tx, []agent.Attachment) {}

func newDesk(t *testing.T) desk {
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = records.Close() })
	store := trace.Store{Records: records, Mask: mask.New(secret).Masker([]byte("key")), Retention: 72 * time.Hour}
	return desk{t, store, runner.New(runner.Config{Records: records, Files: noFiles{}, Features: []runner.Feature{store.Feature()}, Retention: store.Retention}, noChannel{})}
}

func (d desk) do(change func(*storage.Tx)) {
	if err := storage.Do(d.Context(), d.Records, change); err != nil {
		d.Fatal(err)
	}
}

func (d desk) submit(text string) (run agent.Run) {
	d.do(func(tx *storage.Tx) { run, _, _ = d.runner.Submit(tx, d.runner.Open(tx, "c"), agent.Input{Text: text}) })
	return run
}

func (d desk) stop(run agent.Run) {
	d.do(func(tx *storage.Tx) { d.runner.Stop(tx, run.SessionID, runner.Everything) })
}

// record passes events to a recorder, and waits until they are stored.
func (d desk) record(run agent.Run, events ...agent.Event) {
	recorder := d.Record(trace.Options{})
	defer recorder.Close()
	for _, event := range events {
		event.Run, event.Time = &run, time.Now()
		if event.Kind == agent.EventModelStart || event.Kind == agent.EventModelEnd {
			event.Model, event.Try, event.Request = "main", 1, &agent.Request{Messages: make([]agent.Message, 4)}
		}
		recorder.Listen(event)
	}
}

func (d desk) stats() trace.Stats {
	stats, err := d.Stats(d.Context(), 3)
	if err != nil {
		d.Fatal(err)
	}
	return stats
}

var asked = agent.Event{Kind: agent.EventModelStart}

func replied(tokens int) agent.Event {
	return agent.Event{Kind: agent.EventModelEnd, Step: &agent.Step{Duration: time.Second, Reply: &agent.Reply{Model: "main", Text: "Hi.", Usage: agent.Usage{Input: tokens}}}}
}

func TestFactsAreTypedMaskedAndCut(t *testing.T) {
	d := newDesk(t)
	padding, hidden := strings.Repeat("x", 489)+" ", d.Mask.Text(secret) // Puts the secret across the cut.
	run := d.submit(padding[440:] + secret)
	call := &agent.ToolCall{ID: "c", Name: "read_file", Arguments: secret}
	d.record(run,
		agent.Event{Kind: agent.EventModelDelta, Delta: "not a fact"},
		replied(5),
		agent.Event{Kind: agent.EventToolStart, Call: call},
		agent.Event{Kind: agent.EventToolEnd, Call: call, Step: &agent.Step{Result: &agent.ToolResult{Code: agent.CodeToolFailed, Model: padding + secret + padding}}},
		agent.Event{Kind: agent.EventModelEnd, Step: &agent.Step{Failure: agent.Failf(agent.CodeModelDown, "no %s", secret)}})
	d.stop(run)

	got, err := d.Find(t.Context(), run.ID, nil)
	if err != nil || got.Title != padding[440:]+"[secret…" {
		t.Errorf("%q, %v", got.Title, err)
	}
	want := []agent.TraceFact{
		{Kind: agent.FactQueued},
		{Kind: agent.EventModelEnd, Model: "main", Try: 1, Messages: 4, Duration: time.Second, Usage: agent.Usage{Input: 5}},
		{Kind: agent.EventToolStart, Tool: "read_file", CallID: "c", Arguments: hidden},
		{Kind: agent.EventToolEnd, Tool: "read_file", CallID: "c", Arguments: hidden, Bytes: 994, Code: agent.CodeToolFailed, Detail: padding + "[secret…"},
		{Kind: agent.EventModelEnd, Model: "main", Try: 1, Messages: 4, Code: agent.CodeModelDown, Detail: "no " + hidden},
		{Kind: agent.EventRunEnd, Reason: agent.ReasonAborted, Duration: got.Duration},
	}
	for i := range want {
		want[i].RunID, want[i].SessionID = run.ID, run.SessionID
	}
	if diff := cmp.Diff(want, got.Facts, cmpopts.IgnoreFields(agent.TraceFact{}, "Time")); diff != "" {
		t.Error(diff)
	}
}

func TestARunCountsOnceAndOnlyItsTokensStayWhenItIsForgotten(t *testing.T) {
	d := newDesk(t)
	kept, gone := d.submit("kept"), d.submit("gone")
	d.stop(kept)
	d.stop(gone)
	check := func(runs, tokens int) {
		t.Helper()
		stats := d.stats()
		listed, err := d.Runs(t.Context(), trace.Filter{}, 10)
		if err != nil || len(listed) != runs || stats.Stopped != runs || stats.Days[2].Tokens() != tokens {
			t.Errorf("want %d runs and %d tokens: %+v, %+v, %v", runs, tokens, listed, stats, err)
		}
	}
	check(2, 0) // Before any recorder has seen them.
	d.record(kept, asked, replied(5))
	d.record(gone, asked, replied(70))
	d.record(gone, asked, replied(900))
	check(2, 975)

	d.do(func(tx *storage.Tx) { d.runner.Forget(tx, gone.SessionID) })
	check(1, 975)
	d.record(gone, asked, replied(4000)) // Its worker is late.
	check(1, 4975)
	if _, err := d.Find(t.Context(), gone.ID, nil); !errors.Is(err, trace.ErrNoRun) {
		t.Error(err)
	}
	left, _ := d.Records.Range(t.Context(), "trace-facts:"+gone.ID, 0, -1)
	due, _ := d.Records.Due(t.Context(), "trace-unsettled", time.Now().AddDate(1, 0, 0), 10)
	if len(left)+len(due) > 0 {
		t.Errorf("left behind: %s %q", left, due)
	}
}

func TestARiseInTokensIsExplained(t *testing.T) {
	d := newDesk(t)
	old := d.submit("yesterday")
	d.stop(old)
	d.do(func(tx *storage.Tx) {
		old, _ = runner.Load(tx, old.ID)
		old.Submitted = old.Submitted.Add(-24 * time.Hour)
		storage.Table[agent.Run]("run").Put(tx, old.ID, old, time.Hour)
	})
	d.record(old, asked, replied(100))
	for range 2 {
		run := d.submit("today")
		d.stop(run)
		d.record(run, asked, replied(500), asked, replied(500), asked, replied(500))
	}
	const want = "used 30.0× the tokens of the average active day before it: 2.0× the runs, 3.0× the turns a run and 5.0× the tokens a turn."
	if got := d.stats().Change; !strings.HasSuffix(got, want) {
		t.Error(got)
	}
}

func TestEveryRunWhoseTurnsCountIsCounted(t *testing.T) {
	d := newDesk(t)
	for _, status := range []agent.Status{agent.StatusWaiting, agent.StatusWaiting, agent.StatusRunning} {
		run := d.submit("open")
		run.Status = status
		d.do(func(tx *storage.Tx) { storage.Table[agent.Run]("run").Put(tx, run.ID, run, time.Hour) })
		d.record(run, asked, replied(100))
	}
	forgotten := d.submit("forgotten")
	d.record(forgotten, asked, replied(100))
	d.do(func(tx *storage.Tx) { d.runner.Forget(tx, forgotten.SessionID) })
	d.submit("queued")

	stats := d.stats()
	if today := stats.Days[2]; today.Runs != 4 || today.TurnsPerRun() != 1 || today.TokensPerTurn() != 100 {
		t.Errorf("%+v", today)
	}
	if got := [4]int{stats.Waiting, stats.Running, stats.Queued, stats.Stopped}; got != [4]int{2, 1, 1, 0} {
		t.Errorf("waiting, running, queued and stopped: %v", got)
	}
}

// watched fails the test if the runner's commits read a record of the trace.
type watched struct {
	storage.Records
	*testing.T
}

func (w watched) Commit(ctx context.Context, batch storage.Batch) error {
	for key := range batch.Expect {
		if strings.HasPrefix(key, "trace") {
			w.Errorf("a run's commit contends on %s", key)
		}
	}
	return w.Records.Commit(ctx, batch)
}

func TestTheListsAreBoundedAndOlderRunsAreStillFound(t *testing.T) {
	d := newDesk(t)
	first := d.submit("first")
	d.stop(first)
	d.record(first)
	if err := storage.Do(t.Context(), watched{d.Records, t}, func(tx *storage.Tx) {
		for range 1000 {
			session := d.runner.Open(tx, "c")
			_, _, _ = d.runner.Submit(tx, session, agent.Input{})
			d.runner.Stop(tx, session, runner.Everything)
		}
	}); err != nil {
		t.Fatal(err)
	}
	d.record(first)
	listed, err := d.Runs(t.Context(), trace.Filter{}, 2000)
	if err != nil || len(listed) != 1000 || d.stats().Stopped != 1001 {
		t.Errorf("%d listed, %v", len(listed), err)
	}
	if found, err := d.Find(t.Context(), strings.ToUpper(first.ID[:8]), nil); found.Title != "first" {
		t.Errorf("%+v, %v", found, err)
	}
}

func TestADamagedRunKeepsNoOtherOutOfTheTraces(t *testing.T) {
	d := newDesk(t)
	damaged, sound := d.submit("damaged"), d.submit("sound")
	d.stop(damaged)
	d.stop(sound)
	d.do(func(tx *storage.Tx) {
		storage.Table[map[string]int]("run").Put(tx, damaged.ID, map[string]int{"status": 1}, 0)
	})
	d.record(sound, asked, replied(5))
	if stats := d.stats(); stats.Stopped != 1 || stats.Days[2].Tokens() != 5 {
		t.Errorf("%+v", stats)
	}
}
