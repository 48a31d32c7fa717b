package unpack

import (
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"

	"nightjar/internal/logs/quote"
)

const (
	maxListStart = 1 << 20
	maxLabel     = 100 // in bytes
)

// lists count the items of a document's lists, whose numbers are not in its text.
type lists struct {
	schemes map[string]*scheme
	byID    map[string]*list
}

// scheme is a way to number. The lists that share one go on from each other.
type scheme [outlineLevels]struct {
	format  string // such as "decimal"
	pattern string // such as "%1.%2."
	start   int
	count   int // of the items since the start
}

type list struct {
	scheme string
	// restarts has, by level, the number at which its first item there starts anew.
	restarts map[int]int
}

func loadLists(p *part) (lists, error) {
	all := lists{map[string]*scheme{}, map[string]*list{}}
	currentScheme, currentList, level := &scheme{}, &list{restarts: map[int]int{}}, 0
	err := hold(p, func(e xml.StartElement) {
		switch e.Name.Local {
		case "abstractNum":
			currentScheme = &scheme{}
			if len(all.schemes) < MaxMembers {
				all.schemes[attribute(e, "abstractNumId")] = currentScheme
			}
		case "num": // Its own levels, if it has any, are not those of the last scheme.
			currentScheme, currentList = &scheme{}, &list{restarts: map[int]int{}}
			all.byID[attribute(e, "numId")] = currentList
		case "abstractNumId":
			currentList.scheme = attribute(e, "val")
		case "lvl", "lvlOverride":
			level = within(e, "ilvl", outlineLevels-1)
		case "start":
			currentScheme[level].start = within(e, "val", maxListStart)
		case "startOverride":
			currentList.restarts[level] = within(e, "val", maxListStart)
		case "numFmt":
			currentScheme[level].format = attribute(e, "val")
		case "lvlText":
			currentScheme[level].pattern = quote.Cut(attribute(e, "val"), maxLabel)
		}
	})
	return all, err
}

// levelNumber matches what stands for a level's number in a pattern.
var levelNumber = regexp.MustCompile(`%[1-9]`)

// next counts an item, and returns its label, such as "2.1" or "-". It is empty outside a list.
func (all *lists) next(id string, level int) string {
	l := all.byID[id]
	if l == nil || all.schemes[l.scheme] == nil {
		return ""
	}
	s := all.schemes[l.scheme]
	if start, restarts := l.restarts[level]; restarts {
		s[level].start, s[level].count = start, 0
		delete(l.restarts, level)
	}
	s[level].count++
	for deeper := level + 1; deeper < outlineLevels; deeper++ {
		s[deeper].count = 0
	}
	if s[level].format == "bullet" && strings.TrimSpace(s[level].pattern) != "" {
		return "-"
	}
	return strings.TrimSpace(levelNumber.ReplaceAllStringFunc(s[level].pattern, func(mark string) string {
		named := s[mark[1]-'1']
		return numeral(named.start+max(named.count, 1)-1, named.format)
	}))
}

// numeral writes a number in a list's format, or else in digits.
func numeral(n int, format string) string {
	const letters, maxRoman = 26, 39
	written := strconv.Itoa(n)
	switch {
	case format == "none":
		return ""
	case strings.HasSuffix(format, "erLetter") && n >= 1 && n <= letters:
		written = string(rune('a' + n - 1))
	case strings.HasSuffix(format, "erRoman") && n >= 1 && n <= maxRoman:
		written = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(written)
	}
	return written
}
