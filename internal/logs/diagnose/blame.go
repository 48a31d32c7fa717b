package diagnose

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/note"
)

// kindSuffix is what sets the logs of one program apart.
var kindSuffix = regexp.MustCompile(`[-_](access|errors?|stdout|stderr|out|err)$`)

// replicaSuffix is what sets the copies of one program apart: -1, _2, or -5d8f9c7b6-x2k4p.
var replicaSuffix = regexp.MustCompile(`(-[a-z0-9]{8,10}-[a-z0-9]{5}|[-_]\d+)$`)

// ownerOf returns the program behind a source, by which others would name it. It is one for
// pay.log, pay.previous.log, pay-error.log and pay-1.
func ownerOf(source string) string {
	folder, file := path.Split(strings.ToLower(source))
	stem, _, _ := strings.Cut(file, ".")
	if isCommonWord(stem) && folder != "" && path.Ext(path.Base(folder)) == "" {
		stem = path.Base(folder)
	}
	return replicaSuffix.ReplaceAllString(kindSuffix.ReplaceAllString(stem, ""), "")
}

// isCommonWord recognises the names that a message may hold without meaning the source.
func isCommonWord(name string) bool {
	switch name {
	case "app", "application", "access", "error", "errors", "server", "service", "client", "main", "log", "logs", "out", "output",
		"debug", "info", "system", "messages", "request", "requests", "stdout", "stderr", "api", "web", "user", "http":
		return true
	}
	return len(name) < 2
}

// usualPorts has the port by which callers name a well-known server.
var usualPorts = map[string]string{
	"postgres": ":5432", "postgresql": ":5432", "mysql": ":3306", "mysqld": ":3306", "mariadb": ":3306", "redis": ":6379",
	"mongo": ":27017", "mongod": ":27017", "mongodb": ":27017", "rabbitmq": ":5672", "kafka": ":9092", "elasticsearch": ":9200",
}

// names reports whether a message in lower case names a program.
func names(message, owner string) bool {
	if isCommonWord(owner) {
		return false
	}
	port, isKnown := usualPorts[owner]
	return hasWord(message, owner) || isKnown && hasWord(message, port)
}

// hasWord finds a word that is not part of a longer name. A replica's suffix may follow it.
func hasWord(text, word string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		for from = end; from < len(text) && inName(text[from]); {
			from++
		}
		if (word[0] == ':' || beginsName(text[:start])) && replicaSuffix.ReplaceAllString(text[end:from], "") == "" {
			return true
		}
	}
}

func inName(c byte) bool { return ascii.IsAlphanumeric(c) || c == '-' || c == '_' }

// beginsName reports whether a host's name could follow, rather than part of a path or of a package's name.
func beginsName(before string) bool {
	if before == "" || strings.HasSuffix(before, "//") {
		return true
	}
	last := before[len(before)-1]
	return !inName(last) && last != '.' && last != '/'
}

// blame maps a program to the sources whose failures name it.
type blame map[string][]string

// findBlame reads the gravest complaints of callers for the names of other programs.
func findBlame(a *logs.Analysis, troubles []*trouble) blame {
	const mostRead = 100
	var owners []string
	for _, service := range a.Services {
		owners = append(owners, ownerOf(service.Name))
	}
	owners = slices.Compact(slices.Sorted(slices.Values(owners)))
	found := blame{}
	for _, t := range troubles[:min(len(troubles), mostRead)] {
		if !t.strand.Cues.Has(cue.Unreachable) || t.severity < doubtful && !t.isGrave() {
			continue
		}
		said, own := strings.ToLower(t.said()), ownerOf(t.Source)
		named := slices.DeleteFunc(slices.Clone(owners), func(owner string) bool { return owner == own || !names(said, owner) })
		for _, owner := range named {
			if !slices.Contains(found[owner], t.Source) {
				found[owner] = append(found[owner], t.Source)
			}
		}
		if len(named) > 0 {
			t.weigh(BlamesOther, named...)
		}
	}
	return found
}

// said returns the message of a suspect, with that of the event that it stands under.
func (s *Suspect) said() string {
	if s.Under != nil {
		return s.Under.Message + "\n" + s.Message
	}
	return s.Message
}

// weighShared lowers what several programs log alike and seldom: it comes from what they share, such as a library.
func weighShared(troubles []*trouble) {
	const leastOwners = 3
	owners := map[int]map[string]bool{}
	for _, t := range troubles {
		if owners[t.Pattern] == nil {
			owners[t.Pattern] = map[string]bool{}
		}
		owners[t.Pattern][ownerOf(t.Source)] = true
	}
	for _, t := range troubles {
		isSlight := t.Count < several || t.Level == logs.Warn && !t.Has(Surge)
		if isSlight && len(owners[t.Pattern]) >= leastOwners {
			t.weigh(Shared)
			t.severity = t.Score
		}
	}
}

// weighBrief judges the sources of a line or two. One is telling if its program logged nothing else. If
// it did, that the line ends its source says nothing.
func weighBrief(a *logs.Analysis, troubles []*trouble) {
	othersAreBusy := a.Events >= 20*several
	events := map[string]int{}
	for _, service := range a.Services {
		events[ownerOf(service.Name)] += service.Levels.Total()
	}
	for _, t := range troubles {
		switch {
		case !t.Has(EndsLog) || t.service.Levels.Total() >= several || len(events) == 1:
		case events[ownerOf(t.Source)] < several && othersAreBusy:
			t.weigh(Mute)
		case events[ownerOf(t.Source)] >= 2*several && !t.Has(HasTrace) && !t.isGrave():
			t.retract(EndsLog)
		}
		t.severity = t.Score
	}
}

// weighStatuses lowers what an access log shows: that requests failed, but not why.
func weighStatuses(a *logs.Analysis, troubles []*trouble) {
	isAccessLog := map[string]bool{}
	for _, f := range a.Files {
		isAccessLog[f.Name] = f.HasNote(note.LevelsFromStatus)
	}
	for _, t := range troubles {
		t.weighIf(isAccessLog[t.File] && strings.Contains(t.Message, "status="), OnlyStatus)
	}
}
