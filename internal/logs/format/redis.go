package format

import "nightjar/internal/logs/ascii"

// Redis reads the log of Redis and Valkey:
//
//	1:M 01 Mar 2025 10:00:05.000 # Background saving error
//	[1] 01 Mar 10:00:05 * Before version 3, it had no role and no year
var Redis = &Format{
	Name:      "Redis",
	Starts:    anyDigit + "[",
	Recognize: startsWithProcess,
	Parse: matching(`^(?:\d+:[A-Za-z]|\[\d+\]) (?P<time>\d+ \w+ [\d :.]+) (?P<level>[-.*#]) (?P<message>.*)`,
		map[string]Level{".": Debug, "-": Debug, "*": Info, "#": Warn}),
}

func startsWithProcess(text []byte) bool {
	end := 0
	if text[0] == '[' {
		end++
	}
	start := end
	for end < len(text) && ascii.IsDigit(text[end]) {
		end++
	}
	if end == start || end+4 >= len(text) {
		return false
	}
	hasRole := text[end] == ':' && text[end+2] == ' '
	hasDay := text[end] == ']' && ascii.IsDigit(text[end+2]) && text[end+4] == ' '
	return hasRole || hasDay
}
