package quote

import (
	"bytes"

	"nightjar/internal/logs/stamp"
)

// MaxHeading is the longest line in which a Lookout looks for names.
const MaxHeading = 4 << 10

// Lookout watches a text for the first name that marks other cells as secrets, at little cost.
type Lookout struct {
	tables tables
	// inLongLine says that the last part ended within a line that is too long to look at.
	inLongLine bool
	// clockAt is where the last line had its time, and the next is likely to.
	clockAt int
	times   stamp.Reader
	room    []byte // for the last line of a part
}

// NewLookout returns one for a text that is read from its start.
func NewLookout(m Masker) *Lookout { return &Lookout{tables: tables{mask: m}} }

// Watch takes the next part of the text, whose first safe bytes need no masking. If it returns a Follower,
// that is for all the rest. Otherwise the rest is less than MaxHeading, and must be passed again, with what comes after it.
func (l *Lookout) Watch(part []byte, last bool) (_ Follower, safe int) {
	t := &l.tables
	defer l.copyAbove()
	for line := range bytes.Lines(part) {
		isEnded := line[len(line)-1] == '\n'
		isLong := l.inLongLine || len(line) >= MaxHeading
		if !isEnded && !isLong && !last {
			break
		}
		l.inLongLine = !isEnded
		if !isLong && l.isTelling(line) {
			return t, safe
		}
		safe += len(line)
	}
	return nil, safe
}

// copyAbove takes the last line out of the part that held it.
func (l *Lookout) copyAbove() {
	if above := &l.tables.above; above.text != nil {
		l.room = append(l.room[:0], above.text...)
		above.text = l.room
	}
}

// isTelling goes past a line, unless that has such a name.
func (l *Lookout) isTelling(line []byte) bool {
	t := &l.tables
	isBlank := len(line) <= len("\r\n") && line[0] <= '\r'
	if isBlank {
		t.above.apart = true
		return false
	}
	hasClock := line[0] != '{' && l.holdsClock(line)
	isOrdinary := line[0] == '{' || t.isOneMoreEvent(line, hasClock) || !hasClock && l.followsItsLike(line)
	mayBeLegend := t.above.apart || t.above.text == nil
	if isOrdinary || !mayBeLegend && !t.mask.MayNameSecret(line) {
		t.above.text, t.above.apart, t.above.holdsClock = line, false, hasClock
		return false
	}
	t.above.text = bytes.TrimRight(t.above.text, "\r\n")
	trial := *t
	trial.above.text = bytes.Clone(t.above.text)
	trial.inLine(bytes.TrimRight(line, "\r\n"))
	if !trial.found {
		*t = trial
	}
	return trial.found
}

func (l *Lookout) holdsClock(line []byte) bool {
	if !isClockAt(line, l.clockAt) {
		l.clockAt = findClock(line)
	}
	return l.clockAt >= 0
}

// followsItsLike is isOneMoreEvent for times with no colons, such as an epoch: this line and the one above start with one.
func (l *Lookout) followsItsLike(line []byte) bool {
	t := &l.tables
	if t.mayBePair() || t.above.apart {
		return false
	}
	_, length := l.times.Scan(line)
	_, above := l.times.Scan(t.above.text)
	return length > 0 && above > 0
}
