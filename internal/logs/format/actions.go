package format

import "nightjar/internal/logs/ascii"

// Actions reads the markers of GitHub Actions and Azure Pipelines, as a runner shows them and as a job writes them:
//
//	##[error]Process completed with exit code 1.
//	::warning file=app.js,line=1::Missing semicolon
var Actions = &Format{
	Name:      "GitHub Actions",
	Starts:    "#:",
	Recognize: func(text []byte) bool { return ascii.HasPrefix(text, "##[", "::") },
	Parse:     matching(`^(?:##\[|::)(?P<level>error|warning|notice|debug)(?:\]|(?: .*?)?::)(?P<message>.*)`, nil),
}
