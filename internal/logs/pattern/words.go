package pattern

import (
	"bytes"
	"strings"
)

// lowered is room for a word in lower case. Longer words are in no list.
type lowered [32]byte

func (l *lowered) of(word []byte) []byte {
	if len(word) > len(l) {
		return nil
	}
	for i, c := range word {
		if l[i] = c; c-'A' < 26 {
			l[i] |= 0x20
		}
	}
	return l[:len(word)]
}

// outcomes are the words that say how something went. They are never taken
// for values, so that success is not grouped with failure.
var outcomes = set(`
	ok success successful successfully succeeded succeed passed pass done complete completed finished
	accepted allowed allow granted approved healthy ready valid available reachable found hit
	fail failed fails failure failing error errors err fatal panic crashed exception aborted abort killed
	rejected reject refused denied deny declined blocked forbidden unauthorized dropped lost skipped
	timeout timed expired cancelled canceled interrupted exceeded exhausted corrupt corrupted
	unhealthy degraded invalid unavailable unreachable unable cannot missing miss not no
	warning critical up down online offline enabled disabled connected disconnected
	started starting stopped stopping opened closed paused resumed added removed created deleted
	active inactive acquired released committed rollback`)

// foreignOutcomes are stems, for languages that inflect or do not space their words.
var foreignOutcomes = strings.Fields("成功 失败 失敗 错误 超时 异常 успе ошиб")

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

// IsOutcome reports whether a word says how something went, or names an error.
func IsOutcome(word []byte) bool {
	if len(word) < 2 || classes[word[len(word)-1]]&(letter|wide) == 0 {
		return false
	}
	var room lowered
	if len(word) < 13 && outcomes[string(room.of(word))] || bytes.HasSuffix(word, []byte("Error")) || bytes.HasSuffix(word, []byte("Exception")) {
		return true
	}
	if classes[word[0]] == wide {
		for _, stem := range foreignOutcomes {
			if bytes.Contains(word, []byte(stem)) {
				return true
			}
		}
	}
	return false
}

// IsVerdictKey reports whether a word given for this key is an outcome, as in success=false.
func IsVerdictKey(key []byte) bool {
	var room lowered
	switch string(room.of(key)) {
	case "ok", "success", "succeeded", "healthy", "passed", "result", "outcome", "status":
		return true
	}
	return false
}

// isVerdict reports whether the word given for a key is an outcome, as in status=late or connected=false.
func isVerdict(key, word []byte) bool { return IsVerdictKey(key) || isBoolean(word) && IsOutcome(key) }

func isBoolean(word []byte) bool {
	switch string(word) {
	case "true", "false", "True", "False":
		return true
	}
	return false
}

func isCalendar(word []byte) bool {
	switch string(word) {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "UTC", "GMT",
		"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec":
		return true
	}
	return false
}

func isUnit(word []byte) bool {
	switch string(word) {
	case "B", "byte", "bytes", "kB", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB", "ns", "us", "ms", "s", "sec", "secs", "min", "AM", "PM":
		return true
	}
	return false
}
