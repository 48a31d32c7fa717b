package bot

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/files"
	"nightjar/internal/testkit/telegramtest"
	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

func TestAPanicInIntakeIsToldOnceAndTheNextUpdateIsTaken(t *testing.T) {
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	server := telegramtest.New(t)
	faulty := runner.Feature{Changed: func(*storage.Tx, agent.Run) { panic("made up") }}
	b, err := New(t.Context(), Config{
		Token: server.Token, APIURL: server.URL, Allowed: []int64{1}, Holder: "only", Files: &files.Store{},
		Runner: runner.Config{Records: records, Features: []runner.Feature{faulty}, MaxConcurrent: 1, Lease: time.Minute},
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = b.Serve(ctx) })
	defer serving.Wait()
	defer stop()

	chat := server.Chat(1)
	update := chat.Say("hello")
	if text := chat.Next().Text; !strings.Contains(text, "couldn't take that") {
		t.Errorf("got %q", text)
	}
	server.Redeliver(update)
	chat.Say("/help")
	if text := chat.Next().Text; !strings.Contains(text, "/status") {
		t.Errorf("got %q", text)
	}
}
