package assemble

import (
	"cmp"
	"slices"

	"nightjar/internal/logs/format"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/unpack"
)

// census counts a file's events by how they were written.
type census struct {
	events      int
	formats     []formatCount // in order of appearance
	wrappers    [format.Wrappers]int
	traces      int
	timed       int
	structured  int // events with a time or a level
	answered    int // events with a status
	unscaled    int
	firstBroken int
	// strays are events of no format and no level, and entries without their query. They may be damaged records.
	strays, firstStray int
}

type formatCount struct {
	format *format.Format
	events int
}

func (c *census) count(e *Event) {
	c.events++
	c.of(e.Format).events++
	c.wrappers[e.Wrapper]++
	if e.Format == format.BrokenJSON && c.firstBroken == 0 {
		c.firstBroken = e.Number
	}
	if e.isStray() {
		c.strays++
		c.firstStray = cmp.Or(c.firstStray, e.Number)
	}
	if e.Trace.Found() {
		c.traces++
	}
	if e.Status != 0 {
		c.answered++
	}
	if e.Unscaled {
		c.unscaled++
	}
	if e.Nanos != NoTime {
		c.timed++
	}
	if e.Nanos != NoTime || e.Level != format.Unknown {
		c.structured++
	}
}

func (c *census) of(f *format.Format) *formatCount {
	for i := range c.formats {
		if c.formats[i].format == f {
			return &c.formats[i]
		}
	}
	c.formats = append(c.formats, formatCount{format: f})
	return &c.formats[len(c.formats)-1]
}

func (c *census) commonest() *format.Format {
	c.of(format.Text) // A file may have no events.
	return slices.MaxFunc(c.formats, func(x, y formatCount) int { return x.events - y.events }).format
}

// formatName is that of most events, such as "klog in CRI".
func (c *census) formatName() string {
	inner := c.commonest()
	wrapper := format.Wrapper(slices.Index(c.wrappers[:], slices.Max(c.wrappers[:])))
	switch {
	case wrapper == format.Unwrapped:
		return inner.Name
	case inner == format.Text:
		return wrapper.String()
	}
	return inner.Name + " in " + wrapper.String()
}

// isLog is false for a document that quotes some lines of a log, and for a list of dates among prose.
func (c *census) isLog() bool {
	isMostlyTraces := c.traces > 0 && c.events <= 20*c.traces
	isStructured := c.structured > 0 && c.structured*4 >= c.events
	return isMostlyTraces || isStructured || c.structured >= 100
}

// remark notes what could not be parsed, and where levels came from.
func (c *census) remark(file *unpack.Account, expectsTimes bool) {
	broken, untimed := c.of(format.BrokenJSON).events, c.events-c.timed
	usual := c.commonest()
	isMeantAsJSON := usual == format.BrokenJSON || c.of(format.JSON).events > 0
	hasOnlyRecords := usual.Requests || usual == format.SlowQueries || usual == format.PostgresCSV
	switch {
	case broken > 0 && isMeantAsJSON:
		file.Remark(note.Note{Code: note.InvalidJSON, Count: int64(broken), Line: c.firstBroken})
	case hasOnlyRecords && c.strays > 0:
		file.Remark(note.Note{Code: note.OtherLines, Count: int64(c.strays), Line: c.firstStray})
	case untimed > 0 && (c.timed > 0 || expectsTimes):
		file.Remark(note.Note{Code: note.Untimed, Count: int64(untimed)})
	}
	if c.unscaled > 0 {
		file.Remark(note.Note{Code: note.UnknownScale, Count: int64(c.unscaled)})
	}
	if usual.Requests && c.answered > 0 {
		file.Remark(note.Note{Code: note.LevelsFromStatus})
	}
}

func (e *Event) isStray() bool {
	if e.Level != format.Unknown {
		return false
	}
	return e.Format == format.Text || e.Format == format.Plain || e.Format == format.SlowQueries && (e.Query == 0 || !e.Timed)
}
