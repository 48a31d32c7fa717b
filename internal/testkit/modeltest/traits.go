package modeltest

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Traits are the ways in which one model differs from the plainest. A request that they refuse
// does not fail the test, takes no reply from the script and is not among Requests.
type Traits struct {
	// TextOnly refuses images.
	TextOnly bool
	// Window refuses a request of more tokens than this, at four bytes of JSON a token. Zero is no limit.
	Window int
	// Context is Ollama: what does not fit so many tokens is dropped with no error, oldest message
	// first. The system prompt and the last message stay, and are cut if they still do not fit.
	Context int
	// DemandsReasoning is DeepSeek: it reasons before every reply, and with tools on offer
	// refuses an assistant message that lacks reasoning_content, or a call of its own without its reasoning.
	DemandsReasoning bool
	// ForbidsReasoning refuses a message that has reasoning_content, even empty.
	ForbidsReasoning bool
	// Alternates is Gemma's and Mistral's templates: a user's turn may only follow an answer.
	Alternates bool
	// ShortIDs is Mistral: a call's id must be nine letters or digits.
	ShortIDs bool
	// Bedrock refuses a transcript that has calls unless tools are declared, and a tool_choice of none.
	Bedrock bool
	// GPTImage refuses a response_format for a picture.
	GPTImage bool
	// SpeechUsage is the JSON of a transcript's usage, if it has any.
	SpeechUsage string
}

var shortID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

// Thought is what a model that demands its reasoning thinks before every reply.
const Thought = "Let me think this over in private."

// thoughtCall starts the ids that such a model makes up.
const thoughtCall = "call_thought"

// Offer adds a model, or changes one such as Server.Model. All models share the script and the handler.
func (s *Server) Offer(model string, traits Traits) {
	s.set(func() { s.models[model] = traits })
}

// Refused counts the requests that a model's traits have refused.
func (s *Server) Refused() (n int) {
	s.set(func() { n = s.refused })
	return n
}

func (s *Server) traits(model string) (traits Traits, known bool) {
	s.set(func() { traits, known = s.models[model] })
	return traits, known || model == s.Model
}

func (s *Server) unknownModel(model string) Reply {
	return s.refuse(http.StatusNotFound, "model_not_found", "The model `"+model+"` does not exist or you do not have access to it.")
}

// check says why the model would refuse a well-formed request, if it would.
func (t Traits) check(r Request) (code, why string) {
	if t.Window > 0 && r.tokens() > t.Window {
		return "context_length_exceeded", fmt.Sprintf("This model's maximum context length is %d tokens. "+
			"However, your messages resulted in %d tokens. Please reduce the length of the messages.", t.Window, r.tokens())
	}
	if t == (Traits{}) {
		return "", ""
	}
	if t.Bedrock && r.AnswerOnly {
		return "invalid_value", "Bedrock doesn't support tool_choice=none."
	}
	for i, m := range r.Messages {
		followsNoAnswer := i > 0 && slices.Contains([]string{"user", "tool"}, r.Messages[i-1].Role)
		hasField := gjson.Get(r.Body, fmt.Sprintf("messages.%d.reasoning_content", i)).Exists()
		lostThought := m.Reasoning != Thought && slices.ContainsFunc(m.Calls, func(c Call) bool { return strings.HasPrefix(c.ID, thoughtCall) })
		switch {
		case t.Alternates && m.Role == "user" && followsNoAnswer:
			return "invalid_value", "Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/..."
		case t.ShortIDs && m.Role == "tool" && !shortID.MatchString(m.ToolCallID):
			return "invalid_function_call", "Tool call id was " + m.ToolCallID + " but must be a-z, A-Z, 0-9, with a length of 9."
		case t.Bedrock && m.Role == "tool" && len(r.Tools) == 0:
			return "invalid_value", "The toolConfig field must be defined when using toolUse and toolResult content blocks."
		case t.TextOnly && len(m.Images) > 0:
			return "invalid_value", "Invalid content type. image_url is only supported by certain models."
		case t.ForbidsReasoning && hasField:
			return "invalid_value", fmt.Sprintf("'messages.%d' : property 'reasoning_content' is unsupported", i)
		case t.DemandsReasoning && m.Role == "assistant" && len(r.Tools) > 0 && (!hasField || lostThought):
			return "invalid_request_error", "The `reasoning_content` in the thinking mode must be passed back to the API."
		}
	}
	return "", ""
}

// read returns how many of a request's tokens the model reads.
func (t Traits) read(r Request) int {
	tokens := r.tokens()
	if t.Context == 0 {
		return tokens
	}
	messages := gjson.Get(r.Body, "messages").Array()
	for i, message := range messages {
		if tokens > t.Context && r.Messages[i].Role != "system" && i < len(messages)-1 {
			tokens -= len(message.Raw) / 4
		}
	}
	return min(tokens, t.Context)
}
