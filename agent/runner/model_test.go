package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"nightjar/agent"
	"nightjar/internal/testkit/servertest"
	"nightjar/storage"
	"nightjar/storage/redisstore"
	"nightjar/storage/sqlitestore"
)

// Stored, so that only what was committed counts.
const (
	endings    storage.List[string] = "test-endings"
	deliveries storage.List[string] = "test-deliveries"
)

type ledger struct{}

func (ledger) Name() string { return "test" }
func (ledger) Fetch(context.Context, agent.Upload) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}
func (ledger) Recorded(*storage.Tx, agent.Run, agent.Step) {}
func (ledger) Parked(*storage.Tx, agent.Run)               {}
func (ledger) Ended(tx *storage.Tx, run agent.Run)         { deliveries.Push(tx, run.SessionID, 0, run.ID) }

func testConfig(records storage.Records) Config {
	return Config{
		Records: records, Loop: &agent.Loop{Limits: agent.Limits{Steps: 5, Run: time.Hour, ModelSilence: time.Hour, Tool: time.Hour}},
		Mask: func(text string, _ bool) string { return text },
		Features: []Feature{{Changed: func(tx *storage.Tx, run agent.Run) {
			if run.Over() {
				endings.Push(tx, run.SessionID, 0, run.ID+" "+string(run.Reason))
			}
		}}},
		MaxMessages: 1000, MaxQueued: 4, MaxConcurrent: 1, Retention: time.Hour, Lease: time.Hour, Grace: time.Hour, Approval: time.Hour,
	}
}

func onBothStores(t *testing.T, test func(*testing.T, storage.Records)) {
	for name, open := range map[string]func(*testing.T) (storage.Records, error){
		"sqlite": func(t *testing.T) (storage.Records, error) {
			return sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
		},
		"redis": func(t *testing.T) (storage.Records, error) {
			return redisstore.Open(t.Context(), redisstore.Config{URL: servertest.StartRedis(t).URL})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			records, err := open(t)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = records.Close() })
			test(t, records)
		})
	}
}

// expected is what one session should be, by the rules alone.
type expected struct {
	id string
	// line is the active run, then the queued ones. The first of those are steering.
	line     []string
	steering int
	// holder is the only worker that may write. reserved says that no other can claim.
	holder           *job
	reserved, parked bool
	attempts, steps  int
	started          bool

	endings, deliveries, history []string
}

func (e *expected) end(i int, reason agent.StopReason) {
	id := e.line[i]
	if e.endings = append(e.endings, id+" "+string(reason)); reason != agent.ReasonAborted && reason != agent.ReasonMerged {
		e.deliveries = append(e.deliveries, id)
	}
	if i == 0 && e.started {
		e.history = append(e.history, id, id)
	}
	if i == 0 {
		e.holder, e.reserved, e.parked, e.attempts, e.steps, e.started = nil, false, false, 0, 0, false
	}
	if e.line = slices.Delete(e.line, i, i+1); i <= e.steering {
		e.steering = max(0, e.steering-1)
	}
}

// trial drives one session at random. Every worker that ever claimed it lives on,
// as a frozen process would, and keeps trying to write. A crash is a worker that
// is never picked again.
type trial struct {
	*testing.T
	*Runner
	random  *rand.Rand
	want    expected
	workers []*job
	reached map[string]int
}

func TestRandomHistoriesKeepOrderAndEndEachRunOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, records storage.Records) {
		reached := map[string]int{}
		for seed := range uint64(12) {
			r := &trial{T: t, Runner: New(testConfig(records), ledger{}), random: rand.New(rand.NewPCG(seed, 0)), reached: reached}
			r.change(func(tx *storage.Tx) { r.want.id = r.Open(tx, fmt.Sprint(seed)) })
			moves := []func(){r.submit, r.submit, r.claim, r.claim, r.claim, r.expire, r.expire, r.crash, r.write, r.write, r.write, r.stop, r.steer, r.decide}
			if seed%4 == 0 { // Workers that only ever die.
				moves = []func(){r.submit, r.claim, r.expire, r.crash}
			}
			for move := range 120 {
				if moves[r.random.IntN(len(moves))](); !r.agrees() {
					t.Fatalf("seed %d, move %d", seed, move)
				}
			}
			for len(r.want.line) > 0 {
				if r.expire(); r.want.parked {
					r.decide()
				}
				if r.claim(); r.want.holder != nil {
					r.finish(r.want.holder)
				}
			}
			if !r.agrees() {
				t.Fatalf("seed %d, at the end", seed)
			}
		}
		for _, what := range []string{"full", "exhausted", "resumed", "fenced", "merged", "decided", "stopped"} {
			if reached[what] == 0 {
				t.Errorf("no history reached %q", what)
			}
		}
	})
}

func (r *trial) change(change func(*storage.Tx)) {
	r.Helper()
	if err := r.do(r.Context(), change); err != nil {
		r.Fatal(err)
	}
}

func (r *trial) note(what string, happened bool) bool {
	if happened {
		r.reached[what]++
	}
	return happened
}

func (r *trial) submit() {
	r.change(func(tx *storage.Tx) {
		run, _, err := r.Submit(tx, r.want.id, agent.Input{Text: "question"})
		if full := r.note("full", len(r.want.line) > r.config.MaxQueued); full != errors.Is(err, ErrQueueFull) {
			r.Errorf("Submit gave %v with %d in line", err, len(r.want.line))
		} else if !full {
			r.want.line = append(r.want.line, run.ID)
		}
	})
}

