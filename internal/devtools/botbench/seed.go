package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"nightjar/agent"
	"nightjar/agent/openai"
	"nightjar/agent/runner"
	"nightjar/internal/observe/trace"
	"nightjar/internal/testkit/modeltest"
	"nightjar/storage"
	"nightjar/storage/redisstore"
	"nightjar/storage/sqlitestore"
)

const (
	seedRetention = 24 * time.Hour
	seedBatch     = 200
)

// seed stores n completed runs, each in a chat of its own, by making one and
// copying what that wrote under other ids.
func (b *bot) seed(n int) {
	log.Printf("%s: storing %d runs", b.setup, n)
	ctx := context.Background()
	records := b.open(ctx)
	defer records.Close()
	chat, written := uuid.NewString(), &recording{Records: records}
	run := b.runOnce(ctx, written, chat)

	for ; n > 1; n -= seedBatch {
		batch := storage.Batch{ID: rand.Text()}
		for range min(n-1, seedBatch) {
			id := uuid.NewString()
			ids := strings.NewReplacer(run.ID, id, run.SessionID, uuid.NewString(), chat, uuid.NewString())
			for _, op := range written.ops {
				key := ids.Replace(op.Key)
				if rest, indexed := strings.CutSuffix(op.Key, ":"+run.ID[:trace.MinPrefix]); indexed {
					key = rest + ":" + id[:trace.MinPrefix]
				}
				if key != op.Key || op.Kind == storage.OpTrim || bytes.Contains(op.Value, []byte(run.ID)) {
					op.Key, op.Value = key, []byte(ids.Replace(string(op.Value)))
					batch.Ops = append(batch.Ops, op)
				}
			}
		}
		b.must(records.Commit(ctx, batch))
	}
}

func (b *bot) open(ctx context.Context) (records storage.Records) {
	var err error
	if b.redis != nil {
		tag, _, _ := strings.Cut(b.telegram.Token, ":")
		records, err = redisstore.Open(ctx, redisstore.Config{URL: b.redis.URL, Tag: tag})
	} else {
		records, err = sqlitestore.Open(ctx, filepath.Join(b.dir, "nightjar.db"))
	}
	b.must(err)
	return records
}

func (b *bot) runOnce(ctx context.Context, records storage.Records, chat string) (run agent.Run) {
	traces := trace.Store{Records: records, Retention: seedRetention}
	recorder := traces.Record(trace.Options{})
	defer recorder.Close()
	loop := &agent.Loop{
		Models: agent.Models{Default: openai.New(openai.Config{BaseURL: b.model.URL, APIKey: b.model.Key, Model: b.model.Model})},
		Limits: agent.Limits{Steps: 1, Run: giveUp, ModelSilence: giveUp, Tool: giveUp}, Events: agent.Listen(recorder.Listen),
	}
	defer loop.Events.Close()
	runs := runner.New(runner.Config{
		Records: records, Loop: loop, Mask: func(text string, _ bool) string { return text }, Features: []runner.Feature{traces.Feature()},
		MaxMessages: 2, Retention: seedRetention, Lease: giveUp,
	}, nobody{})
	b.model.Script(modeltest.Text(answer))
	b.must(storage.Update(ctx, records, func(tx *storage.Tx) (err error) {
		run, _, err = runs.Submit(tx, runs.Open(tx, chat), agent.Input{Text: question, User: chat, Chat: chat})
		return err
	}))
	run, err := runs.Await(ctx, run)
	if err == nil && run.Status != agent.StatusCompleted {
		err = fmt.Errorf("the run to be copied is %s", run.Status)
	}
	b.must(err)
	return run
}

// nobody is a channel that has no uploads and says nothing.
type nobody struct{ runner.Channel }

func (nobody) Name() string                                { return "telegram" }
func (nobody) Recorded(*storage.Tx, agent.Run, agent.Step) {}
func (nobody) Ended(*storage.Tx, agent.Run)                {}

// recording notes the writes that last: those to lists, and each record's final one.
type recording struct {
	storage.Records
	mu  sync.Mutex
	ops []storage.Op
}

func (r *recording) Commit(ctx context.Context, batch storage.Batch) error {
	if err := r.Records.Commit(ctx, batch); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, op := range batch.Ops {
		switch op.Kind {
		case storage.OpPut:
			r.ops = append(slices.DeleteFunc(r.ops, func(earlier storage.Op) bool { return earlier.Key == op.Key }), op)
		case storage.OpPush, storage.OpTrim:
			r.ops = append(r.ops, op)
		}
	}
	return nil
}
