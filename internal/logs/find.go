package logs

import (
	"regexp"
	"strings"

	"nightjar/internal/logs/match"
	"nightjar/internal/logs/quote"
)

// expression is nil if the filter has no text.
func (f Filter) expression() (*match.Expression, error) {
	switch {
	case f.Text == "":
		return nil, nil
	case f.Regex:
		return match.Compile(f.Text)
	}
	return match.Compile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(f.Text, "\ufffd")))
}

// matcher returns what marks the lines of a search, or nil if it has no text.
func matcher(find *match.Expression, search string, mask quote.Masker) func([]byte) bool {
	switch {
	case find == nil:
		return nil
	case mask == nil:
		return find.Matches
	case mask.MentionsPlaceholder(search):
		return func(text []byte) bool { return find.Matches(quote.Masked(mask, text)) }
	}
	// What is masked cannot be found, or a secret could be spelt out by searching.
	return func(text []byte) bool {
		if !find.Matches(text) {
			return false
		}
		secrets := mask.Secrets(text)
		return len(secrets) == 0 || find.Matches(quote.Hide(text, secrets))
	}
}
