package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightjar/agent"
	"nightjar/storage"
)

// Entry is a file of a session, as tools see it.
type Entry struct {
	agent.File
	// Member is the whole path asked for if it leads into an archive, such as
	// "logs.zip/app.log", and otherwise empty.
	Member string
	// Report says that the entry is the Markdown of a report.
	Report bool

	bucket Bucket
}

// Find returns the attachment, or the last version of the artifact, that path
// names. Nothing outside the session can be found.
func (s *Store) Find(session agent.Session, path string) (Entry, error) {
	path = norm.NFC.String(strings.TrimPrefix(strings.TrimSpace(path), "./"))
	name, _, inside := strings.Cut(path, "/")
	entry, found := s.lookUp(session, name)
	if !found {
		return entry, fmt.Errorf("this conversation has no file named %q; list_files shows what there is", path)
	}
	if entry.Expired() {
		return entry, fmt.Errorf("%s expired on %s; the user must send it again", name, entry.Expires.Format("2 January"))
	}
	if inside {
		entry.Member = path
	}
	return entry, nil
}

// FindAll returns each file once, however often it or its members are named.
func (s *Store) FindAll(session agent.Session, paths []string) (entries []Entry, _ error) {
	for _, path := range paths {
		entry, err := s.Find(session, path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == entry.ID }) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// FindEditable is Find, but prefers the edited copy of an attachment, so that
// edits add up whichever of the two names they use.
func (s *Store) FindEditable(session agent.Session, path string) (Entry, error) {
	entry, err := s.Find(session, path)
	if edited, found := s.lookUp(session, artifactName(session, entry.Name)); found && entry.Member == "" {
		return edited, nil
	}
	return entry, err
}

func (s *Store) lookUp(session agent.Session, name string) (Entry, bool) {
	for _, a := range session.Attachments {
		if a.Name == name {
			return Entry{File: readable(a.File, a.TextSize), bucket: s.Attachments}, true
		}
	}
	for _, a := range slices.Backward(session.Artifacts) {
		if a.Name == name {
			entry := Entry{File: readable(a.File, a.TextSize), Report: a.Kind == agent.KindReport, bucket: s.Artifacts}
			if entry.Report {
				entry.Ref += markdownSuffix
			}
			return entry, true
		}
	}
	return Entry{}, false
}

// readable is the text that was extracted from a file, if any was, and otherwise the file.
func readable(file agent.File, textSize int64) agent.File {
	if textSize > 0 {
		file.Ref, file.Size = file.Ref+textSuffix, textSize
	}
	return file
}

// Open opens the entry's bytes.
func (e Entry) Open(ctx context.Context) (storage.Blob, error) { return e.bucket.open(ctx, e.File) }
