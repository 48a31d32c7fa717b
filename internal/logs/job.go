package logs

import (
	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/format"
)

// jobSigns has, for each file, what shows it to be a job's output.
type jobSigns []struct {
	hasRunner, hasTool bool
	// timedSince counts the events with a time since a tool's last line.
	timedSince int
}

func (all *jobSigns) add(e *assemble.Event, file int, mark cue.Mark) {
	if missing := file + 1 - len(*all); missing > 0 {
		*all = append(*all, make(jobSigns, missing)...)
	}
	switch signs := &(*all)[file]; {
	case mark.ShowsRunner() || e.Wrapper == format.Runner:
		signs.hasRunner = true
	case mark.ShowsTool():
		signs.hasTool, signs.timedSince = true, 0
	case e.Nanos != assemble.NoTime:
		signs.timedSince++
	}
}

// showJob is false for a service that built or installed something, and then went on to serve.
func (all jobSigns) showJob(file int) bool {
	const longestEnding = 100 // events
	if file >= len(all) {
		return false
	}
	signs := all[file]
	return signs.hasRunner || signs.hasTool && signs.timedSince <= longestEnding
}
