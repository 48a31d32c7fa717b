// Package analysis reads a session's files with the log engine: masked, in the
// user's zone, a few at a time, and with each analysis made only once.
package analysis

import (
	"context"
	"io"
	"time"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/mask"
	"nightjar/storage"
)

// Reader reads the files of a store. All but Files is optional.
type Reader struct {
	Files *files.Store
	// Mask hides the secrets in them.
	Mask *mask.Masker
	// Zone and MaxUnpacked are as in logs.Options.
	Zone        *time.Location
	MaxUnpacked int64
	// Language is that of what is written for the user.
	Language i18n.Language
	// Jobs bounds how much heavy reading goes on at once.
	Jobs *Jobs

	encodings map[string]string // as in agent.Input
}

// For returns the reader with times in the zone of an input's user, if they have one,
// and with their language and the encodings that they named.
func (r Reader) For(input agent.Input) *Reader {
	if input.Zone != "" {
		r.Zone = input.Location()
	}
	r.Language, r.encodings = i18n.LanguageOf(input.Language), input.Encodings
	return &r
}

// Options returns how the engine is to read.
func (r *Reader) Options() logs.Options {
	return logs.Options{MaxUnpacked: r.MaxUnpacked, Zone: r.Zone, Mask: r.Mask}
}

// Open opens an entry's bytes, in its turn; see Jobs.Begin.
func Open(ctx context.Context, entry files.Entry) (storage.Blob, error) {
	agent.SetsOut(ctx, entry.Name)
	if err := awaitTurn(ctx, entry.File); err != nil {
		return nil, err
	}
	return entry.Open(ctx)
}

// Lines is logs.Lines for an entry. The lines are not masked.
func (r *Reader) Lines(ctx context.Context, entry files.Entry, fn func(file string, number int, text []byte) bool) error {
	source, err := r.source(ctx, entry)
	if err != nil {
		return err
	}
	return i18n.Explain(logs.Lines(ctx, source, r.Options(), fn))
}

func (r *Reader) source(ctx context.Context, entry files.Entry) (logs.Source, error) {
	encoding, err := r.encodingOf(ctx, entry)
	if err != nil {
		return logs.Source{}, &logs.SourceError{Name: entry.Name, Err: err}
	}
	open := func(ctx context.Context) (io.ReadCloser, error) {
		blob, err := Open(ctx, entry)
		if err != nil {
			return nil, err
		}
		return &metered{ReadCloser: blob, ctx: ctx, file: entry.File, announced: -1}, nil
	}
	return logs.Source{Name: entry.Name, Size: entry.Size, ModTime: entry.Created, Encoding: encoding, Open: open}, nil
}
