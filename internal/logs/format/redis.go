package format

import "nightjar/internal/logs/ascii"

// Redis reads the log of Redis and Valkey:
//
//	1:M 01 Mar 2025 10:00:05.000 # Background saving error
var Redis = &Format{
	Name:      "Redis",
	Recognize: startsWithProcessAndRole,
	Parse: matching(`^\d+:[A-Za-z] (?P<time>\d+ \w+ [\d :.]+) (?P<level>[-.*#]) (?P<message>.*)`,
		map[string]Level{".": Debug, "-": Debug, "*": Info, "#": Warn}),
}

func startsWithProcessAndRole(text []byte) bool {
	end := 0
	for end < len(text) && ascii.IsDigit(text[end]) {
		end++
	}
	return end > 0 && end+2 < len(text) && text[end] == ':' && text[end+2] == ' '
}
