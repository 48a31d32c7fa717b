package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"nightjar/internal/config"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
)

// files writes an archive, with the part of each file that lies in the window.
type files struct {
	patterns []string
	// zone is that of the times that name none.
	zone *time.Location
}

func newFiles(settings config.LogSource) files {
	f := files{settings.Paths, time.Local}
	if settings.Zone != "" {
		f.zone, _ = time.LoadLocation(settings.Zone) // The settings have been checked.
	}
	return f
}

func (f files) syntax() string {
	syntax := "query picks files by parts of their names, such as: nginx error.log. Empty picks all."
	if name := f.zone.String(); name != "Local" {
		syntax += " Times without a zone are in " + name + "."
	}
	return syntax
}

type logFile struct {
	fs.FileInfo
	// name is the path from the folder that all the source's files are in.
	path, name string
}

// rotated is what rotation adds to a file's name, as in app.log.1, app.log.2.gz and app.log-20250301.
var rotated = regexp.MustCompile(`^[._-](\d[\d._T-]*|old)?(\.?(gz|zst|xz|bz2|lz4))?$`)

// all returns the files of the owner's patterns and their rotated ones, the newest first.
func (f files) all() (found []logFile) {
	var paths []string
	for _, pattern := range f.patterns {
		matches, _ := filepath.Glob(pattern + "*") // The patterns have been checked.
		paths = append(paths, slices.DeleteFunc(matches, func(path string) bool { return !matchesRotated(pattern, path) })...)
	}
	slices.Sort(paths)
	folder := commonFolder(paths)
	for _, path := range slices.Compact(paths) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			found = append(found, logFile{info, path, filepath.ToSlash(strings.TrimPrefix(path, folder))})
		}
	}
	slices.SortStableFunc(found, func(a, b logFile) int { return b.ModTime().Compare(a.ModTime()) })
	return found
}

func matchesRotated(pattern, path string) bool {
	for end := len(path); end > len(filepath.Dir(path)); end-- {
		if matches, _ := filepath.Match(filepath.Clean(pattern), path[:end]); matches && (end == len(path) || rotated.MatchString(path[end:])) {
			return true
		}
	}
	return false
}

// commonFolder returns the deepest folder that holds all of some sorted paths, with its last separator.
func commonFolder(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	folder, _ := filepath.Split(paths[0])
	for !strings.HasPrefix(paths[len(paths)-1], folder) {
		folder, _ = filepath.Split(folder[:len(folder)-1])
	}
	return folder
}

// pick returns the files that a query asks for. It is compared with names, and never opens anything itself.
func (f files) pick(query string) ([]logFile, error) {
	all := f.all()
	if len(all) == 0 {
		return nil, errors.New(`no file that Nightjar may see matches the source's "paths"`)
	}
	words := strings.Fields(strings.ReplaceAll(query, ",", " "))
	picked := slices.DeleteFunc(all, func(file logFile) bool {
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
			matches, _ := path.Match(word+"*", path.Base(file.name)) // A word that is no pattern matches nothing.
			return matches || strings.Contains(file.name, word)
		})
	})
	if len(picked) == 0 {
		return nil, fmt.Errorf("no file's name has %q: the query picks files, not lines. Leave it empty for all", query)
	}
	return picked, nil
}

