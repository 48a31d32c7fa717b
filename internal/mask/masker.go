package mask

import (
	"bytes"
	"fmt"
	"slices"

	"nightjar/internal/logs/quote"
)

// Masker finds the secrets in a text, and names each with a placeholder such as
// [secret:1a2b3c4d]. One value always gets the same placeholder, and a masked text
// has no secrets. It takes linear time, never writes to its argument, and is safe
// for concurrent use. A nil Masker finds none.
type Masker struct {
	key   []byte
	rules []rule
}

type rule struct {
	find  finder
	label label
}

// Masker returns a masker of these credentials and of all that looks like one.
// Without the key, a placeholder cannot be tested against guesses.
func (s Secrets) Masker(key []byte) *Masker {
	m := &Masker{key: key, rules: []rule{{nextKeyBody, secretLabel}, {nextSecret, secretLabel}, {nextAfterChinese, secretLabel}}}
	for _, form := range s.forms {
		m.rules = append(m.rules, rule{literal(form), secretLabel})
	}
	return m
}

// WithAddresses returns a masker that also hides e-mail and IP addresses.
func (m *Masker) WithAddresses() *Masker {
	if m == nil || m.hidesAddresses() {
		return m
	}
	addresses := []rule{{nextEmail, emailLabel}, {nextIPv6, ipLabel}, {nextIPv4, ipLabel}}
	return &Masker{key: m.key, rules: slices.Concat(m.rules, addresses)}
}

func (m *Masker) hidesAddresses() bool { return m.rules[len(m.rules)-1].label == ipLabel }

// Fingerprint tells maskers apart that differ in their key or in what they mask.
func (m *Masker) Fingerprint() string {
	if m == nil {
		return ""
	}
	return fmt.Sprint(m.placeholder(secretLabel, nil), len(m.rules), m.hidesAddresses())
}

// Secrets returns those that each line of a text gives away by itself, in order. None spans two lines.
func (m *Masker) Secrets(text []byte) []quote.Secret { return m.addTo(nil, text) }

// addTo returns the secrets of each line, together with those that are known already.
func (m *Masker) addTo(known []quote.Secret, text []byte) (all []quote.Secret) {
	if m == nil {
		return nil
	}
	offset := 0
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		var marked []quote.Secret
		for ; len(known) > 0 && known[0].Start < offset+len(line); known = known[1:] {
			marked = append(marked, known[0].Moved(-offset))
		}
		for _, secret := range m.inLine(line, marked) {
			all = append(all, secret.Moved(offset))
		}
		offset += len(line) + 1
	}
	return all
}

// inLine applies the rules again while they find more, since a placeholder can set
// apart a value that was glued to another. The rounds are few, to keep the time linear.
func (m *Masker) inLine(line []byte, known []quote.Secret) []quote.Secret {
	const maxRounds = 4
	d := draft{line: line, masked: quote.Hide(line, known), secrets: known}
	for range maxRounds {
		found := false
		for _, rule := range m.rules {
			found = d.hide(m, rule) || found
		}
		if !found {
			break
		}
	}
	return d.secrets
}

// draft is a line as the rules so far have masked it.
type draft struct {
	line, masked []byte
	secrets      []quote.Secret // placed in line
}

// hide adds what a rule finds in the masked line, and reports whether there was any.
// A value that overlaps placeholders takes their place.
func (d *draft) hide(m *Masker, rule rule) bool {
	start, end := rule.find(d.masked, 0)
	if end == 0 {
		return false
	}
	var merged []quote.Secret
	earlier := d.secrets
	growth := 0 // of line over masked, before the first of earlier
	next := func() quote.Secret {
		secret := earlier[0]
		earlier = earlier[1:]
		growth += secret.End - secret.Start - len(secret.Placeholder)
		return secret
	}
	for end > 0 {
		for len(earlier) > 0 && earlier[0].Start-growth+len(earlier[0].Placeholder) <= start {
			merged = append(merged, next())
		}
		found := quote.Secret{Start: start + growth, Placeholder: m.placeholder(rule.label, d.masked[start:end])}
		for len(earlier) > 0 && earlier[0].Start-growth < end {
			overlapped := next()
			found.Start, found.End = min(found.Start, overlapped.Start), overlapped.End
		}
		found.End = max(found.End, end+growth)
		merged = append(merged, found)
		start, end = rule.find(d.masked, found.End-growth)
	}
	d.secrets = slices.Concat(merged, earlier)
	d.masked = quote.Hide(d.line, d.secrets)
	return true
}

// Bytes returns text with placeholders in place of its secrets. With none, that is text itself.
func (m *Masker) Bytes(text []byte) []byte { return quote.Hide(text, m.Secrets(text)) }

// Text is Bytes for a string.
func (m *Masker) Text(text string) string { return string(m.Bytes([]byte(text))) }

// Document is Text for a text that is whole, such as a paste: it also masks what only other
// lines mark as a secret, as a table's heading does. Files get that as they are read.
func (m *Masker) Document(text string) string {
	masked, _ := m.Split(text)
	return masked
}

// Hidden is a value that a placeholder stands for, and the placeholder's offset in the masked text.
type Hidden struct {
	At                 int
	Placeholder, Value string
}

// Split is Document, and also returns what was hidden, in order. Putting each value back gives text.
func (m *Masker) Split(text string) (masked string, hidden []Hidden) {
	if m == nil {
		return text, nil
	}
	raw := []byte(text)
	secrets := m.addTo(quote.Spread(m, raw), raw)
	growth := 0
	for _, secret := range secrets {
		hidden = append(hidden, Hidden{secret.Start - growth, secret.Placeholder, text[secret.Start:secret.End]})
		growth += secret.End - secret.Start - len(secret.Placeholder)
	}
	return string(quote.Hide(raw, secrets)), hidden
}
