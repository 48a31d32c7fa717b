package quote

import "bytes"

// Secret is a part of a text, from Start up to End, and what stands for it.
type Secret struct {
	Start, End  int
	Placeholder string
}

// Moved returns the secret at a place that is some bytes further on.
func (s Secret) Moved(by int) Secret { return Secret{s.Start + by, s.End + by, s.Placeholder} }

// Masker finds secrets. Those that it returns are in order and do not overlap.
// It must be safe for concurrent use. The functions here take nil for one that finds none.
type Masker interface {
	// Secrets returns those of a text, which may have several lines.
	Secrets(text []byte) []Secret
	// FieldSecrets returns those of a field's value, which its name may mark as one.
	FieldSecrets(name string, value []byte) []Secret
	// NamesSecret reports whether a field's name can mark its value as a secret.
	NamesSecret(name string) bool
	// MayNameSecret quickly rules out most lines in which no cell is such a name.
	MayNameSecret(line []byte) bool
	// MentionsPlaceholder reports whether a search, as text or as an expression, is for a placeholder.
	MentionsPlaceholder(search string) bool
}

// Hide returns text with placeholders in place of its secrets. With none, that is text itself.
func Hide(text []byte, secrets []Secret) []byte {
	if len(secrets) == 0 {
		return text
	}
	hidden := make([]byte, 0, len(text))
	done := 0
	for _, secret := range secrets {
		hidden = append(hidden, text[done:secret.Start]...)
		hidden = append(hidden, secret.Placeholder...)
		done = secret.End
	}
	return append(hidden, text[done:]...)
}

// Masked returns text with its secrets hidden.
func Masked(m Masker, text []byte) []byte {
	if m == nil {
		return text
	}
	return Hide(text, m.Secrets(text))
}

// MaskedPart masks a piece of whole, in which the key that marks it as a secret may stand before it.
func MaskedPart(m Masker, part, whole []byte) []byte {
	start := bytes.Index(whole, part)
	if m == nil || start < 0 || len(part) == 0 {
		return Masked(m, part)
	}
	var within []Secret
	for _, secret := range m.Secrets(whole) {
		secret.Start = max(secret.Start-start, 0)
		secret.End = min(secret.End-start, len(part))
		if secret.Start < secret.End {
			within = append(within, secret)
		}
	}
	if len(within) == 0 { // Escapes in the whole may have hidden one.
		return Masked(m, part)
	}
	return Hide(part, within)
}
