package export

import (
	"bytes"
	"cmp"
	"regexp"

	"nightjar/internal/logs/ascii"
)

// maxTries bounds the lists, and the objects, that are tried in a file's head.
const maxTries = 32

var (
	// banner is a few lines of text above the JSON.
	banner = regexp.MustCompile(`^([^\[{\d\n][^\n]*\n+){0,3}`)
	// listStart matches `"key": [` before an object or an array.
	listStart = regexp.MustCompile(`"([^"\\]+)"\s*:\s*\[\s*[\[{]`)
)

// jsonIn returns the export that head starts, if it is JSON with records and not plain JSON Lines.
func jsonIn(head []byte) *Export {
	head = bytes.TrimSpace(head)
	if rest := head[len(banner.Find(head)):]; ascii.HasPrefix(rest, "[", "{\n", "{\r") {
		head = rest
	}
	isArray := ascii.HasPrefix(head, "[") && ascii.HasPrefix(bytes.TrimSpace(head[1:]), "{")
	if !isArray && !ascii.HasPrefix(head, "{") {
		return nil
	}
	j := firstList(head, isArray)
	if j == nil {
		j = listAfterDamage(head, isArray)
	}
	if j == nil || !isArray && j.isPlainJSONLines(head) {
		return nil
	}
	j.inList = j.key == ""
	return &Export{Name: j.name, framing: j}
}

// listWith returns nil unless text starts with a record, which may be cut by the end of the head.
func listWith(key string, text []byte) *jsonList {
	end, how := valueEnd(text)
	d := dialectOf(text[:end])
	if d == nil || how == malformed {
		return nil
	}
	// A service's record may pass for a plain one if it is damaged, so the next has a say.
	if next := bytes.TrimLeft(text[end:], ", \t\r\n"); d == plain && ascii.HasPrefix(next, "{") {
		nextEnd, _ := valueEnd(next)
		d = cmp.Or(dialectOf(next[:nextEnd]), d)
	}
	return &jsonList{dialect: d, key: key, opening: openingOf(text)}
}

// firstList looks for the outermost list that starts with a record.
func firstList(head []byte, isArray bool) *jsonList {
	top := head
	if isArray {
		top = bytes.TrimSpace(head[1:])
	}
	if j := listWith("", top); j != nil {
		return j
	}
	for _, at := range listStart.FindAllSubmatchIndex(head, maxTries) {
		if j := listWith(string(head[at[2]:at[3]]), head[at[1]-1:]); j != nil {
			return j
		}
	}
	return nil
}

// listAfterDamage looks for a record that follows another, or what is left of one.
func listAfterDamage(head []byte, isArray bool) *jsonList {
	for at, tries := 1, 0; at < len(head) && tries < maxTries; at++ {
		opens := head[at] == '{' || head[at] == '['
		if !opens || head[at-1] != '\n' && !ascii.HasSuffix(trimEnd(head[:at]), ",") {
			continue
		}
		tries++
		if j := listWith("", head[at:]); j != nil {
			standsAlone := head[at] == '{' && !ascii.HasSuffix(trimEnd(head[:at]), ",", "[")
			if !isArray && !standsAlone {
				j.key = keyBefore(head[:at], j.opening)
			}
			return j
		}
	}
	return nil
}

// keyBefore returns that of the last list in text whose first item may have had an opening.
func keyBefore(text, opening []byte) (key string) {
	longest := 0
	for _, at := range listStart.FindAllSubmatchIndex(text, maxTries) {
		alike := 0
		for item := text[at[1]-1:]; alike < min(len(item), len(opening)) && item[alike] == opening[alike]; {
			alike++
		}
		if alike >= longest {
			key, longest = string(text[at[2]:at[3]]), alike
		}
	}
	return key
}

// isPlainJSONLines reports whether a file that starts with an object is better read a line at a time.
func (j *jsonList) isPlainJSONLines(head []byte) bool {
	const linesTried = 3
	lines := bytes.SplitN(head, []byte("\n"), linesTried+1)
	first := trimEnd(lines[0])
	if isSpread := len(first) == 1 || ascii.HasSuffix(first, "["); isSpread || j.dialect != plain {
		return false
	}
	for _, line := range lines[:min(len(lines), linesTried)] {
		if line = trimEnd(line); ascii.HasPrefix(line, "{") && isWholeValue(line) && !ascii.Contains(line, `"`+j.key+`"`) {
			return true
		}
	}
	return j.key == ""
}
