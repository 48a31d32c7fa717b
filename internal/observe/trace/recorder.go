package trace

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

const (
	// flushEvery is the longest that a fact waits, and so what a crash can lose.
	flushEvery = time.Second
	// linger lets an answer leave before its run's facts are written.
	linger = 10 * time.Millisecond
	// runsPerCommit keeps a commit short, since answers may be waiting for the store.
	runsPerCommit = 8
	writeTimeout  = 5 * time.Second
)

// Options say what a Recorder records.
type Options struct {
	// Snapshots adds a masked copy of each request to the model.
	Snapshots bool
	// Observe, if set, sees each fact of this process's events as it happens. It
	// sees a run's end once that is stored, in just one of the processes that record.
	Observe func(agent.TraceFact)
}

// Recorder stores the facts of one process's runs, away from their own commits.
type Recorder struct {
	store        Store
	options      Options
	urgent       chan struct{}
	closed, done chan struct{}

	mu        sync.Mutex
	unwritten map[string][]agent.TraceFact
}

// Record starts a Recorder. Close ends it.
func (s Store) Record(options Options) *Recorder {
	if options.Observe == nil {
		options.Observe = func(agent.TraceFact) {}
	}
	r := &Recorder{
		store: s, options: options, unwritten: map[string][]agent.TraceFact{},
		urgent: make(chan struct{}, 1), closed: make(chan struct{}), done: make(chan struct{}),
	}
	go r.serve()
	return r
}

// Listen is the listener for agent.Listen. It never waits on the store.
func (r *Recorder) Listen(event agent.Event) {
	if event.Passing() {
		return
	}
	run := event.Run
	facts := r.derive(event)
	r.mu.Lock()
	r.unwritten[run.ID] = append(r.unwritten[run.ID], facts...)
	r.mu.Unlock()
	for _, fact := range facts {
		r.options.Observe(withIDs(*run, fact))
	}
	if event.Kind == agent.EventRunEnd || event.Kind == agent.EventCompaction {
		select {
		case r.urgent <- struct{}{}:
		default:
		}
	}
}

// Close writes what is left.
func (r *Recorder) Close() {
	close(r.closed)
	<-r.done
}

func (r *Recorder) serve() {
	defer close(r.done)
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	for {
		select {
		case <-r.urgent:
			time.Sleep(linger)
			r.flush(nil)
		case <-tick.C:
			r.sweep()
		case <-r.closed:
			r.sweep()
			return
		}
	}
}

// sweep also settles the runs that no event announces: those that were stopped
// in a queue, forgotten, or ended by a process that then died.
func (r *Recorder) sweep() {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	due, _ := r.store.Records.Due(ctx, unsettled, time.Now(), maxUnsettled) // They stay due until the store is back.
	r.flush(due)
}

// flush drops what it cannot write, so that an outage costs no memory.
func (r *Recorder) flush(due []string) {
	r.mu.Lock()
	fresh := r.unwritten
	r.unwritten = map[string][]agent.TraceFact{}
	r.mu.Unlock()
	for _, id := range due {
		fresh[id] = slices.Clip(fresh[id])
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(fresh)), runsPerCommit) {
		if err := r.write(ids, fresh); err != nil {
			slog.Warn("trace facts were not stored", "run", ids[0], "error", err)
			return
		}
	}
}

// write settles runs in one commit. If one is damaged, it settles the others and gives that one up.
func (r *Recorder) write(ids []string, fresh map[string][]agent.TraceFact) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	var ended []agent.TraceFact
	err := storage.Do(ctx, r.store.Records, func(tx *storage.Tx) { ended = r.store.settle(tx, ids, fresh) })
	switch isDamaged := errors.Is(err, storage.ErrDamaged); {
	case isDamaged && len(ids) > 1:
		return errors.Join(r.write(ids[:len(ids)/2], fresh), r.write(ids[len(ids)/2:], fresh))
	case isDamaged:
		slog.Warn("a run is left out of the traces", "run", ids[0], "error", err)
		return storage.Do(ctx, r.store.Records, func(tx *storage.Tx) { tx.Unschedule(unsettled, ids[0]) })
	case err != nil:
		return err
	}
	for _, fact := range ended {
		r.options.Observe(fact)
	}
	return nil
}
