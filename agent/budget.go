package agent

import (
	"math"
	"slices"
	"time"
)

const (
	// bytesPerToken is low for prose, and about right for logs and for Chinese.
	bytesPerToken = 3
	// shortOutput is what is left of a tool's output once room is needed.
	shortOutput = 400
	shortNote   = "\n[Shortened to save room. Call the tool again if you need the rest.]"
)

// budget is how many bytes a request may hold, leaving a quarter of the window for the reply.
func (l Limits) budget() int {
	if l.Window == 0 {
		return math.MaxInt
	}
	return l.Window * 3 / 4 * bytesPerToken
}

// MinWindow is the smallest window that holds the loop's prompt and tools, with a short question and result.
func (l *Loop) MinWindow() int {
	const questionAndResult = 1000
	least := Request{Messages: l.prompt(Session{}, Run{}, nil, time.Now()), Tools: l.tools()}.size() + questionAndResult
	return least * 4 / 3 / bytesPerToken
}

// Crowded reports whether history takes so much of the window that it should be compacted.
func (l Limits) Crowded(history []Message) bool {
	return Request{Messages: history}.size() > l.budget()/2
}

func (r Request) size() (size int) {
	for _, message := range r.Messages {
		size += len(message.Content)
	}
	for _, tool := range r.Tools {
		size += len(tool.Description) + len(tool.Schema)
	}
	for _, step := range r.Steps {
		if size += len(step.Instruction); step.Result != nil {
			size += len(step.Result.Model)
		} else if step.Reply != nil {
			size += len(step.Reply.Text)
			for _, call := range step.Reply.Calls {
				size += len(call.Arguments)
			}
		}
	}
	return size
}

// fit shrinks a request towards a budget. Old tool output goes first, then old
// history, then the newest output. No call is ever parted from its result.
func (r Request) fit(budget int) Request {
	excess := r.size() - budget
	if excess <= 0 {
		return r
	}
	r.Steps = slices.Clone(r.Steps)
	shorten := func(steps []Step) {
		for i, step := range steps {
			if step.Result == nil || excess <= 0 || len(step.Result.Model) <= shortOutput+len(shortNote) {
				continue
			}
			short := step.Result.cut(max(shortOutput, len(step.Result.Model)-excess-len(shortNote)), shortNote)
			excess, steps[i].Result = excess-len(step.Result.Model)+len(short.Model), &short
		}
	}
	newest := len(r.Steps)
	for newest > 0 && r.Steps[newest-1].Reply == nil {
		newest--
	}
	shorten(r.Steps[:newest])
	for excess > 0 && len(r.Messages) > 3 { // The prompt, an exchange and the question.
		excess -= len(r.Messages[1].Content) + len(r.Messages[2].Content)
		r.Messages = slices.Concat(r.Messages[:1], r.Messages[3:])
	}
	shorten(r.Steps[newest:])
	return r
}