func (f files) contents(_ context.Context, r Request) (string, error) {
	picked, err := f.pick(r.Query)
	if err != nil {
		return "", err
	}
	lines := []string{i18n.File.Count(len(picked)).String()}
	for _, file := range picked {
		line := fmt.Sprintf("%s: %s, last written %s", file.name, i18n.Size(file.Size()), file.ModTime().In(r.To.Location()).Format(time.DateTime))
		if err := file.tryToOpen(); err != nil {
			line += ", unreadable: " + err.Error()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

// try fails for the first file that cannot be read.
func (f files) try(context.Context, Request) error {
	for _, file := range f.all() {
		if err := file.tryToOpen(); err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
	}
	return nil
}

func (f logFile) tryToOpen() error {
	opened, err := os.Open(f.path)
	if err != nil {
		return errors.Unwrap(err)
	}
	return opened.Close()
}

func (f files) pull(ctx context.Context, r Request, out *output) error {
	picked, err := f.pick(r.Query)
	if err != nil {
		return err
	}
	var parts []part
	for _, file := range picked {
		if !file.ModTime().Before(r.From) {
			parts = append(parts, part{file.name, func() error { return f.pullFile(ctx, r, file, out) }})
		}
	}
	return out.each(ctx, parts)
}

// pullFile reads through one handle and up to one size, so that neither new lines nor a rotation disturb it.
func (f files) pullFile(ctx context.Context, r Request, file logFile, out *output) error {
	opened, err := os.Open(file.path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer opened.Close()
	if now, err := opened.Stat(); err != nil || !os.SameFile(now, file.FileInfo) || now.Size() < file.Size() {
		return errors.New("it was rotated during the pull; pull again")
	}
	source := logs.Source{Name: path.Base(file.name), Size: file.Size(), ModTime: file.ModTime(), Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(opened, 0, file.Size())), nil
	}}
	log := logs.Log{Sources: []logs.Source{source}, Options: logs.Options{Zone: f.zone}}
	if log.Analysis, err = logs.Analyze(ctx, log.Sources, log.Options); err != nil {
		return i18n.Explain(err)
	}
	if len(log.Analysis.Files) > 1 {
		return errors.New("it is an archive of several files")
	}
	wanted, err := linesWithin(ctx, log, r)
	if err != nil || wanted.last == 0 {
		return cmp.Or(err, unread(log.Analysis))
	}

	if err := out.file(packed.ReplaceAllString(file.name, ""), file.ModTime()); err != nil {
		return err
	}
	var writeErr error
	err = logs.Lines(ctx, source, log.Options, func(_ string, number int, text []byte) bool {
		if number < wanted.firstEvent || number >= wanted.first {
			writeErr = out.line(text, time.Time{})
		}
		if writeErr != nil {
			out.last = timeOfLine(ctx, log, number)
		}
		return writeErr == nil && number < wanted.last
	})
	return cmp.Or(writeErr, i18n.Explain(err), unread(log.Analysis))
}

// packed is the end of a compressed file's name, which its unpacked lines must not keep.
var packed = regexp.MustCompile(`\.(gz|zst|xz|bz2|lz4)$`)

// lineRange runs from the first event in a window to the last. The lines above a
// file's firstEvent go with it, since they may name its columns.
type lineRange struct{ firstEvent, first, last int }

// linesWithin takes all of a file that has no times.
func linesWithin(ctx context.Context, log logs.Log, r Request) (found lineRange, _ error) {
	a := log.Analysis
	isWhole := a.First.IsZero() || r.holds(a.First) && r.holds(a.Last)
	if isWhole {
		return lineRange{1, 1, a.Lines}, nil
	}
	if a.Last.Before(r.From) || !a.First.Before(r.To) {
		return found, nil
	}
	for e, err := range log.Events(ctx, logs.Filter{}) {
		if err != nil {
			return found, i18n.Explain(err)
		}
		found.firstEvent = cmp.Or(found.firstEvent, e.Line)
		if r.holds(e.Time) {
			found.first, found.last = cmp.Or(found.first, e.Line), max(found.last, e.Span().To)
		}
	}
	return found, nil
}

// timeOfLine returns the time of the last event before a line, or zero if there is no telling.
func timeOfLine(ctx context.Context, log logs.Log, number int) (at time.Time) {
	for e, err := range log.Events(ctx, logs.Filter{}) {
		if err != nil {
			return time.Time{}
		}
		if e.Line >= number {
			break
		}
		at = e.Time
	}
	return at
}

// unread says why the engine could not read all of a file, if it could not.
func unread(a *logs.Analysis) error {
	for _, file := range a.Files {
		if why, found := file.Gap(); found {
			return errors.New(i18n.Note(why).String())
		}
	}
	return nil
}
