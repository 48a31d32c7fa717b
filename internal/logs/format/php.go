package format

import (
	"regexp"

	"nightjar/internal/logs/ascii"
)

// PHP reads PHP's error log, and the same without its time as a web server or a terminal gets it:
//
//	[01-Mar-2025 10:00:05 UTC] PHP Fatal error:  Allowed memory size exhausted
var PHP = &Format{
	Name:      "PHP",
	Starts:    "[PF",
	Recognize: isPHP,
	Parse: matching(`^(?:\[(?P<time>[^\]]+)\] )?(?:PHP )?(?P<level>(?:Recoverable f|F)atal error|Parse error|Warning|Notice|Deprecated): (?P<message>.*)`,
		map[string]Level{"Fatal error": Fatal, "Recoverable fatal error": Error, "Parse error": Fatal, "Deprecated": Warn}),
	Continues: continuesXdebug,
}

func isPHP(text []byte) bool {
	const longestTime = 64
	if text[0] == '[' {
		return ascii.Contains(text[:min(len(text), longestTime)], "] PHP ")
	}
	return ascii.HasPrefix(text, "PHP ", "Fatal error: ")
}

// xdebugLine matches the trace that Xdebug logs below an error, each line with a header.
var xdebugLine = regexp.MustCompile(`^(?:\[[^\]]+\] )?PHP (?:Stack trace:| +\d+\. )`)

func continuesXdebug(_ []byte, next *Line) bool {
	return next.supplementsIf(next.Level == Unknown && xdebugLine.Match(next.Body))
}
