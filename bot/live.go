package bot

import (
	"cmp"
	"context"
	"html"
	"strings"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/markup"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// previewDelay spares a quick answer the extra calls.
	previewDelay = 300 * time.Millisecond
	// progressDelay spares quick tools a message that would only flicker.
	progressDelay = 1500 * time.Millisecond
)

// Live returns a listener that shows each run in its chat, for as long as this
// process works on it: as typing, a line of progress, and the answer so far.
func Live(records storage.Records) func(agent.Event) {
	views := map[string]*view{}
	return func(event agent.Event) {
		id := event.Run.ID
		v, found := views[id]
		switch {
		case event.Run.Input.Watch != nil: // It may have nothing to say.
		case event.Kind == agent.EventRunStart:
			if !found {
				v = newView(records, *event.Run)
				views[id] = v
			}
			v.workers++ // A run that starts again may do so before it has ended.
		case !found:
		case event.Kind == agent.EventRunEnd:
			if v.workers--; v.workers == 0 {
				v.close()
				delete(views, id)
			}
		default:
			v.follow(event)
		}
	}
}

// view is what one run has to show.
type view struct {
	origin  origin
	workers int
	close   context.CancelFunc

	mu     sync.Mutex
	answer strings.Builder
	status i18n.Text
	// working is when the first tool began.
	working time.Time
}

func newView(records storage.Records, run agent.Run) *view {
	ctx, cancel := context.WithCancel(context.Background())
	v, id := &view{origin: originOf(run.Input).bare(), close: cancel}, run.ID
	var show func()
	show = func() {
		if ctx.Err() == nil {
			preview := v.preview(id)
			_ = storage.Do(ctx, records, func(tx *storage.Tx) { outbox.Show(tx, preview) }) // Best effort.
			time.AfterFunc(outbox.PreviewEvery, show)
		}
	}
	time.AfterFunc(previewDelay, show)
	return v
}

func (v *view) follow(event agent.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch event.Kind {
	case agent.EventModelStart:
		v.answer.Reset()
	case agent.EventModelDelta:
		v.answer.WriteString(event.Delta)
	case agent.EventToolStart:
		v.answer.Reset()
		v.status = notices.Using.With(agent.Clip(event.Call.Name, 70))
		v.working = cmp.Or(v.working, event.Time)
	case agent.EventToolProgress:
		v.status = notices.Reading.With(event.Progress.File, event.Progress.Percent)
	case agent.EventToolEnd:
		v.status = notices.Thinking
	}
}

func (v *view) preview(runID string) outbox.Preview {
	v.mu.Lock()
	answer, status, working := v.answer.String(), v.status.In(v.origin.Language), v.working
	v.mu.Unlock()
	part := markup.Preview(answer)
	if part.HTML == "" && status != "" && time.Since(working) >= progressDelay {
		part.HTML = "<i>" + html.EscapeString(status) + "</i>"
	}
	return outbox.Preview{To: v.origin.Address, Run: runID, HTML: part.HTML, Answer: part.Plain}
}
