package logs_test

import (
	"errors"
	"strings"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/unpack"
)

const shallowRecord = `{"time":"2025-03-01T10:00:00Z","level":"info","msg":"paid"}`

func nested(opening, closing string, depth int) string {
	return strings.Repeat(opening, depth) + "1" + strings.Repeat(closing, depth)
}

func TestJSONNestedPastTheLimitIsRefused(t *testing.T) {
	const depth = unpack.MaxJSONNesting + 1
	for name, content := range map[string]string{
		"arrays":       nested("[", "]", depth),
		"objects":      nested(`{"a rather long key":`, "}", depth),
		"indented":     nested("[\n", "]\n", depth),
		"never closed": strings.Repeat(`{"a":[`, 2_000_000),
		"a late line":  strings.Repeat(shallowRecord+"\n", 5000) + nested(`{"a":`, "}", depth) + "\n" + shallowRecord,
		"late arrays":  "[" + strings.Repeat(shallowRecord+",\n", 5000) + nested("[", "]", depth) + "]",
		"a late item":  "[" + strings.Repeat(shallowRecord+",\n", 5000) + nested("{\"a\":\n", "}", depth) + "]",
	} {
		_, err := diagnose.Examine(t.Context(), []logs.Source{source("a.json", content)}, logs.Options{})
		if why, _ := errors.AsType[note.Note](err); why.Code != note.DeepJSON || !errors.Is(err, note.ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestManyBracketsAreNoNesting(t *testing.T) {
	const many = 2 * unpack.MaxJSONNesting
	for _, line := range []string{
		nested(`{"a":`, "}", unpack.MaxJSONNesting),
		`{"msg":"\"` + strings.Repeat("[", many) + `"}`,
		`{"msg":"wide","a":[` + strings.Repeat("[],", many) + `1]}`,
		"[worker] got " + strings.Repeat("[", many),
	} {
		equal(t, len(eventsOf(t, analyze(t, joined(shallowRecord, line, shallowRecord)))), 3)
	}
}
