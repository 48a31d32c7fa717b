package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

func decodeArguments[In any](arguments string, schema *jsonschema.Schema) (In, error) {
	var in In
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(arguments), &given); err != nil {
		return in, fmt.Errorf("not a JSON object: %w", err)
	}
	for _, name := range schema.Required {
		if value, ok := given[name]; !ok || bytes.Equal(value, []byte("null")) {
			return in, fmt.Errorf("%q is required", name)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(conform([]byte(arguments), schema)))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&in)
	return in, err
}

// conform gives a value the type that its schema asks for, where its meaning is plain:
// models write "5" for 5, "true" for true, and 500 for "500". Any other value is left as it is.
func conform(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	if schema == nil {
		return value
	}
	wants := func(kind string) bool { return schema.Type == kind || slices.Contains(schema.Types, kind) }
	if wants("string") {
		if _, err := strconv.ParseFloat(string(value), 64); err == nil {
			return []byte(strconv.Quote(string(value)))
		}
		return value
	}
	var quoted string
	isTyped := schema.Type != "" || schema.Types != nil
	if isTyped && json.Unmarshal(value, &quoted) == nil && json.Valid([]byte(quoted)) {
		value = []byte(strings.TrimSpace(quoted))
	}
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	switch { // What was JSON always encodes.
	case wants("integer"):
		value = bytes.TrimSuffix(value, []byte(".0"))
	case wants("array") && json.Unmarshal(value, &items) == nil:
		for i, item := range items {
			items[i] = conform(item, schema.Items)
		}
		value, _ = json.Marshal(items)
	case wants("object") && json.Unmarshal(value, &fields) == nil:
		for name, field := range fields {
			fields[name] = conform(field, schema.Properties[name])
		}
		value, _ = json.Marshal(fields)
	}
	return value
}
