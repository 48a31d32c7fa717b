package mask

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
)

// label says what a placeholder stands for.
type label string

const (
	secretLabel label = "secret"
	emailLabel  label = "email"
	ipLabel     label = "ip"
)

// A placeholder is an opening, a digest and a bracket: [secret:1a2b3c4d].
const (
	labels  = `(?:` + string(secretLabel+"|"+emailLabel+"|"+ipLabel) + `):`
	opening = `\[` + labels
	digest  = `[0-9a-f]{8}`
)

var (
	// Placeholder matches what a Masker puts in place of a value.
	Placeholder = regexp.MustCompile(opening + digest + `\]`)
	// Varied matches what a pattern makes of placeholders that differ.
	Varied = regexp.MustCompile(opening + `<\*>\]?`)

	// anyPlaceholder also matches one that was cut short, or made into a pattern.
	anyPlaceholder = regexp.MustCompile(`^` + opening + `(?:` + digest + `\]|[0-9a-f]{0,8}…|<\*>)`)
	// soughtPlaceholder matches the start of one, with or without its bracket.
	soughtPlaceholder = regexp.MustCompile(`(?i)` + opening + `|\b` + labels + digest + `\b`)
)

func (m *Masker) placeholder(what label, value []byte) string {
	if what != secretLabel { // An address is the same in any case.
		value = fmt.Appendf(nil, "%x", bytes.ToLower(value))
	}
	mac := hmac.New(sha256.New, m.key)
	mac.Write(value)
	return fmt.Sprintf("[%s:%x]", what, mac.Sum(nil)[:4])
}

// isMasked reports whether a placeholder starts at an offset.
func isMasked(line []byte, at int) bool {
	return byteAt(line, at) == '[' && anyPlaceholder.Match(window(line, at, 20))
}

// MentionsPlaceholder reports whether a search, as text or as an expression, is for a placeholder.
func (m *Masker) MentionsPlaceholder(search string) bool {
	return m != nil && soughtPlaceholder.MatchString(search)
}
