package logs

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"slices"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/export"
	"nightjar/internal/logs/unpack"
)

// Lines calls fn with each line of each file in source until fn returns false.
// Lines are unpacked, decoded, free of colour codes and line endings, and
// numbered as findings number them. The text is valid only during the call, and
// may hold any bytes. After every line that could be read, damage is returned
// as a note.ErrDamaged, and a source with no text as a note.ErrNotText.
func Lines(ctx context.Context, source Source, opts Options, fn func(file string, number int, text []byte) bool) error {
	files, err := unpack.Walk(ctx, []Source{source}, opts.unpacking(), func(file *unpack.File) error {
		for chunk := range chunksOf(file) {
			for text := range bytes.Lines(chunk) {
				file.Lines++
				if !fn(file.Name, file.Lines, unpack.Clean(text)) {
					return assemble.ErrEnough
				}
			}
		}
		return nil
	})
	if errors.Is(err, assemble.ErrEnough) {
		return nil
	} else if err != nil {
		return err
	}
	hasText := slices.ContainsFunc(files, func(f *unpack.Account) bool { return f.State != unpack.Skipped })
	for _, file := range files {
		if why, found := file.Gap(); found && (file.State == unpack.Damaged || !hasText) {
			return &SourceError{Name: file.Name, Err: why}
		}
	}
	return nil
}

// chunksOf yields runs of whole lines. An export may start new ones.
func chunksOf(file *unpack.File) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if e := export.Of(file); e != nil {
			var pieces []export.Piece
			for e.More() {
				if pieces = e.Next(pieces[:0], 1); !yield(pieces[0].Text) {
					return
				}
			}
		}
		var chunk []byte
		for file.More() {
			if chunk = file.AppendLines(chunk[:0]); !yield(chunk) {
				return
			}
		}
	}
}
