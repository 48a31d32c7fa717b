package format

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/buger/jsonparser"

	"nightjar/internal/logs/ascii"
)

// derivedFields are found by their formats, though no line spells their names.
var derivedFields = []string{"status", "method", "path", "client", "user", "trace_id", "bytes", "referrer", "agent", "backend", "server"}

const (
	maxNames    = 1000 // of one line
	maxNamedLen = 4096 // bytes of a line that are searched for pairs
)

// FieldNames returns the names for which Field may have a value, each once. It is slow, and meant for a sample.
func (l *Line) FieldNames() []string {
	names := slices.Clone(derivedFields)
	if l.columns != nil {
		names = append(names, l.columns.names...)
	}
	text := l.Body
	if start := bytes.IndexByte(text, '{'); start >= 0 && l.Format.Field != nil {
		names, text = appendKeys(names, "", text[start:]), l.Message
	}
	names = appendPairKeys(names, text[:min(len(text), maxNamedLen)])
	if keys := colonKeys[l.Format]; keys != nil {
		for _, key := range keys.FindAllSubmatch(text[:min(len(text), maxNamedLen)], maxNames) {
			names = append(names, string(key[1]))
		}
	}
	met := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		isRepeat := met[name]
		met[name] = true
		return isRepeat
	})
}

// colonKeys match the likes of "Rows_examined: 7" and "size:12", in the formats that write fields so.
var colonKeys = map[*Format]*regexp.Regexp{
	SlowQueries: regexp.MustCompile(` ([A-Z][a-z]+_\w+): `),
	LTSV:        regexp.MustCompile(`(?:^|\t)([\w.-]+):`),
}

// appendKeys adds the keys of a JSON object, with dotted paths for those of the objects in it.
func appendKeys(names []string, prefix string, object []byte) []string {
	const maxPath = 100
	_ = jsonparser.ObjectEach(object, func(key, value []byte, kind jsonparser.ValueType, _ int) error {
		switch {
		case len(names) >= maxNames || len(prefix)+len(key) > maxPath:
		case kind == jsonparser.Object:
			names = appendKeys(names, prefix+string(key)+".", value)
		default:
			names = append(names, prefix+string(key))
		}
		return nil
	})
	return names
}

// appendPairKeys adds the keys of key=value, but not those in a URL's query.
func appendPairKeys(names []string, text []byte) []string {
	isOfKey := func(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) || c == '_' || c == '.' || c == '-' }
	start := 0
	for i, c := range text {
		if isOfKey(c) {
			continue
		}
		startsWord := start == 0 || bytes.IndexByte([]byte(" \t,;([{|"), text[start-1]) >= 0
		if c == '=' && startsWord && i > start && ascii.IsLetter(text[start]) {
			names = append(names, string(text[start:i]))
		}
		start = i + 1
	}
	return names
}
