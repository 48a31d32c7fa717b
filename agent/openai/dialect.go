package openai

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"

	api "github.com/sashabaranov/go-openai"

	"nightjar/agent"
)

// dialect is how one model's requests differ from plain chat completions.
type dialect struct {
	Responses        bool // the Responses API
	CompletionTokens bool // max_completion_tokens for max_tokens
	NoTemperature    bool
	NoUsage          bool // no stream_options
	NoReasoning      bool // none goes back
	AlwaysReasoning  bool // reasoning_content on every assistant message, even empty
	AlwaysSigned     bool // a thought signature on every turn with calls
	NoToolChoice     bool
	ShortIDs         bool // nine letters or digits, even for the calls of another model
}

// forbidsCalls reports whether a request is to say that none of its tools may be called.
func (d dialect) forbidsCalls(request agent.Request) bool {
	return request.AnswerOnly && len(request.Tools) > 0 && !d.NoToolChoice
}

// callID returns the id under which a call and its result are sent.
func (d dialect) callID(id string) string {
	if !d.ShortIDs || shortID.MatchString(id) {
		return id
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:9]
}

var (
	wantsResponses = regexp.MustCompile(`(?i)v1/responses|responses api`)
	wantsMore      = regexp.MustCompile(`(?i)passed back|missing|required`)
	shortID        = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

// after returns the dialect that might avoid err, which is d itself if none is known.
// The library refuses some requests by the model's name, and providers refuse the rest.
func (d dialect) after(err error) dialect {
	r, ok := errors.AsType[*refusal](err)
	if !ok || !r.ofRequest() || r.overflow() {
		r = &refusal{}
	}
	switch {
	case errors.Is(err, api.ErrReasoningToolsRequireResponses), wantsResponses.MatchString(r.text):
		d.Responses = true
	case errors.Is(err, api.ErrReasoningModelMaxTokensDeprecated), r.mentions("max_completion_tokens"):
		d.CompletionTokens = true
	case errors.Is(err, api.ErrReasoningModelLimitationsOther), errors.Is(err, api.ErrReasoningSamplingUnsupported), r.mentions("temperature"):
		d.NoTemperature = true
	case r.mentions("stream_options"):
		d.NoUsage = true
	case r.mentions("tool_choice", "tool choice", "toolchoice"):
		d.NoToolChoice = true
	case r.mentions("tool call id"):
		d.ShortIDs = true
	case r.mentions("thought_signature", "thought signature") && wantsMore.MatchString(r.text):
		d.AlwaysSigned, d.NoReasoning = true, false
	case r.mentions("reasoning_content") && wantsMore.MatchString(r.text):
		d.AlwaysReasoning, d.NoReasoning = true, false
	case r.mentions("reasoning", "extra_content", "encrypted_content"):
		d.NoReasoning, d.AlwaysReasoning, d.AlwaysSigned = true, false, false
	}
	return d
}
