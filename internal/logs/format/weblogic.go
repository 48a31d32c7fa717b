package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// WebLogic reads the server log of Oracle WebLogic. Its message follows an id such as BEA-001112, or else the subsystem.
//
//	####<Mar 1, 2025 10:00:05 AM UTC> <Error> <JDBC> <web1> <admin> <main> <<WLS Kernel>> <> <> <1740823205000> <BEA-001112> <Test failed>
var WebLogic = &Format{
	Name:      "WebLogic",
	Starts:    "#",
	Recognize: func(text []byte) bool { return ascii.HasPrefix(text, "####<") },
	Parse:     parseWebLogic,
}

var parseWebLogicHeader = matching(`^####<(?P<time>[^>]+)> <(?P<level>\w+)> (?P<message>.*)`, nil)

func parseWebLogic(p *Parser, text []byte, l *Line) bool {
	if !parseWebLogicHeader(p, text, l) {
		return false
	}
	if id, rest := between(l.Message, "> <BEA-", "> <"); id != nil {
		l.Message = bytes.TrimSuffix(bytes.TrimSpace(rest), []byte(">"))
	}
	return true
}
