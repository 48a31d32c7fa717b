package mask

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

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
	m := &Masker{key: key, rules: []rule{{nextKeyBody, secretLabel}, {nextSecret, secretLabel}}}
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

// Secrets returns those of a text, in order. None spans two lines.
func (m *Masker) Secrets(text []byte) (all []quote.Secret) {
	if m == nil {
		return nil
	}
	offset := 0
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		for _, secret := range m.inLine(line) {
			secret.Start += offset
			secret.End += offset
			all = append(all, secret)
		}
		offset += len(line) + 1
	}
	return all
}

// inLine applies the rules again while they find more, since a placeholder can set
// apart a value that was glued to another. The rounds are few, to keep the time linear.
func (m *Masker) inLine(line []byte) []quote.Secret {
	const maxRounds = 4
	d := draft{line: line, masked: line}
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

// NamesSecret reports whether a field's name can mark its value as a secret.
func (m *Masker) NamesSecret(name string) bool {
	words := bytes.FieldsFunc([]byte(name), func(r rune) bool { return r > 0xff || !wordBytes[r] })
	if m == nil || len(words) == 0 {
		return false
	}
	return kindOf(words[len(words)-1]) != ordinary || strings.HasSuffix(strings.ToLower(name), "api key")
}

// FieldSecrets returns those of a field's value, by the rules for name="value".
func (m *Masker) FieldSecrets(name string, value []byte) (within []quote.Secret) {
	key := name + `="`
	pair := slices.Concat([]byte(key), bytes.ReplaceAll(value, []byte(`"`), []byte(`'`)), []byte(`"`))
	for _, secret := range m.Secrets(pair) {
		secret.Start = max(secret.Start-len(key), 0)
		secret.End = min(secret.End-len(key), len(value))
		if secret.Start < secret.End {
			within = append(within, secret)
		}
	}
	return within
}

// Bytes returns text with placeholders in place of its secrets. With none, that is text itself.
func (m *Masker) Bytes(text []byte) []byte { return quote.Hide(text, m.Secrets(text)) }

// Text is Bytes for a string.
func (m *Masker) Text(text string) string { return string(m.Bytes([]byte(text))) }

// Hidden is a value that a placeholder stands for, and the placeholder's offset in the masked text.
type Hidden struct {
	At                 int
	Placeholder, Value string
}

// Split is Text, and also returns what was hidden, in order. Putting each value back gives text.
func (m *Masker) Split(text string) (masked string, hidden []Hidden) {
	raw := []byte(text)
	secrets := m.Secrets(raw)
	growth := 0
	for _, secret := range secrets {
		hidden = append(hidden, Hidden{secret.Start - growth, secret.Placeholder, text[secret.Start:secret.End]})
		growth += secret.End - secret.Start - len(secret.Placeholder)
	}
	return string(quote.Hide(raw, secrets)), hidden
}
