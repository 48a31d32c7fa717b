package format

import (
	"fmt"
	"strings"
	"unicode/utf8"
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
	if word[0] >= utf8.RuneSelf {
		return levelInChinese(word)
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

// levelInChinese reads the names that Java, Windows and others give in that language. 严重 is Java's SEVERE.
func levelInChinese(word []byte) Level {
	switch string(word) {
	case "调试":
		return Debug
	case "信息":
		return Info
	case "警告":
		return Warn
	case "错误", "严重":
		return Error
	case "致命":
		return Fatal
	}
	return Unknown
}

// levelLettered reads the one-letter levels of klog, logcat and Ruby.
func levelLettered(letter byte) Level {
	return Level(strings.IndexByte("VDIWEF", letter) + 1)
}

// levelOfSyslog reads a severity from 0, an emergency, to 7.
func levelOfSyslog(n int) Level {
	return levelAt(n, Fatal, Fatal, Fatal, Error, Warn, Info, Info, Debug)
}

// levelOfWindows reads the level of a Windows event. Audits, which are always logged, have 0.
func levelOfWindows(n int) Level { return levelAt(n, Info, Fatal, Error, Warn, Info, Debug) }

// levelInSteps reads a scale on which Trace is one step, Debug two, and so on.
func levelInSteps(n, step int) Level {
	return levelAt(n/step, Unknown, Trace, Debug, Info, Warn, Error, Fatal)
}

func levelAt(n int, scale ...Level) Level {
	if n >= len(scale) {
		return Unknown
	}
	return scale[n]
}

// levelOfStatus gives a level to a request whose record has none. One that got no answer has status 0.
func levelOfStatus(status uint16) Level {
	switch {
	case status >= 500:
		return Error
	case status >= 400, status == 0:
		return Warn
	}
	return Info
}
