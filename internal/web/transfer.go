package web

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// transferLease is how long a run still waits for a file whose receiver has died.
const transferLease = 30 * time.Second

// transfer is one file on its way through a link. While it lasts, the run that has the
// link's last file waits for it, so that files which are sent together are read together.
type transfer struct {
	Uploads
	token, id string
}

// take stores one file, and hands it to a run.
func (u Uploads) take(r *http.Request, name string, content io.Reader) answer {
	x := transfer{u, r.PathValue("token"), rand.Text()}
	// What has begun is ended, even if the sender has left.
	lasting := context.WithoutCancel(r.Context())
	session, said := x.begin(lasting)
	if said.refuses() {
		return said
	}
	stopRenewing := x.renew(lasting)
	file, said := x.store(r.Context(), session, name, content)
	stopRenewing()

	wait := pause(r)
	if r.Context().Err() != nil { // A sender who has left may have cancelled the files that were announced.
		wait = min(wait, shortPause)
	}
	err := x.withTicket(lasting, wait, func(tx *storage.Tx, t *ticket) {
		delete(t.Arriving, x.id)
		if file != nil {
			said = x.handOver(tx, t, *file, t.due(wait))
		}
	})
	if err != nil {
		return storageDown
	}
	return said
}

// withTicket changes the link's ticket, and has its run wait for a pause and for what is then arriving.
// If the ticket was forgotten, change gets an empty one, which is not kept.
func (x transfer) withTicket(ctx context.Context, pause time.Duration, change func(*storage.Tx, *ticket)) error {
	return storage.Do(ctx, x.Records, func(tx *storage.Tx) {
		t, found := loadTicket(tx, x.token)
		change(tx, &t)
		if found {
			t.save(tx, x.token)
			x.Inbox.Postpone(tx, t.Run, t.due(pause))
		}
	})
}

// begin returns the session that the file will join and be deleted with, which /new may have changed.
func (x transfer) begin(ctx context.Context) (session agent.Session, refusal answer) {
	err := x.withTicket(ctx, 0, func(tx *storage.Tx, t *ticket) {
		switch {
		case t.expired():
			refusal = linkDead
		case t.full():
			refusal = linkFull.with(uploadsPerLink)
		default:
			session.ID, refusal = x.Inbox.Session(tx, t.Input), answer{}
			t.Arriving[x.id] = time.Now().Add(transferLease)
		}
	})
	if err != nil {
		return session, storageDown
	}
	return session, refusal
}

// renew keeps the transfer's lease until stop is called.
func (x transfer) renew(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(transferLease / 3):
				// Failing this, the file gets a run of its own.
				_ = x.withTicket(ctx, 0, func(_ *storage.Tx, t *ticket) { t.Arriving[x.id] = time.Now().Add(transferLease) })
			}
		}
	})
	return func() {
		close(stopped)
		renewing.Wait()
	}
}

// storedFile is a file in storage that no run has yet.
type storedFile struct {
	agent.Attachment
	// digest is of its name and content.
	digest string
}

// store returns the file, or else why it was not stored.
func (x transfer) store(ctx context.Context, session agent.Session, name string, content io.Reader) (*storedFile, answer) {
	body := &incoming{Reader: http.MaxBytesReader(nil, io.NopCloser(content), x.Limit), digest: sha256.New()}
	_, _ = fmt.Fprintf(body.digest, "%q", name)
	stored, err := x.Files.Attach(ctx, session, name, body)
	_, isTooLarge := errors.AsType[*http.MaxBytesError](body.err)
	failure, hasFailed := errors.AsType[*agent.Failure](err)
	switch {
	case err == nil:
		return &storedFile{stored, hex.EncodeToString(body.digest.Sum(nil))}, answer{}
	case isTooLarge:
		return nil, tooLarge.with(i18n.Size(x.Limit))
	case errors.Is(body.err, errEmpty):
		return nil, empty.with(name)
	case body.err != nil:
		return nil, cutShort.with(name)
	case hasFailed && failure.Code == agent.CodeUnreadable:
		return nil, unreadable.with(i18n.Failure(failure))
	}
	return nil, storageDown
}

// handOver gives a file to the link's run, or discards it.
func (x transfer) handOver(tx *storage.Tx, t *ticket, file storedFile, due time.Time) answer {
	discard := func(why answer) answer {
		x.Files.DiscardAttachments(tx, []agent.Attachment{file.Attachment})
		return why
	}
	if !x.honours(tx, *t) {
		return discard(notTaken)
	}
	if isRepeat(tx, *t, file) {
		return discard(repeated.with(file.Name))
	}
	input := t.Input
	input.Uploads = []agent.Upload{{Name: file.Name, Size: file.Size, Key: file.ID, Stored: &file.Attachment}}
	input.Due = due
	runID, taken := x.Inbox.Gather(tx, t.Run, input)
	if !taken {
		return discard(notTaken)
	}
	tx.Replicate()
	t.Run, t.Taken[file.digest] = runID, runID
	t.Used++
	return received.with(file.Name, i18n.Size(file.Size))
}

// isRepeat reports whether the same file has its answer, or will have, as when a browser repeats
// a request whose response was lost. After a stop or a failure, sending it again is meant.
func isRepeat(tx *storage.Tx, t ticket, file storedFile) bool {
	runID, seen := t.Taken[file.digest]
	if !seen {
		return false
	}
	run, found := runner.Load(tx, runID)
	wasGivenUp := run.Status == agent.StatusStopped || run.Status == agent.StatusFailed
	return found && run.SessionID == file.SessionID && !wasGivenUp
}

var errEmpty = errors.New("the file is empty")

// incoming digests a file as it is read, and keeps the error that its sender caused.
type incoming struct {
	io.Reader
	digest hash.Hash
	size   int64
	err    error
}

func (in *incoming) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	in.digest.Write(p[:n])
	in.size += int64(n)
	if errors.Is(err, io.EOF) && in.size == 0 {
		err = errEmpty
	}
	if !errors.Is(err, io.EOF) {
		in.err = err
	}
	return n, err
}
