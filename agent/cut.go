package agent

import (
	"context"
	"slices"
	"strconv"
)

// Ollama drops what does not fit its context, oldest first and the question too, and
// reports no error. Only its count of the prompt's tokens shows that.
const (
	// minContext is the least that a server runs with. A lower count says that it does not count.
	minContext = 2048
	// contextUnit divides the usual context lengths.
	contextUnit = 1024
	// maxBytesPerToken is high for any language.
	maxBytesPerToken = 8
	// maxFalseAlarms bounds what a server with odd counts can cost a run.
	maxFalseAlarms = 2
	// cutProbe adds tokens to a message, and no meaning.
	cutProbe = "<!-- 0 1 2 3 4 5 6 7 8 9 -->\n"
)

func cutFailure(counted int) *Failure {
	return FailWith(CodeContextCut, "the model's server read only %s tokens of the request, and dropped the rest "+
		"(the owner raises its context length, which is OLLAMA_CONTEXT_LENGTH for Ollama, and sets NIGHTJAR_CONTEXT_WINDOW to the same)",
		strconv.Itoa(counted))
}

// gauge follows how a server's counts of tokens compare with the size of one run's requests.
type gauge struct {
	size, counted int // of the last request that was read whole
	falseAlarms   int
}

// suspects reports whether a request may have been cut: its count is a
// context length to the token, or has not grown with it.
func (g *gauge) suspects(size, counted int) bool {
	if counted < minContext || g.falseAlarms >= maxFalseAlarms {
		return false
	}
	isFull := counted%contextUnit == 0
	isStalled := size > g.size && counted-g.counted < (size-g.size)/maxBytesPerToken
	return isFull || isStalled
}

// askWhole is ask, but fails with CodeContextCut if the server did not read all of the request.
// A suspicion is put to the test: if the first message was read, making it longer raises the count.
func (l *Loop) askWhole(ctx context.Context, run *Run, model Model, request Request, g *gauge) (Step, error) {
	step, err := l.ask(ctx, run, model, request)
	if err != nil {
		return Step{}, err
	}
	first := step.Reply.Usage
	isAmple := l.Limits.Window > 0 && first.Input > l.Limits.Window
	if !isAmple && g.suspects(request.size(), first.Input) {
		if step, err = l.ask(ctx, run, model, request.probing()); err != nil {
			return Step{}, err
		}
		if step.Reply.Usage.Input <= first.Input {
			return Step{}, cutFailure(first.Input)
		}
		g.falseAlarms++
		both := *step.Reply
		both.Usage = both.Usage.Plus(first)
		step.Reply = &both
	}
	g.size, g.counted = request.size(), first.Input
	return step, nil
}

// probing returns the request with more tokens in the first message after the system prompt.
func (r Request) probing() Request {
	r.Messages = slices.Clone(r.Messages)
	r.Messages[1].Content = cutProbe + r.Messages[1].Content
	return r
}
