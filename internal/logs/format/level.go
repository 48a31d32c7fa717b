package format

import (
	"fmt"
	"strings"
)

// Level is an event's severity. Levels compare in order of severity.
type Level uint8

// The levels. Unknown is for events whose header names none.
const (
	Unknown Level = iota
	Trace
	Debug
	Info
	Warn
	Error
	Fatal
)

var levelNames = [...]string{"unknown", "trace", "debug", "info", "warn", "error", "fatal"}

func (l Level) String() string { return levelNames[l] }

// MarshalText returns the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText accepts a level's name in any spelling that logs use.
func (l *Level) UnmarshalText(text []byte) error {
	*l = levelNamed(text)
	if *l == Unknown && !strings.EqualFold(string(text), "unknown") {
		return fmt.Errorf("%q is not a level: use one of %s", text, strings.Join(levelNames[:], ", "))
	}
	return nil
}

// levelNamed reads a level's name, in any case.
func levelNamed(word []byte) Level {
	var lower [13]byte
	if len(word) < 3 || len(word) > len(lower) {
		return Unknown
	}
	for i, c := range word {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(word)]) {
	case "trace", "trc", "trce", "verbose", "vrb", "finer", "finest", "silly",
		"trace1", "trace2", "trace3", "trace4", "trace5", "trace6", "trace7", "trace8":
		return Trace
	case "debug", "dbg", "dbug", "debu", "fine", "debug1", "debug2", "debug3", "debug4", "debug5":
		return Debug
	case "info", "inf", "information", "informational", "notice", "note", "log":
		return Info
	case "warn", "warning", "wrn":
		return Warn
	case "error", "err", "erro", "eror", "severe", "fail":
		return Error
	case "fatal", "ftl", "fata", "crit", "critical", "alert", "emerg", "emergency", "panic", "dpanic":
		return Fatal
	}
	return Unknown
}

// levelLettered reads the one-letter levels of klog, logcat and Ruby.
func levelLettered(letter byte) Level {
	return Level(strings.IndexByte("VDIWEF", letter) + 1)
}

// levelNumbered reads a syslog severity (0 to 7), a Bunyan or Pino level (10
// to 60), or a Monolog or Cloud Logging one (100 to 800).
func levelNumbered(n int) Level {
	switch {
	case n < 0 || n > 800:
		return Unknown
	case n < 8:
		return [...]Level{Fatal, Fatal, Fatal, Error, Warn, Info, Info, Debug}[n]
	case n < 100:
		return Level(min(n/10, int(Fatal)))
	}
	return Level(min(n/100+1, int(Fatal)))
}

// levelOfStatus gives a level to a request whose record has none.
func levelOfStatus(status int) Level {
	switch {
	case status >= 500:
		return Error
	case status >= 400:
		return Warn
	}
	return Info
}
