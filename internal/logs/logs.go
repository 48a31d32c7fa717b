// Package logs reads logs of any common form, whole and in bounded memory. Analyze
// counts their events by level, pattern and time, and Log.Events yields them.
//
// A log flows one way: unpack turns bytes into lines, format and assemble turn
// lines into events, and diagnose and query draw findings from those. No package
// of the engine makes sentences for a user.
package logs

import (
	"cmp"
	"time"

	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/unpack"
)

type (
	// Source is a log, compressed or not, or an archive of logs.
	Source = unpack.Source
	// SourceError says which source could not be read, and why.
	SourceError = unpack.SourceError
)

// Options are all optional.
type Options struct {
	// MaxUnpacked bounds the bytes that one source may unpack to. Zero means 4 GB.
	MaxUnpacked int64
	// Zone is assumed for times that name none, and all times are shown in it. Nil means UTC.
	Zone *time.Location
	// Zones overrides Zone's assumption for the file, folder or archive of each name.
	// A file within another also goes by its own name.
	Zones map[string]*time.Location
	// Progress is told how many of the sources' bytes have been read.
	Progress func(done, total int64)
	// Mask finds the secrets to hide. All text in results passes through it before
	// it is cut; that of Lines only in a table's secret columns.
	Mask quote.Masker
}

// Location returns the zone in which times are shown.
func (o Options) Location() *time.Location { return cmp.Or(o.Zone, time.UTC) }

func (o Options) unpacking() unpack.Options {
	return unpack.Options{MaxUnpacked: o.MaxUnpacked, Progress: o.Progress, Mask: o.Mask}
}

// Log is a set of sources with their analysis, which was made with the same options.
type Log struct {
	Sources  []Source
	Options  Options
	Analysis *Analysis
}