func (r *trial) claim() {
	worker := lease{r.Runner, r.want.id, fmt.Sprint(r.random.Uint64())}
	j, err := worker.claim(r.Context())
	r.solitary.leave(worker.token) // Each worker stands for a process of its own.
	free := len(r.want.line) > 0 && !r.want.reserved
	if free && r.note("exhausted", r.want.attempts == maxAttempts) {
		r.want.end(0, agent.ReasonFailed)
		free = false
	}
	if err != nil || (j != nil) != free {
		r.Fatalf("claim gave %v, %v; want a run: %v", j, err, free)
	} else if !free {
		return
	}
	if r.want.parked { // Its time was up.
		r.want.steps++
	}
	if j.run.ID != r.want.line[0] || len(j.run.Steps) != r.want.steps {
		r.Errorf("claimed %s at step %d, want %s at %d", j.run.ID, len(j.run.Steps), r.want.line[0], r.want.steps)
	}
	r.note("resumed", r.want.steps > 0 && r.want.attempts > 0)
	r.want.holder, r.want.reserved, r.want.parked, r.want.started, r.want.attempts = j, true, false, true, r.want.attempts+1
	r.workers = append(r.workers, j)
}

func (r *trial) expire() {
	r.change(func(tx *storage.Tx) {
		session, _ := sessions.Get(tx, r.want.id)
		session.LeaseUntil, r.want.reserved = time.Time{}, false
		r.putSession(tx, session)
	})
}

func (r *trial) crash() { r.workers = r.workers[:max(0, len(r.workers)-1)] }

// fenced checks that a write succeeded exactly if its worker held the lease.
func (r *trial) fenced(j *job, err error) bool {
	r.Helper()
	fenced := r.note("fenced", j != r.want.holder)
	if fenced != errors.Is(err, errLeaseLost) || !fenced && err != nil && !errors.Is(err, errSteered) {
		r.Errorf("a write gave %v, and should be fenced: %v", err, fenced)
	}
	return fenced
}

func (r *trial) finish(j *job) {
	run := j.run
	if !r.fenced(j, j.write(r.Context(), func(tx *storage.Tx, session head) {
		j.finish(tx, session, &run, agent.Outcome{Reason: agent.ReasonFinished})
	})) {
		r.want.end(0, agent.ReasonFinished)
	}
}

func (r *trial) write() {
	if len(r.workers) == 0 {
		return
	}
	switch j, move := r.workers[max(0, len(r.workers)-1-r.random.IntN(4)/3)], r.random.IntN(7); move {
	case 0, 1:
		r.finish(j)
	case 2:
		if !r.fenced(j, j.handBack(r.Context())) {
			r.want.holder, r.want.reserved, r.want.attempts = nil, false, r.want.attempts-1
		}
	case 3:
		if !r.fenced(j, j.park(r.Context(), j.run)) {
			r.want.holder, r.want.reserved, r.want.parked, r.want.attempts = nil, true, true, r.want.attempts-1
		}
	default:
		if r.fenced(j, j.add(r.Context(), agent.Step{Kind: agent.StepInstruction})) {
			return
		}
		for r.want.steps++; r.note("merged", r.want.steering > 0); r.want.steps++ {
			r.want.end(1, agent.ReasonMerged)
		}
	}
}

func (r *trial) stop() {
	chosen := slices.DeleteFunc(slices.Clone(r.want.line), func(string) bool { return r.random.IntN(2) == 0 })
	r.change(func(tx *storage.Tx) {
		r.Stop(tx, r.want.id, func(run agent.Run) bool { return slices.Contains(chosen, run.ID) })
	})
	for _, id := range chosen {
		r.note("stopped", true)
		r.want.end(slices.Index(r.want.line, id), agent.ReasonAborted)
	}
}

func (r *trial) steer() {
	if last := len(r.want.line) - 1; last > r.want.steering {
		id := r.want.line[last]
		r.change(func(tx *storage.Tx) {
			run, _ := Load(tx, id)
			r.Steer(tx, run)
		})
		r.want.steering++
		r.want.line = slices.Insert(r.want.line[:last], r.want.steering, id)
	}
}

func (r *trial) decide() {
	if len(r.want.line) == 0 {
		return
	}
	r.change(func(tx *storage.Tx) {
		if run, _ := Load(tx, r.want.line[0]); r.Decide(tx, run, "user", Allow) != r.want.parked {
			r.Errorf("a run that is %s was decided: %v", run.Status, !r.want.parked)
		}
	})
	if r.note("decided", r.want.parked) {
		r.want.reserved, r.want.parked, r.want.steps = false, false, r.want.steps+1
	}
}

// agrees compares the store with what is expected.
func (r *trial) agrees() bool {
	var line, history []string
	var got [2][]string
	r.change(func(tx *storage.Tx) {
		for i, run := range r.Work(tx, r.want.id).Runs(tx) {
			if line = append(line, run.ID); run.Over() || i > 0 && run.Status != agent.StatusQueued {
				r.Errorf("run %d in line is %s", i, run.Status)
			}
		}
		for _, entry := range histories.All(tx, r.want.id) {
			history = append(history, entry.Run)
		}
		got = [2][]string{endings.All(tx, r.want.id), deliveries.All(tx, r.want.id)}
	})
	due, err := r.config.Records.Due(r.Context(), r.dueKey(), time.Now().Add(2*time.Hour), 10)
	if err != nil || slices.Contains(due, r.want.id) != (len(line) > 0) {
		r.Errorf("due: %v, %v, with %d in line", due, err, len(line))
	}
	if diff := cmp.Diff([][]string{r.want.line, r.want.history, r.want.endings, r.want.deliveries}, [][]string{line, history, got[0], got[1]}, cmpopts.EquateEmpty()); diff != "" {
		r.Errorf("line, history, endings and deliveries, -want +got:\n%s", diff)
	}
	return !r.Failed()
}
