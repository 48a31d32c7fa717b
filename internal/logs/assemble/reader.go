package assemble

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"nightjar/internal/logs/export"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/unpack"
)

const (
	maxBatchLines = 8192     // parsed at once; a chunk of shorter lines takes several rounds
	maxInFlight   = 16 << 20 // bytes being parsed, however many cores there are
)

// ErrEnough says that the caller wanted no more events.
var ErrEnough = errors.New("no more events are wanted")

// Reader reads files, one after another.
type Reader struct {
	// Match, if set, marks the lines that a search wants. It is called from several goroutines.
	Match func([]byte) bool

	spare []*batch
}

// Summary is what a whole file showed.
type Summary struct {
	Format string `json:"format,omitempty"`
	// Columns are the headers of a table.
	Columns []string `json:"columns,omitempty"`
	// Log is false for text that has too few times, levels or traces to be a log.
	Log    bool      `json:"log"`
	Events int       `json:"events"`
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	Dating
	// Misdated says that the file must be read again, with this Dating.
	Misdated bool `json:"-"`
}

// Read calls emit with each event of a file, in order and on the caller's
// goroutine, until it returns false. Zone is assumed for times that name none.
func (r *Reader) Read(ctx context.Context, file *unpack.File, zone *time.Location, dating Dating, emit func(*Event) bool) (Summary, error) {
	a := assembler{
		file: file, export: export.Of(file), match: r.Match, emit: emit,
		clock: clock{zone: zone, written: file.ModTime, start: dating.Start},
	}
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(file.Head), []byte("\n"))
	a.fenced = export.IsFence(bytes.TrimSpace(firstLine))
	layout := format.Learn(file.Head, dating.DateOrder)
	a.parser.Use(layout)
	a.clock.stated = layout.Stated()

	var queue []*batch
	inFlight := 0
	more := file.More
	if a.export != nil {
		more = a.export.More
	}
	for more() || len(queue) > 0 {
		if hasRoom := len(queue) < 3*runtime.GOMAXPROCS(0) && inFlight < maxInFlight; more() && hasRoom {
			b := r.start(file, &layout, a.export)
			queue = append(queue, b)
			inFlight += b.size
			continue
		}
		b := queue[0]
		queue = slices.Delete(queue, 0, 1)
		inFlight -= b.size
		if err := r.collect(ctx, b, &a); err != nil {
			return Summary{}, err
		}
	}
	a.finish()
	if a.enough {
		return Summary{}, ErrEnough
	}
	return a.summarize(dating), nil
}

func (a *assembler) summarize(assumed Dating) Summary {
	a.clock.remark(a.file.Account)
	isTable := a.export != nil && a.export.Table != nil
	a.census.remark(a.file.Account, isTable && a.export.Table.IsLog && a.export.Table.HasTime())
	s := Summary{Format: a.census.formatName(), Log: a.census.isLog(), Events: a.census.events}
	if a.export != nil {
		s.Format = a.export.Name
		a.file.Notes = append(a.file.Notes, a.export.Notes()...)
	}
	if isTable {
		s.Columns, s.Log = a.export.Table.Columns, s.Log && a.export.Table.IsLog
	}
	s.First, s.Last = a.clock.period()
	s.Dating, s.Misdated = a.clock.settle(assumed)
	return s
}

// batch is a chunk on its way through a parser. It shares nothing with the
// reader, so a cancelled pass need not wait for it.
type batch struct {
	data, rest []byte
	lines      []format.Line
	parser     format.Parser
	clean      func(line []byte) []byte
	match      func([]byte) bool
	done       chan error
	size       int
	encoding   unpack.Encoding
	garbled    bool // some of its lines may be
	exported
}

// start reads the next chunk and has it parsed in the background. It moves the layout on past that chunk.
func (r *Reader) start(file *unpack.File, layout *format.Layout, from *export.Export) *batch {
	var b *batch
	if last := len(r.spare) - 1; last >= 0 {
		b, r.spare = r.spare[last], r.spare[:last]
	} else {
		b = &batch{match: r.Match, done: make(chan error, 1)}
	}
	b.parser.Use(*layout)
	b.encoding, b.garbled = file.Encoding, false
	if b.export = from; from != nil {
		b.size = b.fill()
	} else {
		b.data = file.AppendLines(b.data[:0])
		b.rest, b.size = b.data, len(b.data)
		*layout = layout.After(b.data)
	}
	go b.parse()
	return b
}

// parse parses the next lines of the chunk.
func (b *batch) parse() {
	defer func() {
		var err error
		if problem := recover(); problem != nil { // No caller could catch it on this goroutine.
			err = fmt.Errorf("internal error in the parser: %v", problem)
		}
		b.done <- err
	}()
	b.lines = b.lines[:0]
	b.parser.Recycle()
	if b.export != nil {
		b.parsePieces()
	} else if isFirstRound := len(b.rest) == len(b.data); isFirstRound {
		b.garbled, b.clean = b.encoding.Garbles(b.data), unpack.CleanerFor(b.data)
	}
	for len(b.rest) > 0 && len(b.lines) < maxBatchLines {
		end := bytes.IndexByte(b.rest, '\n') + 1
		if end == 0 {
			end = len(b.rest)
		}
		raw := b.clean(b.rest[:end])
		b.rest = b.rest[end:]
		b.lines = slices.Grow(b.lines, 1)[:len(b.lines)+1]
		l := &b.lines[len(b.lines)-1]
		b.parser.Parse(raw, l)
		l.Matched = b.match != nil && b.matches(l)
	}
}

// matches also looks within wrappers and records, whose escapes would hide their text.
func (b *batch) matches(l *format.Line) bool {
	if b.match(l.Raw) || l.Wrapper != format.Unwrapped && b.match(l.Body) {
		return true
	}
	return l.Format.Record && (b.match(l.Message) || b.match(l.Stack))
}

// collect waits for a batch, and assembles its lines.
func (r *Reader) collect(ctx context.Context, b *batch, a *assembler) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-b.done:
			if err != nil {
				return err
			}
		}
		for i := range b.lines {
			if b.garbled {
				a.file.CountGarbled(b.lines[i].Raw, a.file.Lines+1)
			}
			if b.export != nil {
				a.addPiece(&b.pieces[i], &b.lines[i])
			} else {
				a.add(&b.lines[i])
			}
			if a.enough {
				return ErrEnough
			}
		}
		a.detach()
		if len(b.rest) == 0 {
			break
		}
		go b.parse()
	}
	if isSwollen := max(cap(b.data), b.size) > 4*unpack.ChunkSize; !isSwollen {
		r.spare = append(r.spare, b)
	}
	return ctx.Err()
}
