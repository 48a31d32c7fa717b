package agent

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// EventKind says what an Event announces.
type EventKind string

// The events of a run, in the order in which they can come.
const (
	EventRunStart     EventKind = "run_start"
	EventModelStart   EventKind = "model_start"
	EventModelDelta   EventKind = "model_delta"
	EventModelEnd     EventKind = "model_end"
	EventToolStart    EventKind = "tool_start"
	EventToolProgress EventKind = "tool_progress"
	EventToolEnd      EventKind = "tool_end"
	// EventRunEnd says that this worker has left the run. If the run is not
	// over, another worker continues it.
	EventRunEnd EventKind = "run_end"
	// EventCompaction is EventModelEnd for a call of the summariser, with the run that led to it.
	EventCompaction EventKind = "compaction"
	// EventSideCall says that a model has made a picture or a transcript.
	EventSideCall EventKind = "side_call"
)

// Event is live news of a run. Listeners must not change what it points to.
type Event struct {
	Kind EventKind
	Time time.Time
	// Run is the run as it stood at the time.
	Run *Run
	// Session is as a worker found it, in an EventRunStart.
	Session *Session
	// Delta is the text that the model just added.
	Delta string
	// Call is the call that starts or ends.
	Call *ToolCall
	// Step is the model's turn, or the tool call, that ended. A turn that
	// failed has a Failure and is not part of the run's transcript.
	Step *Step
	// Request is what Model is asked, in the call that starts or ends. Try counts
	// the calls that one turn has made of that model, from 1.
	Request  *Request
	Model    string
	Try      int
	Progress Progress
	// Spending is that of an EventSideCall.
	Spending Spending
}

// Passing reports whether the event is of use only to someone who is watching.
func (e Event) Passing() bool { return e.Kind == EventModelDelta || e.Kind == EventToolProgress }

// Progress is how far a tool has read a file.
type Progress struct {
	File    string
	Percent int
}

// Announce reports progress for the tool call that ctx belongs to, if any.
func (p Progress) Announce(ctx context.Context) {
	if active, ok := ctx.Value(callKey{}).(activeCall); ok && ctx.Err() == nil {
		active.loop.Events.Emit(*active.run, Event{Kind: EventToolProgress, Call: active.call, Progress: p})
	}
}

const (
	listenerBacklog = 4096
	listenerGrace   = 2 * time.Second
)

// Events hands events to listeners, in order. A listener that panics or hangs
// cannot hold up a run: one that falls behind misses deltas first, then the
// rest. A nil *Events has no listeners.
type Events struct {
	queues  []chan Event
	drained chan struct{}
	// mu keeps Emit, which a tool may call after its run has ended, off closed queues.
	mu sync.RWMutex
}

// Listen starts a goroutine for each listener. Close ends them.
func Listen(listeners ...func(Event)) *Events {
	e := &Events{drained: make(chan struct{})}
	var running sync.WaitGroup
	for _, listener := range listeners {
		queue := make(chan Event, listenerBacklog)
		e.queues = append(e.queues, queue)
		running.Go(func() {
			for event := range queue {
				tell(listener, event)
			}
		})
	}
	go func() {
		running.Wait()
		close(e.drained)
	}()
	return e
}

func tell(listener func(Event), event Event) {
	defer func() {
		if p := recover(); p != nil {
			slog.Error("an event listener panicked", "event", event.Kind, "panic", p)
		}
	}()
	listener(event)
}

// Emit announces an event of run. It never waits.
func (e *Events) Emit(run Run, event Event) {
	if e == nil {
		return
	}
	event.Time, event.Run = time.Now(), &run
	e.mu.RLock()
	defer e.mu.RUnlock()
	for _, queue := range e.queues {
		if event.Passing() && len(queue) > listenerBacklog/2 {
			continue
		}
		select {
		case queue <- event:
		default:
		}
	}
}

// Close gives the listeners a moment to catch up. Later events are dropped.
func (e *Events) Close() {
	e.mu.Lock()
	for _, queue := range e.queues {
		close(queue)
	}
	e.queues = nil
	e.mu.Unlock()
	select {
	case <-e.drained:
	case <-time.After(listenerGrace):
	}
}
