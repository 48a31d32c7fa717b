package evidence

import (
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/files"
	"nightjar/internal/logs/note"
)

const (
	// maxCounted bounds the lines that are read only to say how many the model did not see.
	maxCounted = 200_000
	// maxDocument is the length past which a text gets a line on coverage, whatever it is.
	maxDocument = 5000
)

// account says how much of one file of the session, or of all in an archive, was read.
type account struct {
	files, lines, total int
	// open says that there is more than total, and it is not known how much.
	open bool
	gaps []agent.Shortfall
}

// Cover says how much of the named files was read, if any is a log, and what was not.
// Recent is the part of the session's Seen in which a failure to read still counts.
func Cover(ctx context.Context, reader *analysis.Reader, session agent.Session, recent []agent.Seen, names []string) (agent.Extent, []agent.Shortfall) {
	var sum account
	anyLog := false
	for _, name := range roots(names) {
		entry, _ := reader.Files.Find(session, name) // An expired file is found too.
		if entry.Name == "" {
			continue
		}
		a := measure(ctx, reader, session, recent, entry)
		a.gaps = append(session.PullGaps(entry.Name), a.gaps...)
		sum = account{sum.files + a.files, sum.lines + a.lines, sum.total + a.total, sum.open || a.open, append(sum.gaps, a.gaps...)}
		anyLog = anyLog || a.lines > 0 && isLog(ctx, reader, entry, a.total)
	}
	switch {
	case !anyLog:
		return agent.Extent{}, sum.gaps
	case sum.open:
		return agent.Extent{Files: sum.files, Lines: sum.lines}, sum.gaps
	}
	return agent.Extent{Files: sum.files, Lines: sum.lines, Total: sum.total}, sum.gaps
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

func measure(ctx context.Context, reader *analysis.Reader, session agent.Session, recent []agent.Seen, entry files.Entry) account {
	readings := bestReading(recent, entry.Name)
	failed := len(readings) > 0 && !succeeded(readings) && len(shownOf(recent, entry.Name)) == 0
	if !failed {
		readings = bestReading(session.Seen, entry.Name)
	}
	switch {
	case entry.Expired():
		return account{open: true, gaps: []agent.Shortfall{{Kind: agent.ShortfallExpired, Reading: agent.Reading{File: entry.Name}}}}
	case !failed && !succeeded(readings):
		return measureShown(ctx, reader, session, entry)
	}
	var a account
	for _, r := range readings {
		a.lines, a.total, a.open = a.lines+r.Lines, a.total+r.Lines, a.open || r.Gap != ""
		if r.Lines > 0 || r.Gap == "" {
			a.files++
		}
		if r.Gap != "" {
			a.gaps = append(a.gaps, agent.Shortfall{Kind: agent.ShortfallBlocked, Reading: r})
		}
		a.noteGarbled(r)
	}
	return a
}

func (a *account) noteGarbled(r agent.Reading) {
	if r.Garbled > 0 {
		a.gaps = append(a.gaps, agent.Shortfall{Kind: agent.ShortfallGarbled, Reading: r})
	}
}

// measureShown accounts for a file that no tool read whole, by the lines that the model was shown.
func measureShown(ctx context.Context, reader *analysis.Reader, session agent.Session, entry files.Entry) account {
	var a account
	spans := shownOf(session.Seen, entry.Name)
	for i, span := range spans {
		a.lines += span.To - span.From + 1
		if i == 0 || spans[i-1].File != span.File {
			a.files++
		}
	}
	if !slices.ContainsFunc(session.Attachments, func(a agent.Attachment) bool { return a.ID == entry.ID }) {
		return account{} // The model wrote it.
	}
	garbled := 0
	err := reader.Lines(ctx, entry, func(_ string, _ int, text []byte) bool {
		if !utf8.Valid(text) {
			garbled++
		}
		a.total++
		return a.total < maxCounted
	})
	a.open = err != nil || a.total == maxCounted
	isUnreadDocument := a.lines == 0 && err == nil && !isLog(ctx, reader, entry, a.total)
	if errors.Is(err, note.ErrNotText) || isUnreadDocument {
		return account{} // Not every picture or document is sent to be read.
	}
	skipped := agent.Shortfall{Kind: agent.ShortfallSkipped, Reading: agent.Reading{File: entry.Name, Lines: a.lines}}
	if !a.open {
		skipped.Total = a.total
	}
	if a.lines == 0 || a.open || a.lines < a.total {
		a.gaps = []agent.Shortfall{skipped}
	}
	if a.lines > 0 {
		a.noteGarbled(agent.Reading{File: entry.Name, Garbled: garbled})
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

func isLog(ctx context.Context, reader *analysis.Reader, entry files.Entry, lines int) bool {
	if lines > maxDocument {
		return true
	}
	log, err := reader.Analyze(ctx, entry)
	return err != nil || log.Analysis.IsLog()
}

// roots returns the files of the session that hold the named ones, each once.
func roots(names []string) (all []string) {
	listed := map[string]bool{}
	for _, name := range names {
		if !listed[root(name)] {
			all = append(all, root(name))
		}
		listed[root(name)] = true
	}
	return all
}
