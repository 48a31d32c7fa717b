package evidence

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightjar/agent"
	"nightjar/internal/logs"
	"nightjar/internal/mask"
)

// Unverified follows a citation or a figure that failed its check.
const Unverified = " (unverified)"

// claim is one cited range.
type claim struct {
	agent.Span
	problem string
}

func (c *claim) hasFailed() bool { return c.problem != "" }

// mention is the place in a text of one or more claims, such as [app.log:40, 44].
type mention struct {
	start, end int
	claims     []*claim
}

// fileNames maps what a model may call a file to its name: a member of an archive
// also goes by the end of its path or by the archive's name, if no other does.
func fileNames(session agent.Session) map[string]string {
	full := map[string]string{}
	for _, seen := range session.Seen {
		for _, span := range seen.Lines {
			full[span.File] = span.File
		}
		for _, reading := range seen.Files {
			full[reading.File] = reading.File
		}
	}
	names := map[string]string{}
	add := func(short, name string) {
		if _, taken := names[short]; taken {
			name = short
		}
		names[short] = name
	}
	for name := range full {
		for _, rest, more := strings.Cut(name, "/"); more; _, rest, more = strings.Cut(rest, "/") {
			add(rest, name)
		}
		add(root(name), name)
	}
	for _, a := range session.Artifacts {
		names[a.Name] = a.Name
	}
	for _, a := range session.Attachments {
		if root(names[a.Name]) != a.Name {
			names[a.Name] = a.Name
		}
	}
	maps.Copy(names, full)
	delete(names, "")
	return names
}

// root is the file of the session that holds a file: itself, or its archive.
func root(name string) string {
	name, _, _ = strings.Cut(name, "/")
	return name
}

const lineRange = `L?(\d+)(?: ?(?:[-–—‑]|\.\.) ?L?(\d+))?`

const speltRange = `(\d+(?:,\d{3})*)(?: ?(?:[-–—~至到]|to) ?(\d+(?:,\d{3})*))?`

var (
	ranges = lazyRegexp(lineRange)
	// fileLike tells an invented file from the likes of [John 3:16] and [db.example.com:5432].
	fileLike = lazyRegexp(`(?i)(?:\.[a-z][a-z0-9]{0,5}|log)(?:\.\d+)?$`)
	hostLike = lazyRegexp(`(?i)\.(?:com|net|org|io|dev|app|cloud|local|svc|lan)$`)
)

// scanner finds citations, however a model varies their form.
type scanner struct {
	names         map[string]string
	mention, item *regexp.Regexp
	// spelt matches "line 4 of app.log" and "app.log 第 4 行".
	spelt *regexp.Regexp
}

