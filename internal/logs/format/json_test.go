package format

import (
	"bytes"
	"encoding/json"
	"testing"

	"nightjar/internal/logs/stamp"
)

func FuzzOnlyValidJSONIsARecord(f *testing.F) {
	for _, text := range []string{`{"a":1,"b":{"c":[1,"x\n"]},"d":null} `, `{"a":1} {"b":"c"}`, `{"a":1}{"b":`, `{"a":"cut{"b":"c"}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r := record{text: text, times: new(stamp.Reader)}
		want := json.Valid(text) && bytes.TrimSpace(text)[0] == '{'
		if got := r.object(text, 0); got != want {
			t.Fatalf("%q is a record: %t, want %t", text, got, want)
		}
	})
}
