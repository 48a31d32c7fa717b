package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"nightjar/internal/logs"
	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/unpack"
)

// inputs gathers the sources that the command line names.
type inputs struct {
	report   string
	limit    int64
	encoding unpack.Encoding
	sources  []logs.Source // named by their paths
	copies   []string
}

func (in *inputs) add(ctx context.Context, path string) error {
	if path == "-" {
		return in.addCopy(ctx, "stdin", os.Stdin)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case in.isReport(path):
		return fmt.Errorf("the report would overwrite %s: choose another --out", path)
	case info.Mode().IsRegular():
		return in.addFile(path, filepath.Clean(path))
	case info.IsDir():
		return fs.WalkDir(os.DirFS(path), ".", func(name string, _ fs.DirEntry, err error) error {
			name = filepath.Join(path, name)
			if info, statErr := os.Stat(name); err != nil || statErr != nil || !info.Mode().IsRegular() || in.isReport(name) {
				return err
			}
			return in.addFile(name, name)
		})
	}
	pipe, err := os.Open(path)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return in.addCopy(ctx, path, pipe)
}

func (in *inputs) isReport(path string) bool {
	input, _ := os.Stat(path)
	output, _ := os.Stat(in.report)
	return os.SameFile(input, output)
}

func (in *inputs) addFile(path, name string) error {
	source, err := unpack.FromPath(path)
	source.Name, source.Encoding = name, in.encoding
	isRepeat := slices.ContainsFunc(in.sources, func(s logs.Source) bool { return s.Name == name })
	if err == nil && !isRepeat {
		in.sources = append(in.sources, source)
	}
	return err
}

// addCopy saves a stream to a temporary file, since the engine may read a source twice.
func (in *inputs) addCopy(ctx context.Context, name string, stream io.Reader) error {
	file, err := os.CreateTemp("", "nightjar-*")
	if err != nil {
		return err
	}
	defer file.Close()
	in.copies = append(in.copies, file.Name())
	copied := make(chan error, 1)
	go func() { // A read of a pipe cannot be cancelled.
		_, err := io.Copy(file, io.LimitReader(stream, in.limit+1)) // The engine refuses the extra byte.
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-copied:
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		return in.addFile(file.Name(), name)
	}
}

func (in *inputs) remove() {
	for _, path := range in.copies {
		os.Remove(path)
	}
}

// named returns the sources under their base names, where those tell them apart.
func (in *inputs) named() []logs.Source {
	bases := map[string]int{}
	for _, source := range in.sources {
		bases[filepath.Base(source.Name)]++
	}
	sources := slices.Clone(in.sources)
	for i, source := range sources {
		if base := filepath.Base(source.Name); bases[base] == 1 {
			source.Name = base
		}
		sources[i].Name = quote.Printable(source.Name)
	}
	return sources
}
