package format

import "nightjar/internal/logs/ascii"

// Erlang reads the reports of Erlang's logger, as older RabbitMQ writes them. The message is on the lines below.
//
//	=ERROR REPORT==== 1-Mar-2025::10:00:05 ===
var Erlang = &Format{
	Name:      "Erlang",
	Starts:    "=",
	Recognize: func(text []byte) bool { return text[0] == '=' && ascii.HasSuffix(text, " ===") },
	Parse: matching(`^=(?P<level>[A-Z]+) REPORT=+ (?P<time>\S+) =+(?P<message>)$`,
		map[string]Level{"CRASH": Error, "SUPERVISOR": Error, "PROGRESS": Info}),
}
