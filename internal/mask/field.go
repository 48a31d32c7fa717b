package mask

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs/quote"
)

// keyOf writes the name of a field or a column as a key: "Secret access key (old)" is Secret_access_key.
func keyOf(name string) []byte {
	if remark := strings.IndexAny(name, "([（"); remark > 0 {
		name = strings.TrimSpace(name[:remark])
	}
	if !isASCII(name) && chineseName.MatchString(name) || isPasswordColumn(name) {
		return []byte("password")
	}
	words := bytes.FieldsFunc([]byte(name), func(r rune) bool { return r > 0xff || !wordBytes[r] })
	return bytes.Join(words, []byte("_"))
}

// passwordColumn matches the names of such columns that do not end in the word: "Password/PIN".
var passwordColumn = regexp.MustCompile(`(?i)^password(?:s| ?/.*|[ _-]?(?:plain|clear)(?:[ _-]?text)?)$`)

func isPasswordColumn(name string) bool {
	return len(name) > len("password") && strings.EqualFold(name[:len("password")], "password") && passwordColumn.MatchString(name)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
}

func kindOfKey(key []byte) kind {
	if len(key) == 0 {
		return ordinary
	}
	return kindOf(key)
}

// NamesSecret reports whether a field's name can mark its value as a secret.
func (m *Masker) NamesSecret(name string) bool { return m != nil && kindOfKey(keyOf(name)) != ordinary }

var (
	alphanumericBytes = classOf(alphanumeric)
	chineseKey        = regexp.MustCompile(chineseKeys)
)

// MayNameSecret reports whether a line has a word that could end the name of a secret's column.
func (m *Masker) MayNameSecret(line []byte) bool {
	if m == nil {
		return false
	}
	for i, j := alphanumericBytes.next(line, 0); i < j; i, j = alphanumericBytes.next(line, j) {
		if mayEndKey(line[i:j]) {
			return true
		}
	}
	return slices.ContainsFunc(line, func(b byte) bool { return keyLeads[b] }) && chineseKey.Match(line)
}

// mayEndKey is true of "clientSecret", and of the "key" of "API key".
func mayEndKey(word []byte) bool {
	last := len(word) - 1
	if len(word) < len("key") {
		return false
	}
	endsAlike := func(e ending) bool {
		n := min(len(word), len(e.name))
		return bytes.EqualFold(word[len(word)-n:], []byte(e.name[len(e.name)-n:]))
	}
	if keyTails[word[last-1]|lowerCase][word[last]|lowerCase] && slices.ContainsFunc(endings[word[last]|lowerCase], endsAlike) {
		return true
	}
	return word[0]|lowerCase == 'p' && isPasswordColumn(string(word))
}

// noValue matches a whole field that hides nothing.
var noValue = regexp.MustCompile(`^(?i:|` + absence + `|\[(?:` + absence + `)\]|` + opening + digest + `\])$`)

// FieldSecrets returns those of a field's value. A password is one whatever it
// looks like; any other value goes by the rules for name="value".
func (m *Masker) FieldSecrets(name string, value []byte) (within []quote.Secret) {
	if m == nil {
		return nil
	}
	key := keyOf(name)
	if kindOfKey(key) == password && !bytes.Contains(value, []byte("\n")) && !bytes.EqualFold(key, []byte("pwd")) {
		if noValue.Match(value) {
			return nil
		}
		return []quote.Secret{{End: len(value), Placeholder: m.placeholder(secretLabel, value)}}
	}
	key = append(key, `="`...)
	pair := slices.Concat(key, bytes.ReplaceAll(value, []byte(`"`), []byte(`'`)), []byte(`"`))
	for _, secret := range m.Secrets(pair) {
		secret.Start = max(secret.Start-len(key), 0)
		secret.End = min(secret.End-len(key), len(value))
		if secret.Start < secret.End {
			within = append(within, secret)
		}
	}
	return within
}
