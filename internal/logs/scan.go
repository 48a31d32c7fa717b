package logs

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"

	"nightjar/internal/logs/pattern"
)

const (
	maxBatchLines = 8192     // parsed at once; a chunk of shorter lines takes several rounds
	maxInFlight   = 16 << 20 // bytes being parsed, however many cores there are
)

// scanner is one pass over the events of some sources.
type scanner struct {
	opts Options
	// earlier has what a previous pass settled about each file's dates.
	earlier []Coverage
	// match marks the lines that a search wants. It is called from several goroutines.
	match func([]byte) bool
	// handle is called for each event in order, on the caller's goroutine.
	handle func(*event)

	walker walker
	miner  *pattern.Miner
	spare  []*batch
	again  bool  // some file was read under an assumption that proved wrong
	err    error // set by handle to end the pass
}

// batch is a chunk on its way through a parser.
type batch struct {
	data, rest []byte
	lines      []line
	parser     parser
	done       chan error
}

func (s *scanner) scan(ctx context.Context, sources []Source) error {
	s.miner = pattern.NewMiner()
	s.walker = walker{opts: s.opts, visit: func(file textFile) error { return s.scanFile(ctx, file) }}
	err := s.walker.walk(ctx, sources)
	if s.err != nil {
		return s.err
	}
	return err
}

// shape numbers the shape of an event's message. A pass that asks must ask for every event.
func (s *scanner) shape(ctx context.Context, e *event) int {
	return s.miner.Add(ctx, e.signature, e.message, uint8(e.level), e.level >= Warn)
}

func (s *scanner) scanFile(ctx context.Context, file textFile) error {
	index := len(s.walker.files) - 1
	if index < len(s.earlier) {
		file.Start, file.DateOrder = s.earlier[index].Start, s.earlier[index].DateOrder
	}
	head := sample(file)
	chunks := newChunker(file, head)
	a := assembler{
		file: file.Coverage, export: chunks.export, match: s.match, emit: s.handle, event: event{file: index},
		clock: clock{zone: s.opts.zone(), written: file.modTime, start: file.Start},
	}
	a.parser.use(learnLayout(head, file.DateOrder))
	var queue []*batch
	for inFlight := 0; chunks.err == nil || len(queue) > 0; {
		if chunks.err == nil && len(queue) < 4*runtime.GOMAXPROCS(0) && inFlight < maxInFlight {
			b := s.start(chunks, &a)
			queue, inFlight = append(queue, b), inFlight+len(b.data)
			continue
		}
		b := queue[0]
		queue, inFlight = slices.Delete(queue, 0, 1), inFlight-len(b.data)
		if err := s.collect(ctx, b, &a); err != nil {
			return fmt.Errorf("%w: %w", errHalt, err)
		}
	}
	a.joinPieces()
	for a.open {
		a.resume()
	}
	s.again = a.clock.settle(file.Coverage) || s.again
	a.describe()
	return chunks.finish()
}

// start reads the next chunk and has it parsed in the background. A batch
// shares nothing with the reader, so a cancelled pass need not wait for it.
func (s *scanner) start(chunks *chunker, a *assembler) *batch {
	b := &batch{done: make(chan error, 1)}
	if last := len(s.spare) - 1; last >= 0 {
		b, s.spare = s.spare[last], s.spare[:last]
	}
	b.data = chunks.next(b.data)
	b.rest = b.data
	b.parser.use(a.parser.layout)
	go b.parse(s.match, a.export != nil)
	return b
}

// parse parses the next lines of the chunk. Those of an export are only cleaned.
func (b *batch) parse(match func([]byte) bool, export bool) {
	defer func() {
		var err error
		if problem := recover(); problem != nil { // No caller could catch it on this goroutine.
			err = fmt.Errorf("internal error in the parser: %v", problem)
		}
		b.done <- err
	}()
	b.lines, b.parser.arena = b.lines[:0], b.parser.arena[:0]
	for len(b.rest) > 0 && len(b.lines) < maxBatchLines {
		end := bytes.IndexByte(b.rest, '\n') + 1
		if end == 0 {
			end = len(b.rest)
		}
		raw := clean(b.rest[:end])
		b.rest, b.lines = b.rest[end:], slices.Grow(b.lines, 1)[:len(b.lines)+1]
		l := &b.lines[len(b.lines)-1]
		if export {
			*l = line{raw: raw}
		} else {
			b.parser.parse(raw, l)
		}
		// A record's escapes would hide its text from a search.
		l.matched = match != nil && (match(raw) || l.wrapper != bare && match(l.body) || l.format >= logfmt && (match(l.message) || match(l.stack)))
	}
}

// collect waits for a batch, and assembles its lines.
func (s *scanner) collect(ctx context.Context, b *batch, a *assembler) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-b.done:
			if err != nil {
				return err
			}
		}
		for i := 0; i < len(b.lines) && s.err == nil; i++ {
			a.add(&b.lines[i])
		}
		if a.detach(); s.err != nil {
			return s.err
		}
		if len(b.rest) == 0 {
			break
		}
		go b.parse(s.match, a.export != nil)
	}
	if cap(b.data) <= 4*chunkSize { // Let go of one that a long line has swollen.
		s.spare = append(s.spare, b)
	}
	return ctx.Err()
}

// describe records what kind of file it was, and what in it could not be parsed.
func (a *assembler) describe() {
	file := a.file
	commonest := func(counts [formats]int) format { return format(slices.Index(counts[:], slices.Max(counts[:]))) }
	inner, wrapper := commonest(a.formats), commonest(a.wrappers)
	switch file.Format = formatNames[inner]; {
	case a.export != nil && a.export.columns != nil:
		file.Format = "CSV"
	case a.export != nil:
		file.Format = "JSON export"
	case wrapper != bare && inner == bare:
		file.Format = formatNames[wrapper]
	case wrapper != bare:
		file.Format += " in " + formatNames[wrapper]
	}
	// A document that quotes some lines of a log is not one, nor is a list of dates among prose.
	file.Log = a.traces > 0 && file.Events <= 20*a.traces || a.structured*4 >= file.Events && a.structured > 0 || a.structured >= 100
	if n := a.formats[brokenJSON]; n > 0 && a.formats[jsonRecord] > 0 {
		file.Notes = append(file.Notes, fmt.Sprintf("%s of invalid JSON kept as text, the first at line %s", plural(n, "line"), comma(a.firstBroken)))
	} else if n := file.Events - a.clock.timed; n > 0 && a.clock.timed > 0 {
		file.Notes = append(file.Notes, plural(n, "event")+" with no readable time: counted, but not on the timeline")
	}
	if inner == accessLog {
		file.Notes = append(file.Notes, "levels come from status codes: 5xx is error, 4xx is warn")
	}
}
