package quote

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// attributes masks the values of indented JSON whose names stand on a line above:
//
//	"key": "password",
//	"value": {
//	  "stringValue": "…"
type attributes struct {
	mask Masker
	name string // of the secret whose value is still to come
}

// isIndentedJSON reports whether a text starts with a line that only opens something.
func isIndentedJSON(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return ascii.HasPrefix(first, "{", "[") && ascii.HasSuffix(bytes.TrimSpace(first), "{", "[") && !ascii.Contains(first, "] ")
}

func (a *attributes) Follow(text []byte, last bool) (secrets []Secret, settled int) {
	for line := range bytes.Lines(text) {
		if !last && !ascii.HasSuffix(line, "\n") {
			break
		}
		secrets = appendAt(secrets, settled, a.inLine(line))
		settled += len(line)
	}
	return secrets, settled
}

func (a *attributes) inLine(line []byte) []Secret {
	member := ascii.TrimIndent(line)
	switch {
	case ascii.HasPrefix(member, `"key"`, `"name"`, `"field"`):
		a.name = ""
		if name, _ := stringIn(line); a.mask.NamesSecret(string(name)) {
			a.name = string(name)
		}
	case ascii.HasPrefix(member, "}"):
		a.name = ""
	case a.name != "" && ascii.HasPrefix(member, `"value"`, `"stringValue"`):
		value, at := stringIn(line)
		return appendAt(nil, at, a.mask.FieldSecrets(a.name, value))
	}
	return nil
}

// stringIn returns the inside of the string after a member's colon, if there is one, and its place.
func stringIn(line []byte) (text []byte, at int) {
	_, value, _ := bytes.Cut(line, []byte(":"))
	text, isString := bytes.CutPrefix(ascii.TrimIndent(value), []byte(`"`))
	if !isString {
		return nil, 0
	}
	return bytes.TrimSuffix(bytes.TrimRight(text, ", \r\n"), []byte(`"`)), len(line) - len(text)
}
