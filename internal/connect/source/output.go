package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"nightjar/agent"
)

// maxGaps bounds those that are kept of one pull. The one that ends it is kept besides.
const maxGaps = 20

var errFull = errors.New("the pull has reached its size")

// output takes the lines of a pull, and knows how far that has got.
type output struct {
	buffer *bufio.Writer
	// to is the buffer, or the newest file of the archive.
	to      io.Writer
	archive *zip.Writer
	room    int64
	lines   int
	gaps    []agent.Gap

	// part is the container or file being read, if the pull has several, and last the time of its newest line.
	part string
	last time.Time
}

func newOutput(w io.Writer, limit int64) *output {
	buffer := bufio.NewWriterSize(w, 64<<10)
	return &output{buffer: buffer, to: buffer, room: limit}
}

// line writes one line, whole or not at all. Its time is zero if that is not known.
func (o *output) line(text []byte, at time.Time) error {
	if o.room -= int64(len(text)) + 1; o.room < 0 {
		return errFull
	}
	_, textErr := o.to.Write(text)
	_, endErr := o.to.Write(newline)
	o.lines++
	if !at.IsZero() {
		o.last = at
	}
	return cmp.Or(textErr, endErr)
}

var newline = []byte{'\n'}

// file makes the output an archive, and has the lines that follow go to a new file in it.
func (o *output) file(name string, modified time.Time) (err error) {
	if o.archive == nil {
		o.archive = zip.NewWriter(o.buffer)
	}
	o.to, err = o.archive.CreateHeader(&zip.FileHeader{Name: name, Modified: modified})
	return err
}

// note records a gap that the pull goes on after.
func (o *output) note(gap agent.Gap) {
	if len(o.gaps) < maxGaps && !slices.Contains(o.gaps, gap) {
		o.gaps = append(o.gaps, gap)
	}
}

// cut records the gap that ended the pull, ahead of the others.
func (o *output) cut(gap agent.Gap) {
	gap.Part, gap.At = o.part, o.last
	o.gaps = slices.Insert(o.gaps, 0, gap)
}

// part is one of several logs that a pull reads in turn.
type part struct {
	name string
	pull func() error
}

// each pulls every part. One that fails is a gap, and only a limit ends the pull.
func (o *output) each(ctx context.Context, parts []part) error {
	for i, p := range parts {
		o.part, o.last = p.name, time.Time{}
		err := p.pull()
		if err == nil {
			continue
		}
		if errors.Is(err, errFull) || ctx.Err() != nil {
			o.leaveOut(parts[i+1:])
			return err
		}
		gap := failure(err)
		gap.Part, gap.At = o.part, o.last
		o.note(gap)
	}
	return nil
}

func (o *output) leaveOut(parts []part) {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	if len(names) > 0 {
		o.gaps = slices.Insert(o.gaps, 0, agent.Gap{Kind: agent.GapUnreached, Part: some(names, 5)})
	}
}

func (o *output) close() error {
	if o.archive != nil {
		if err := o.archive.Close(); err != nil {
			return err
		}
	}
	return o.buffer.Flush()
}

// maxLine bounds a line that is read from a stream. The rest of a longer one follows as a line of its own.
const maxLine = 1 << 20

// eachLine calls take with each line of a stream, without its ending. A line that an error breaks off is dropped.
func eachLine(stream io.Reader, take func(line []byte) error) error {
	lines := bufio.NewReaderSize(stream, maxLine)
	for {
		line, err := lines.ReadSlice('\n')
		switch {
		case err == io.EOF && len(line) == 0:
			return nil
		case err != nil && err != io.EOF && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
		if err := take(bytes.TrimSuffix(line, newline)); err != nil {
			return err
		}
	}
}
