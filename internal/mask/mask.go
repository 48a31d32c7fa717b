// Package mask keeps secrets out of text: Nightjar's own credentials, and those that users' files hold.
package mask

import (
	"cmp"
	"log/slog"
	"net/url"
	"slices"
	"strings"
)

// minLength spares placeholders such as a local model's key "x", whose letters
// would otherwise vanish from every word.
const minLength = 6

// Secrets replaces each of a set of credentials.
type Secrets struct {
	forms    [][]byte
	replacer *strings.Replacer
}

// New returns a mask for the given credentials, also as they are written in a URL.
func New(secrets ...string) Secrets {
	// Longest first, in case one holds another.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var forms [][]byte
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= minLength {
			for _, form := range slices.Compact([]string{secret, url.QueryEscape(secret)}) {
				forms, pairs = append(forms, []byte(form)), append(pairs, form, "[secret]")
			}
		}
	}
	return Secrets{forms, strings.NewReplacer(pairs...)}
}

// Text returns text without the credentials.
func (s Secrets) Text(text string) string { return s.replacer.Replace(text) }

// Attr masks a log attribute. It fits slog.HandlerOptions.ReplaceAttr.
func (s Secrets) Attr(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
		attr.Value = slog.StringValue(s.Text(attr.Value.String()))
	}
	return attr
}
