package schedule

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

// flaky refuses commits until something is logged, and tells of the next.
type flaky struct {
	storage.Records
	log       *bytes.Buffer
	committed func()
}

func (f flaky) Commit(ctx context.Context, batch storage.Batch) error {
	if f.log.Len() == 0 {
		return errors.New("the disk is full")
	}
	defer f.committed()
	return f.Records.Commit(ctx, batch)
}

type countingChats struct{ submitted int }

func (*countingChats) Allowed(*storage.Tx, agent.Input) bool { return true }

func (c *countingChats) Submit(*storage.Tx, agent.Input) bool {
	c.submitted++
	return true
}

func TestAScheduleWhoseCommitFailsIsLoggedAndFiresLater(t *testing.T) {
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "records.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	if err := storage.Do(t.Context(), records, func(tx *storage.Tx) { put(tx, "7", []Entry{{Next: time.Now()}}) }); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))

	ctx, stop := context.WithCancel(t.Context())
	chats := &countingChats{}
	if err := Serve(ctx, flaky{records, &log, stop}, chats); err != nil {
		t.Fatal(err)
	}
	if chats.submitted != 2 || !strings.Contains(log.String(), "the disk is full") {
		t.Errorf("it was tried %d times, and the log says: %s", chats.submitted, &log)
	}
}