func newScanner(session agent.Session, masker *mask.Masker, text string) scanner {
	names := fileNames(session)
	for short, name := range maps.Clone(names) { // Tools show a name that holds an address masked.
		names[masker.Text(short)] = name
	}
	known := []string{`\x00`}
	for name := range names {
		if strings.Contains(text, name) {
			known = append(known, regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
		}
	}
	slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	name := strings.Join(known, "|")
	item := "`?(" + name + "|[^][\\n:;,`【】]+?)`?(?:[:：] ?(?:lines? )?|,? lines? |#)(" + lineRange + `(?:(?: ?[,;，、] ?| and )` + lineRange + ")*)`?"
	return scanner{
		names: names,
		spelt: regexp.MustCompile("\\b[Ll]ines? " + speltRange + " (?:of|in) `?(" + name + ")`?|`?(" + name + ")`? ?[的中里]?第 ?" + speltRange + " ?行"),
		item:  regexp.MustCompile(`^` + item + `(?:[,;，；] ?|$)`),
		mention: regexp.MustCompile(`(?:\\?[\[【] ?(?P<list>` + item + `(?:[,;，；] ?` + item + `)*) ?\\?[\]】](?:\((?:https?:|#)[^\s)]*\))?` +
			`|(?P<bare>(?:` + name + `)(?::|,? lines? )` + lineRange + `))(?:` + regexp.QuoteMeta(Unverified) + `)?`),
	}
}

// unspell gives the usual form to the citations that are spelt out in words.
func (s scanner) unspell(text string) string {
	var out strings.Builder
	found := s.spelt.FindAllStringSubmatchIndex(text, -1)
	if found == nil {
		return text
	}
	done, quotes := 0, findQuotes(text)
	for _, at := range found {
		m := mention{start: at[0], end: at[1]}
		if q, _ := quoteBefore(quotes, m.start); q.literal && q.holds(m) || m.isGlued(text) {
			continue
		}
		group := func(template string) string { return string(s.spelt.ExpandString(nil, template, text, at)) }
		lines := strings.ReplaceAll(strings.TrimSuffix(group("${1}${5}-${2}${6}"), "-"), ",", "")
		out.WriteString(text[done:m.start] + "[" + group("${3}${4}") + ":" + lines + "]")
		done = m.end
	}
	return out.String() + text[done:]
}

var (
	gluedBefore = lazyRegexp(`[\w./@-]$`)
	gluedAfter  = lazyRegexp(`^(?:\w|[:.]\d)`)
)

// find returns the citations in text. Quoted text has brackets and file names of its own,
// so there only the full form counts, and only with a file of the session.
func (s scanner) find(text string, quotes []quotation) []mention {
	var found []mention
	for _, match := range s.mention.FindAllStringSubmatchIndex(text, -1) {
		m := mention{start: match[0], end: match[1]}
		at := 2 * s.mention.SubexpIndex("list")
		bare := match[at] < 0
		if bare {
			at = 2 * s.mention.SubexpIndex("bare")
		}
		if q, found := quoteBefore(quotes, m.start); found && q.start == m.start-1 {
			m.takeIn(text, "`", "`")
		}
		if bare {
			m.takeIn(text, "(", ")")
		}
		q, _ := quoteBefore(quotes, m.start)
		quoted := q.literal && q.holds(m)
		enclosed := m.start < match[0]
		isOtherText := bare && (quoted || !enclosed && m.isGlued(text))
		m.claims = s.claims(text[match[at]:match[at+1]], quoted)
		if len(m.claims) > 0 && !isOtherText {
			found = append(found, m)
		}
	}
	return found
}

// takeIn widens the mention by a pair of marks that stands around it, as in "(app.log:4)".
func (m *mention) takeIn(text, opening, closing string) {
	if strings.HasSuffix(text[:m.start], opening) && strings.HasPrefix(text[m.end:], closing) {
		m.start, m.end = m.start-len(opening), m.end+len(closing)
	}
}

// isGlued reports whether the mention is part of something longer, as in "/var/app.log:4:17".
func (m *mention) isGlued(text string) bool {
	before, after := text[max(0, m.start-1):m.start], text[m.end:min(m.end+2, len(text))]
	return gluedBefore().MatchString(before) || gluedAfter().MatchString(after)
}

// claims reads the inside of a citation. It returns nothing if that names no file.
func (s scanner) claims(list string, knownOnly bool) []*claim {
	var claims []*claim
	for item := s.item.FindStringSubmatch(list); item != nil; item = s.item.FindStringSubmatch(list) {
		list = list[len(item[0]):]
		name, known := s.resolve(item[1])
		if !known && (knownOnly || !fileLike().MatchString(name) || hostLike().MatchString(name)) {
			return nil
		}
		for _, numbers := range ranges().FindAllStringSubmatch(item[2], -1) {
			from, _ := strconv.Atoi(numbers[1]) // Too large a number becomes the largest.
			to, _ := strconv.Atoi(cmp.Or(numbers[2], numbers[1]))
			claims = append(claims, &claim{Span: agent.Span{File: name, From: from, To: to}})
		}
	}
	return claims
}

// resolve reads a name as Markdown escapes it, and after a word such as "see".
func (s scanner) resolve(written string) (name string, known bool) {
	written = norm.NFC.String(strings.TrimPrefix(strings.ReplaceAll(written, `\_`, "_"), "./"))
	_, rest, _ := strings.Cut(written, " ")
	name = cmp.Or(s.names[written], s.names[rest])
	return cmp.Or(name, written), name != "" || s.names[root(written)] != ""
}

// markAt is a mention with no claims, which stands for Unverified. It takes the place of one that is there.
func markAt(text string, at int) mention {
	return mention{start: at, end: len(text) - len(strings.TrimPrefix(text[at:], Unverified))}
}

// rewrite gives each citation the usual form, and marks what failed.
func rewrite(text string, mentions []mention) string {
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	mentions = slices.CompactFunc(mentions, func(a, b mention) bool { return a.start == b.start && a.end == b.end })
	var out strings.Builder
	done := 0
	for _, m := range mentions {
		var parts []string
		if m.claims == nil && strings.HasSuffix(text[:m.start], "```") { // A fence must end its line.
			parts = append(parts, "\n"+Unverified)
		} else if m.claims == nil {
			parts = append(parts, Unverified)
		}
		for _, c := range m.claims {
			citation := logs.Span(c.Span).Citation()
			if c.problem != "" {
				citation += Unverified
			}
			parts = append(parts, citation)
		}
		out.WriteString(text[done:max(done, m.start)] + strings.Join(parts, " "))
		done = max(done, m.end)
	}
	return out.String() + text[done:]
}
