package files

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

const (
	// discardKey holds a bucket's mark and a prefix of keys, for each deletion
	// that a commit has decided on. It is also the topic that announces them.
	discardKey                   = "due:discard"
	attachmentMark, artifactMark = "attachments:", "artifacts:"
	discardRetry                 = 30 * time.Second
)

// DiscardAttachments has attachments deleted, with all that was made from them
// in their bucket, soon after the transaction commits.
func (s *Store) DiscardAttachments(tx *storage.Tx, attachments []agent.Attachment) {
	for _, a := range attachments {
		discard(tx, attachmentMark+a.Ref)
		discard(tx, attachmentMark+a.SessionID+derivedPrefix)
	}
}

// DiscardSession is DiscardAttachments for all that was ever stored for a session,
// whether or not that still lists it, and for uploads that a crash cut short.
func DiscardSession(tx *storage.Tx, sessionID string) { discard(tx, attachmentMark+sessionID+"/") }

// DiscardDerived has what KeepDerived stored under names with a prefix deleted soon after a time.
func DiscardDerived(tx *storage.Tx, sessionID, prefix string, at time.Time) {
	tx.Schedule(discardKey, attachmentMark+sessionID+derivedPrefix+prefix, at)
}

// DiscardArtifact is DiscardAttachments for an artifact.
func DiscardArtifact(tx *storage.Tx, artifact agent.Artifact) { discard(tx, artifactMark+artifact.Ref) }

// DiscardArtifacts is DiscardArtifact for every version of all that a session made.
func DiscardArtifacts(tx *storage.Tx, sessionID string) { discard(tx, artifactMark+sessionID+"/") }

func discard(tx *storage.Tx, member string) {
	tx.Schedule(discardKey, member, time.Now())
	tx.Publish(discardKey, member)
}

// ServeDiscards deletes what is discarded, until ctx ends.
func (s *Store) ServeDiscards(ctx context.Context, records storage.Records) error {
	due, err := storage.Watch(ctx, records, discardKey, discardKey, discardRetry)
	if err != nil {
		return err
	}
	for member := range due {
		if err := s.purge(ctx, records, member); err != nil && ctx.Err() == nil {
			slog.Warn("a deleted file is still in storage, and will be tried again", "error", err)
		}
	}
	return nil
}

// Purge deletes what has been discarded so far.
func (s *Store) Purge(ctx context.Context, records storage.Records) error {
	for {
		due, err := records.Due(ctx, discardKey, time.Now(), 1)
		if err != nil || len(due) == 0 {
			return err
		}
		if err := s.purge(ctx, records, due[0]); err != nil {
			return err
		}
	}
}

func (s *Store) purge(ctx context.Context, records storage.Records, member string) error {
	bucket := s.Attachments
	if strings.HasPrefix(member, artifactMark) {
		bucket = s.Artifacts
	}
	_, prefix, _ := strings.Cut(member, ":")
	err := bucket.Blobs.DeletePrefix(ctx, prefix)
	if err == nil && !strings.HasPrefix(prefix, bucket.Folder) { // A session can have files in the folder and outside it.
		err = bucket.Blobs.DeletePrefix(ctx, bucket.Folder+prefix)
	}
	if err != nil {
		return err
	}
	slog.Debug("deleted from storage", "prefix", member)
	return storage.Do(ctx, records, func(tx *storage.Tx) { tx.Unschedule(discardKey, member) })
}
