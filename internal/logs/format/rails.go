package format

import (
	"bytes"

	"nightjar/internal/logs/stamp"
)

// These bound what is remembered. Some requests never complete.
const (
	maxOpenRequests = 5000
	maxStart        = 2 << 10 // bytes
)

// RailsRequests pairs the line that completes a request with the one that started it, by their
// container, process and tags. It takes the events of a file in order. Its zero value is ready.
type RailsRequests struct {
	open map[string]openRequest
}

type openRequest struct {
	start []byte
	time  stamp.Stamp
	// doubt counts the completions that could be another thread's, where lines have no tags.
	doubt int
}

// Follow gives an event that completes a request its method, path and client, and its time if it has none.
func (r *RailsRequests) Follow(l *Line) {
	isStart := startedRequest(l.Message) != nil
	if !isStart && completedStatus(l.Message) == 0 {
		return
	}
	key := requestKey(l)
	earlier, isOpen := r.open[key]
	switch {
	case isStart:
		if r.open == nil || len(r.open) == maxOpenRequests {
			r.open = map[string]openRequest{}
		}
		request := openRequest{start: bytes.Clone(l.Message[:min(len(l.Message), maxStart)]), time: l.Time}
		if isOpen {
			request.doubt = 2
		}
		r.open[key] = request
		return
	case !isOpen:
		return
	case earlier.doubt == 0:
		l.Body = bytes.Join([][]byte{earlier.start, l.Body}, []byte("\n"))
	}
	if l.Time.Kind == stamp.None {
		l.Time = earlier.time
	}
	earlier.doubt--
	if earlier.doubt > 0 {
		r.open[key] = earlier
	} else {
		delete(r.open, key)
	}
}

// requestKey is all that stands before the message, less the time.
func requestKey(l *Line) string {
	prefix := l.Body[:max(bytes.Index(l.Body, l.Message), 0)]
	if _, process, found := bytes.Cut(prefix, []byte(" #")); found {
		prefix = process
	}
	return string(l.Stream) + string(prefix[:min(len(prefix), maxField)])
}
