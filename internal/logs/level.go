package logs

import "nightjar/internal/logs/format"

// Level is an event's severity. Levels compare in order of severity.
type Level = format.Level

// The levels. Unknown is for events whose header names none.
const (
	Unknown    = format.Unknown
	TraceLevel = format.Trace
	Debug      = format.Debug
	Info       = format.Info
	Warn       = format.Warn
	Error      = format.Error
	Fatal      = format.Fatal
)

// Gravity ranks a level among findings, where all below Warn are alike.
func Gravity(level Level) int { return int(max(level, Info)) }

// Levels counts events by level.
type Levels struct {
	Trace   int `json:"trace"`
	Debug   int `json:"debug"`
	Info    int `json:"info"`
	Warn    int `json:"warn"`
	Error   int `json:"error"`
	Fatal   int `json:"fatal"`
	Unknown int `json:"unknown"`
}

// Total counts the events of all levels.
func (l Levels) Total() int { return l.Trace + l.Debug + l.Info + l.Warn + l.Unknown + l.Failures() }

// Failures counts the error and fatal events.
func (l Levels) Failures() int { return l.Error + l.Fatal }

// Of counts the events of one level.
func (l Levels) Of(level Level) int { return *l.at(level) }

// Add counts n events of a level.
func (l *Levels) Add(level Level, n int) { *l.at(level) += n }

// Merge adds the counts of another.
func (l *Levels) Merge(other Levels) {
	for level := range Fatal + 1 {
		l.Add(level, other.Of(level))
	}
}

func (l *Levels) at(level Level) *int {
	return [...]*int{&l.Unknown, &l.Trace, &l.Debug, &l.Info, &l.Warn, &l.Error, &l.Fatal}[level]
}
