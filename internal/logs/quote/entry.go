package quote

import (
	"bytes"
	"regexp"

	"nightjar/internal/logs/ascii"
)

// entryLine matches a line of an entry in YAML, with its key and its value.
var entryLine = regexp.MustCompile(`^[ \t]*(?:- +)?(name|key|value): +["']?(.*?)["']?[ \t]*$`)

// inEntry masks a value whose name stands on the line above, as Kubernetes lists a container's environment:
//
//   - name: DB_PASSWORD
//     value: "…"
func (t *tables) inEntry(line []byte) []Secret {
	name := t.entry
	t.entry = ""
	if !ascii.HasPrefix(bytes.TrimLeft(line, " \t-"), "name: ", "key: ", "value: ") {
		return nil
	}
	at := entryLine.FindSubmatchIndex(line)
	if at == nil {
		return nil
	}
	key, value := line[at[2]:at[3]], line[at[4]:at[5]]
	switch {
	case string(key) != "value" && t.mask.NamesSecret(string(value)):
		t.entry = string(value)
	case string(key) == "value" && name != "":
		return appendAt(nil, at[4], t.mask.FieldSecrets(name, value))
	}
	return nil
}
