// Package cue tells what a message sounds like: a failure, a change, a recovery.
// That is apart from its level, which only a header or a field can give.
package cue

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// Set holds the cues of one message.
type Set uint16

// The cues.
const (
	// Failure is in "could not connect" and "permission denied".
	Failure Set = 1 << iota
	// Doubt is in words that only often mean a failure, such as "unexpected" and "missing".
	Doubt
	// Label is a failure that is announced as one: "error:", "FAIL", "KeyError: 'id'".
	Label
	// Grave is in what few programs get over: "out of memory", "deadlock".
	Grave
	// Unreachable is in a caller's complaints: "connection refused", "timed out".
	Unreachable
	// Location is a place in a file: "main.go:14:".
	Location
	// Warning is in "warning:" and "deprecated".
	Warning
	// Success is in "accepted" and "passed".
	Success
	// Start is in "listening on" and "ready to accept".
	Start
	// Stop is in "shutting down" and "SIGTERM".
	Stop
	// Change is in "deployed", "reloading" and "config changed".
	Change
	// Recovery is in "reconnected" and "is back".
	Recovery
	// Echo is in what only sums up a failure: "exited with code 1", "compilation failed".
	Echo
	// Chore is in "checkpoint" and "session". What starts or stops there is not a program.
	Chore

	// Trouble and Turn each gather several.
	Trouble = Failure | Label | Grave | Unreachable
	Turn    = Start | Stop | Change | Recovery
)

// Has reports whether s holds any of the cues.
func (s Set) Has(cues Set) bool { return s&cues != 0 }

// reach is how far into a message cues are looked for.
const reach = 600

// Of returns the cues of a message. Words within paths and names, as in
// src/error.c or test_failed_login, are none.
func Of(message []byte) Set {
	message = message[:min(len(message), reach)]
	var found Set
	var recent phrase
	for start := 0; start < len(message); {
		end := wordEnd(message, start)
		if end == start {
			start++
			continue
		}
		word, rest := trimWord(message[start:end]), message[end:]
		start = end
		if len(word) == 0 {
			continue
		}
		isDenied := recent.endsInNone() || statesNone(rest)
		alone, paired := recent.add(word)
		if alone |= cuesOfForm(word, rest); isDenied {
			alone &^= Failure | Label | Warning
		}
		found |= alone | paired
	}
	if isAptError := ascii.HasPrefix(message, "E: "); isAptError || hasCross(message) {
		found |= Failure | Label
	}
	found |= cuesInChinese(message)
	if found.Has(Chore) {
		found &^= Start | Stop
	}
	if found.Has(Start) {
		found &^= Stop // "Started. Press Ctrl+C to exit."
	}
	return found
}

func wordEnd(text []byte, i int) int {
	for i < len(text) && inWord[text[i]] {
		i++
	}
	return i
}

var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = ascii.IsAlphanumeric(byte(c)) || bytes.IndexByte([]byte(`_-./\@'`), byte(c)) >= 0
	}
	return table
}()

// trimWord takes off the quotes and the full stops around a word.
func trimWord(word []byte) []byte {
	for len(word) > 0 && (word[0] == '.' || word[0] == '\'') {
		word = word[1:]
	}
	for len(word) > 0 && !ascii.IsAlphanumeric(word[len(word)-1]) {
		word = word[:len(word)-1]
	}
	return word
}

// statesNone reports whether the text after a word gives its count as none, as in "Failures: 0" and "error=nil".
func statesNone(rest []byte) bool {
	rest = bytes.TrimPrefix(rest, []byte(`"`))
	if !ascii.HasPrefix(rest, ":", "=") {
		return false
	}
	value := bytes.TrimLeft(rest[1:], ` <"`)
	switch string(value[:wordEnd(value, 0)]) {
	case "0", "nil", "null", "none", "None", "false":
		return true
	}
	return false
}

// cuesOfForm returns those that a word has by how it is written, and by what follows it.
func cuesOfForm(word, rest []byte) Set {
	isAnnounced := ascii.HasPrefix(rest, ":", "[", "]", "!") && !ascii.HasPrefix(rest, "::")
	switch {
	case isLocation(word, rest):
		return Location
	case isErrorName(word) && (isAnnounced || len(rest) == 0 && !ascii.HasSuffix(word, ".Error")):
		return Failure | Label
	case isErrorName(word):
		return Doubt
	case isLabel(word) && (isAnnounced || ascii.IsCapitals(word)):
		return Failure | Label
	}
	return 0
}

// isLocation recognises "main.go:14" and "Main.cs(14,2)", but not "db.example.com:5432".
func isLocation(word, rest []byte) bool {
	if len(rest) < 2 || rest[0] != ':' && rest[0] != '(' || !ascii.IsDigit(rest[1]) {
		return false
	}
	dot := bytes.LastIndexByte(word, '.')
	if dot <= 0 || !ascii.IsLetter(word[dot+1]) {
		return false
	}
	switch string(word[dot+1:]) {
	case "com", "org", "net", "io", "local", "internal":
		return false
	}
	return true
}

func isErrorName(word []byte) bool {
	if !ascii.HasSuffix(word, "Error", "Exception", "Failure") {
		return false
	}
	isBare := string(word) == "Error" || string(word) == "Exception"
	name := word[bytes.LastIndexByte(word, '.')+1:]
	return !isBare && ascii.IsCapitals(name[:1])
}

// hasCross reports whether a test runner has marked the line as failed.
func hasCross(message []byte) bool {
	return bytes.IndexByte(message, "✗"[0]) >= 0 && ascii.Contains(message, "✗", "✘", "✖", "✕", "❌", "● ", "⨯")
}
