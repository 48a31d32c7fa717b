package explore

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/feature"
	"nightjar/internal/files"
	"nightjar/storage"
	"nightjar/storage/diskstore"
	"nightjar/storage/sqlitestore"
)

type counted struct {
	storage.Records
	commits atomic.Int32
}

func (c *counted) Commit(ctx context.Context, batch storage.Batch) error {
	c.commits.Add(1)
	return c.Records.Commit(ctx, batch)
}

type openDoors struct{ feature.Chats }

func (openDoors) Allowed(*storage.Tx, agent.Input) bool { return true }

// linked returns an explorer, and the path of a link to a log that is large enough to need a turn.
func linked(t *testing.T) (_ *Explorer, _ *counted, path string) {
	database := must(sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "records")))
	t.Cleanup(func() { database.Close() })
	records, store := &counted{Records: database}, newStore(t)
	lines := strings.Repeat("2025-03-01T10:00:00Z INFO opened\n", 40_000)
	log := must(store.Attach(t.Context(), agent.Session{ID: "session"}, "app.log", strings.NewReader(lines)))
	must(0, storage.Do(t.Context(), records, func(tx *storage.Tx) {
		storage.List[agent.Attachment]("attachments").Push(tx, "session", time.Hour, log)
		path, _, _ = Link(tx, &url.URL{Path: "/"}, "session", agent.Input{})
	}))
	records.commits.Store(0)
	return New(records, &analysis.Reader{Files: store, Jobs: analysis.NewJobs(1)}, openDoors{}), records, path
}

func TestAViewWritesOnceToPutOffItsIndexsDeletion(t *testing.T) {
	x, records, path := linked(t)
	linkEnds := time.Now().Add(life)
	isDue := func(at time.Time) bool { return len(must(records.Due(t.Context(), "due:discard", at, 1))) > 0 }
	if !isDue(linkEnds) {
		t.Error("an index would outlive a link that is never opened")
	}
	must(0, storage.Do(t.Context(), records.Records, func(tx *storage.Tx) { analysis.DiscardIndexes(tx, "session", time.Now()) }))
	mux, response := http.NewServeMux(), httptest.NewRecorder()
	x.Mount(mux)
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	if commits := records.commits.Load(); !strings.Contains(response.Body.String(), "opened") || commits != 1 {
		t.Errorf("status %d, after %d commits", response.Code, commits)
	}
	if isDue(linkEnds.Add(-time.Minute)) || !isDue(time.Now().Add(life)) {
		t.Error("the index is not deleted an hour after its use")
	}
}

func TestAViewWaitsForALogJobsTurnUntilItsReaderLeaves(t *testing.T) {
	x, _, path := linked(t)
	token := strings.TrimPrefix(path, "/x/")
	release := must(x.reader.Jobs.Await(t.Context()))
	impatient, leave := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer leave()
	if _, err := x.view(impatient, token, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no turn to be had, got %v", err)
	}
	release()
	if _, err := x.view(t.Context(), token, nil); err != nil {
		t.Error(err)
	}
}

func TestOneReplicaPreparesALink(t *testing.T) {
	x, records, path := linked(t)
	other, token := New(records, x.reader, x.chats), strings.TrimPrefix(path, "/x/")
	if !x.claim(t.Context(), token) || other.claim(t.Context(), token) || other.claim(t.Context(), "unknown") {
		t.Error("the first claim alone should hold")
	}
}

type brokenDoors struct{ feature.Chats }

func (brokenDoors) Allowed(*storage.Tx, agent.Input) bool { panic("made up") }

func TestAPanicWhileALinkIsPreparedCostsNoView(t *testing.T) {
	x, records, path := linked(t)
	token := strings.TrimPrefix(path, "/x/")
	New(records, x.reader, brokenDoors{}).prepare(t.Context(), token)
	if _, err := x.view(t.Context(), token, nil); err != nil {
		t.Error(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t testing.TB) *files.Store {
	return &files.Store{Attachments: files.Bucket{Blobs: must(diskstore.Open(t.TempDir(), time.Hour)), Retention: time.Hour}}
}
