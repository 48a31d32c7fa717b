package export

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// stampedLines finds the lines of Loki's text downloads, which each stand after a time of Loki's own.
type stampedLines struct {
	// split returns a line's time, its labels, and what was logged.
	split func(line []byte) (when, labels, logged []byte, found bool)
}

// preambleLine matches what Grafana and logcli say of a query above its lines.
var preambleLine = regexp.MustCompile(`^(Common labels|Line limit|Total bytes processed|Ignored labels): `)

func stampedLinesIn(head []byte) *Export {
	const maxPreamble = 10
	lines := bytes.SplitN(head, []byte("\n"), maxPreamble+1)
	dated := 0
	for _, line := range lines[:min(len(lines), maxPreamble)] {
		for _, s := range []*stampedLines{{split: splitExplore}, {split: splitLogCLI}} {
			if _, _, _, found := s.split(line); found {
				return &Export{Name: "Loki", framing: s, window: window{wholeLines: true}}
			}
		}
		if len(line) > 0 && ascii.IsDigit(line[0]) {
			dated++
		}
		if dated > 1 { // One may be damaged.
			break
		}
	}
	return nil
}

func (s *stampedLines) find(w *window, from int) span {
	at := w.skip(from, isLineEnd)
	if !w.reaches(at) {
		return w.end()
	}
	line := w.line(at)
	next := span{start: at, end: at + len(line), kind: Frame}
	if _, _, _, found := s.split(line); found {
		next.kind = Record
	} else if !preambleLine.Match(line) {
		next.kind = Text
	}
	return next
}

func (s *stampedLines) write(o *object, p *Piece) bool {
	when, labels, logged, _ := s.split(p.record)
	o.set("timestamp", string(when))
	o.line(string(logged))
	o.labels(labelsAsJSON(string(labels)))
	return true
}

// splitExplore reads "1740823205000⇥2025-03-01T10:00:05.000Z⇥disk low".
func splitExplore(line []byte) (when, labels, logged []byte, found bool) {
	epoch, rest, _ := bytes.Cut(line, []byte("\t"))
	when, logged, found = bytes.Cut(rest, []byte("\t"))
	return when, nil, logged, found && len(epoch) == len("1740823205000") && ascii.IsDigits(epoch) && isZonedTime(when)
}

// splitLogCLI reads `2025-03-01T10:00:05Z {app="shop"} disk low`.
func splitLogCLI(line []byte) (when, labels, logged []byte, found bool) {
	when, rest, _ := bytes.Cut(line, []byte(" {"))
	if logged, found = bytes.CutPrefix(rest, []byte("} ")); !found {
		labels, logged, found = bytes.Cut(rest, []byte(`"} `))
		name, _, _ := bytes.Cut(labels, []byte(`="`))
		found = found && len(name) < len(labels) && !ascii.Contains(name, `"`, " ")
		labels = rest[:min(len(labels)+1, len(rest))]
	}
	return when, labels, bytes.TrimLeft(logged, " "), found && isZonedTime(when)
}

func isZonedTime(text []byte) bool {
	var times stamp.Reader
	t, n := times.Scan(text)
	return n == len(text) && t.Zoned && ascii.Contains(text, "T")
}

// labelsAsJSON reads `app="shop", pod="shop-1"`.
func labelsAsJSON(labels string) gjson.Result {
	o := object{text: []byte("{")}
	for {
		name, rest, _ := strings.Cut(labels, "=")
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return gjson.ParseBytes(append(o.text, '}'))
		}
		value, _ := strconv.Unquote(quoted) // It has just been measured.
		o.set(strings.Trim(name, ", "), value)
		labels = rest[len(quoted):]
	}
}
