package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"nightjar/internal/files"
	"nightjar/internal/logs"
	"nightjar/storage"
)

const indexPrefix = "index-"

// Index is the open index of a log. Name tells it from that of any other.
type Index struct {
	*logs.Index
	io.Closer
	Name string
}

// OpenIndex opens a log's index, which it writes beside the attachments if there is none yet. Reading it takes a turn, as its log would.
func (r *Reader) OpenIndex(ctx context.Context, log Log) (*Index, error) {
	for _, entry := range log.Entries {
		if err := awaitTurn(ctx, entry.File); err != nil {
			return nil, err
		}
	}
	session, name := log.Entries[0].SessionID, indexPrefix+log.identity
	blob, err := r.Files.OpenDerived(ctx, session, name)
	if errors.Is(err, storage.ErrNotFound) {
		if err = r.writeIndex(ctx, log, name); err == nil {
			blob, err = r.Files.OpenDerived(ctx, session, name)
		}
	}
	if err != nil {
		return nil, err
	}
	size, err := blob.Seek(0, io.SeekEnd)
	var index *logs.Index
	if err == nil {
		index, err = log.OpenIndex(blob, size)
	}
	if err != nil {
		return nil, errors.Join(err, blob.Close())
	}
	return &Index{index, blob, name}, nil
}

func (r *Reader) writeIndex(ctx context.Context, log Log, name string) error {
	content, sink := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		defer func() {
			if problem := recover(); problem != nil { // No caller could catch it on this goroutine.
				sink.CloseWithError(fmt.Errorf("internal error in the index: %v", problem))
			}
		}()
		sink.CloseWithError(log.WriteIndex(ctx, sink))
	}()
	err := r.Files.KeepDerived(ctx, log.Entries[0].SessionID, name, content)
	content.CloseWithError(err)
	<-written
	if err == nil {
		slog.Debug("indexed", "session", log.Entries[0].SessionID, "events", log.Analysis.Events)
	}
	return err
}

// DiscardIndexes has a session's indexes deleted at a time, in place of any that was set before.
// They hold all that its logs do, and so must not outlive the need for them.
func DiscardIndexes(tx *storage.Tx, sessionID string, at time.Time) {
	files.DiscardDerived(tx, sessionID, indexPrefix, at)
}
