// Package files keeps a session's attachments and artifacts, each kind in its
// own bucket with its own retention, and finds them by name.
package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/gabriel-vasile/mimetype"
	"github.com/google/uuid"

	"nightjar/agent"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

var (
	// ErrGone says that a file has expired or was deleted.
	ErrGone = errors.New("the file has expired")
	// errStorage stands in for errors that name the server's paths and hosts.
	errStorage = errors.New("the file storage is unavailable or full")
)

// Bucket is where one kind of file is kept, and for how long.
type Bucket struct {
	Blobs     storage.Blobs
	Retention time.Duration
	// Folder, if set, starts the key of each new file, and ends in a slash.
	Folder string
}

// Store holds the files of all sessions.
type Store struct {
	Attachments, Artifacts Bucket
	// AwaitTurn, if set, is called before a document's text is extracted, which is heavy work.
	AwaitTurn func(context.Context) (done func(), err error)
}

// Attach stores an upload, under a name that no other file of the session has.
func (s *Store) Attach(ctx context.Context, session agent.Session, name string, content io.Reader) (agent.Attachment, error) {
	source := &watched{Reader: content}
	buffered := bufio.NewReader(source)
	head, _ := buffered.Peek(buffered.Size()) // The source keeps any error.
	kind := mimetype.Detect(head)

	file := s.Attachments.describe(session.ID, freeName(session, cleanName(name)), kind.String())
	if err := s.Attachments.Blobs.Put(ctx, file.Ref, buffered); source.err != nil {
		return agent.Attachment{}, source.err
	} else if err != nil {
		return agent.Attachment{}, notStored(hide(ctx, err))
	}
	file.Size = source.size
	what, _, _ := strings.Cut(file.MediaType, ";")
	attachment := agent.Attachment{File: file, OriginalName: name, Summary: what + ", " + i18n.Size(file.Size)}
	if !kind.Is(pdfType) {
		return attachment, nil
	}
	textSize, err := s.extractText(ctx, s.Attachments, file)
	if err != nil {
		_ = s.Attachments.Blobs.DeletePrefix(ctx, file.Ref) // Failing this, it expires.
		return agent.Attachment{}, notStored(err)
	}
	attachment.TextSize = textSize
	attachment.Summary += "; read_file gives its text, without pictures"
	return attachment, nil
}

// notStored makes a fault of the storage a failure, which can be told in any language.
func notStored(err error) error {
	if errors.Is(err, errStorage) {
		return agent.Failf(agent.CodeUploadFailed, "%v", err).At(agent.Obstacle{Code: agent.ObstacleNoStorage})
	}
	return err
}

// Adopt gives an attachment a name that no other file of the session has.
func (s *Store) Adopt(session agent.Session, stored agent.Attachment) agent.Attachment {
	stored.Name, stored.Key = freeName(session, stored.Name), stored.ID
	return stored
}

// OpenAttachment opens an attachment as it was sent.
func (s *Store) OpenAttachment(ctx context.Context, attachment agent.Attachment) (storage.Blob, error) {
	return s.Attachments.open(ctx, attachment.File)
}

// watched counts what it reads, and repeats the error that cut it short.
type watched struct {
	io.Reader
	size int64
	err  error
}

func (w *watched) Read(p []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.Reader.Read(p)
	w.size += int64(n)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// SaveText is Save for a plain text.
func (s *Store) SaveText(ctx context.Context, scope agent.Scope, name, text string) (agent.Artifact, error) {
	return s.Save(ctx, scope, agent.KindFile, name, "text/plain; charset=utf-8", []byte(text))
}

// SaveReport stores a page, and beside it the Markdown that the model reads
// back when it is asked for a revision.
func (s *Store) SaveReport(ctx context.Context, scope agent.Scope, title, page, markdown string) (agent.Artifact, error) {
	artifact, err := s.Save(ctx, scope, agent.KindReport, slug(title, "report")+".html", "text/html; charset=utf-8", []byte(page))
	if err != nil {
		return artifact, err
	}
	artifact.Title = agent.Clip(strings.Join(strings.Fields(title), " "), 200)
	return artifact, hide(ctx, s.Artifacts.Blobs.Put(ctx, artifact.Ref+markdownSuffix, strings.NewReader(markdown)))
}

// SavePicture stores a PNG under a name that is made of its title.
func (s *Store) SavePicture(ctx context.Context, scope agent.Scope, title, caption string, png []byte) (agent.Artifact, error) {
	artifact, err := s.Save(ctx, scope, agent.KindPicture, slug(title, "report")+".png", "image/png", png)
	artifact.Title = caption
	return artifact, err
}

const markdownSuffix = ".md"

// Save stores any bytes as an artifact. It joins the session with the tool's result.
func (s *Store) Save(ctx context.Context, scope agent.Scope, kind agent.ArtifactKind, name, mediaType string, content []byte) (agent.Artifact, error) {
	file := s.Artifacts.describe(scope.Session.ID, artifactName(scope.Session, cleanName(name)), mediaType)
	file.Size = int64(len(content))
	err := s.Artifacts.Blobs.Put(ctx, file.Ref, bytes.NewReader(content))
	return agent.Artifact{File: file, RunID: scope.RunID, Kind: kind}, hide(ctx, err)
}

func (b Bucket) describe(sessionID, name, mediaType string) agent.File {
	id, now := uuid.NewString(), time.Now()
	return agent.File{
		ID: id, SessionID: sessionID, Name: name, MediaType: mediaType,
		Ref: b.Folder + sessionID + "/" + id, Created: now, Expires: now.Add(b.Retention),
	}
}

// OpenArtifact opens an artifact as it is delivered.
func (s *Store) OpenArtifact(ctx context.Context, artifact agent.Artifact) (storage.Blob, error) {
	return s.Artifacts.open(ctx, artifact.File)
}

// open enforces retention, since buckets expire files only some time later.
func (b Bucket) open(ctx context.Context, file agent.File) (storage.Blob, error) {
	if file.Expired() {
		return nil, ErrGone
	}
	blob, err := b.Blobs.Open(ctx, file.Ref)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, ErrGone
	}
	if err != nil {
		return nil, hide(ctx, err)
	}
	return discreet{blob, ctx}, nil
}

// discreet is a blob whose errors are fit for anyone.
type discreet struct {
	storage.Blob
	ctx context.Context
}

func (d discreet) Read(p []byte) (int, error) {
	n, err := d.Blob.Read(p)
	return n, hide(d.ctx, err)
}

func (d discreet) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.Blob.ReadAt(p, offset)
	return n, hide(d.ctx, err)
}

// hide logs a storage error for the operator, and returns one fit for anyone.
func hide(ctx context.Context, err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // Only the bare one marks the end of a file.
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	slog.Error("file storage failed", "error", err)
	return errStorage
}

// derivedPrefix starts the key of all that is worked out from a session's files and can be made again.
const derivedPrefix = "/analysis-"

// KeepDerived stores something that was worked out from a session's files. It goes when any of them is discarded.
func (s *Store) KeepDerived(ctx context.Context, sessionID, name string, content io.Reader) error {
	return s.Attachments.Blobs.Put(ctx, s.Attachments.Folder+sessionID+derivedPrefix+name, content)
}

// OpenDerived opens what KeepDerived stored.
func (s *Store) OpenDerived(ctx context.Context, sessionID, name string) (storage.Blob, error) {
	return s.Attachments.Blobs.Open(ctx, s.Attachments.Folder+sessionID+derivedPrefix+name)
}
