package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/logs"
)

const (
	// maxCounted bounds the lines that are read only to say how many the model did not see.
	maxCounted = 200_000
	// maxDocument is the length past which a text gets a line on coverage, whatever it is.
	maxDocument = 5000
	maxGaps     = 5
)

// account says how much of one file of the session, or of all in an archive, was read.
type account struct {
	files, lines, total int
	// open says that there is more than total, and it is not known how much.
	open bool
	gaps []string
}

// Cover says how much of the named files was read, if any is a log, and warns of what was not.
// Recent is the part of the session's Seen in which a failure to read still counts.
func Cover(ctx context.Context, store *files.Store, session agent.Session, recent []agent.Seen, names []string) (coverage, warning string) {
	var sum account
	anyLog := false
	for _, name := range roots(names) {
		entry, _ := store.Find(session, name) // An expired file is found too.
		if entry.Name == "" {
			continue
		}
		a := measure(ctx, store, session, recent, entry)
		sum = account{sum.files + a.files, sum.lines + a.lines, sum.total + a.total, sum.open || a.open, append(sum.gaps, a.gaps...)}
		anyLog = anyLog || a.lines > 0 && isLog(ctx, store, entry, a.total)
	}
	switch {
	case !anyLog:
	case sum.open:
		coverage = fmt.Sprintf("Read %s in %s; the rest was not read.", count(sum.lines, "line"), count(sum.files, "file"))
	default:
		coverage = fmt.Sprintf("Read %s of %s in %s.", humanize.Comma(int64(sum.lines)), count(sum.total, "line"), count(sum.files, "file"))
	}
	return coverage, list(sum.gaps, maxGaps)
}

// WasRead reports whether a tool has read any of a file for the model.
func WasRead(session agent.Session, name string) bool {
	return succeeded(bestReading(session.Seen, name)) || len(shownOf(session.Seen, name)) > 0
}

// Failed returns the attachments, still kept, of which no attempt could read anything.
func Failed(session agent.Session) (names []string) {
	for _, a := range session.Attachments {
		if !a.Expired() && len(bestReading(session.Seen, a.Name)) > 0 && !WasRead(session, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

func measure(ctx context.Context, store *files.Store, session agent.Session, recent []agent.Seen, entry files.Entry) account {
	readings := bestReading(recent, entry.Name)
	failed := len(readings) > 0 && !succeeded(readings) && len(shownOf(recent, entry.Name)) == 0
	if !failed {
		readings = bestReading(session.Seen, entry.Name)
	}
	switch {
	case entry.Expired():
		return account{open: true, gaps: []string{entry.Name + " has expired, so it could not be read. Send it again."}}
	case !failed && !succeeded(readings):
		return measureShown(ctx, store, session, entry)
	}
	var a account
	for _, r := range readings {
		a.lines, a.total, a.open = a.lines+r.Lines, a.total+r.Lines, a.open || r.Gap != ""
		if r.Lines > 0 || r.Gap == "" {
			a.files++
		}
		if gap := agent.Clip(r.Gap, 200); gap != "" && r.Lines > 0 {
			a.gaps = append(a.gaps, fmt.Sprintf("%s was read only in part (%s): %s.", r.File, count(r.Lines, "line"), gap))
		} else if gap != "" {
			a.gaps = append(a.gaps, fmt.Sprintf("%s was not read: %s.", r.File, gap))
		}
	}
	return a
}

// measureShown accounts for a file that no tool read whole, by the lines that the model was shown.
func measureShown(ctx context.Context, store *files.Store, session agent.Session, entry files.Entry) account {
	var a account
	spans := shownOf(session.Seen, entry.Name)
	for i, span := range spans {
		if a.lines += span.To - span.From + 1; i == 0 || spans[i-1].File != span.File {
			a.files++
		}
	}
	if !slices.ContainsFunc(session.Attachments, func(a agent.Attachment) bool { return a.ID == entry.ID }) {
		return account{} // The model wrote it.
	}
	err := logs.Lines(ctx, entry.Source(), store.LogOptions, func(string, int, []byte) bool {
		a.total++
		return a.total < maxCounted
	})
	a.open = err != nil || a.total == maxCounted
	switch {
	case errors.Is(err, logs.ErrNotText), a.lines == 0 && err == nil && !isLog(ctx, store, entry, a.total):
		return account{} // Not every picture or document is sent to be read.
	case a.lines == 0:
		a.gaps = []string{entry.Name + " was not read."}
	case a.open:
		a.gaps = []string{fmt.Sprintf("The model read only %s of %s, which has more.", count(a.lines, "line"), entry.Name)}
	case a.lines < a.total:
		a.gaps = []string{fmt.Sprintf("The model read only %s of the %s of %s.", humanize.Comma(int64(a.lines)), count(a.total, "line"), entry.Name)}
	}
	return a
}

// bestReading returns what the call that got furthest in a file, or an archive, read of it.
func bestReading(all []agent.Seen, name string) []agent.Reading {
	var best []agent.Reading
	most := 0
	for _, seen := range all {
		readings := slices.DeleteFunc(slices.Clone(seen.Files), func(r agent.Reading) bool { return root(r.File) != name })
		lines := 0
		for _, r := range readings {
			lines += r.Lines
		}
		if len(readings) > 0 && lines >= most {
			best, most = readings, lines
		}
	}
	return best
}

func succeeded(readings []agent.Reading) bool {
	return slices.ContainsFunc(readings, func(r agent.Reading) bool { return r.Lines > 0 || r.Gap == "" })
}

func shownOf(all []agent.Seen, name string) []agent.Span {
	return shown(all, func(file string) bool { return root(file) == name })
}

func isLog(ctx context.Context, store *files.Store, entry files.Entry, lines int) bool {
	if lines > maxDocument {
		return true
	}
	analysis, err := store.Analyze(ctx, entry)
	return err != nil || analysis.IsLog()
}

// roots returns the files of the session that hold the named ones, each once.
func roots(names []string) (all []string) {
	for _, name := range names {
		if !slices.Contains(all, root(name)) {
			all = append(all, root(name))
		}
	}
	return all
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
