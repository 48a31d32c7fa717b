package openai

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// refusal is an error in the provider's words. Providers agree on no codes, so it is judged by its text.
type refusal struct {
	status     int // 0 inside a stream, unless the error names one
	message    string
	text       string // the message, with the error's type, code and parameter
	retryAfter time.Duration
}

func newRefusal(status int, body string) *refusal {
	r := &refusal{status: status, message: strings.TrimSpace(body)}
	if strings.HasPrefix(r.message, "<") {
		r.message = "" // A proxy's error page says nothing more.
	}
	if gjson.Valid(body) {
		e := gjson.Parse(body)
		for _, wrapper := range []string{"0", "error"} { // Gemini puts its error in an array.
			if inner := e.Get(wrapper); inner.Exists() {
				e = inner
			}
		}
		// OpenRouter keeps the words of the provider behind it in metadata.raw.
		r.message = strings.TrimSpace(cmp.Or(e.Get("message").String(), e.String()) + " " + e.Get("metadata.raw").Str)
		r.text = e.Get("[type,code,param]").Raw
		r.retryAfter, _ = time.ParseDuration(e.Get("details.#.retryDelay|0").Str) // Only Gemini has one.
		if code := int(e.Get("code").Int()); status == 0 && code >= 400 && code < 600 {
			r.status = code
		} else if status == 0 && e.Get("type").Str == "invalid_request_error" {
			r.status = http.StatusBadRequest
		}
	}
	r.text = strings.ToLower(r.text + r.message)
	return r
}

func (r *refusal) Error() string { return r.message }

func (r *refusal) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(r.text, word) })
}

// ofRequest reports whether the same request would be refused again.
func (r *refusal) ofRequest() bool {
	return r.status/100 == 4 && r.status != http.StatusRequestTimeout && r.status != http.StatusTooManyRequests
}

var (
	tooLong = regexp.MustCompile(`context_length_exceeded|exceeds the (available )?context|maximum context length|` +
		`prompt (is )?too long|input token count.*exceeds the maximum|reduce the length of the messages`)
	blind = regexp.MustCompile(`image_url|image input|multi-?modal|\bvision|support images?|content must be a string`)
)

func (r *refusal) overflow() bool {
	return r.status == http.StatusRequestEntityTooLarge || tooLong.MatchString(r.text)
}

// unknownModel leaves out OpenRouter's 404 for a model that exists and lacks what the request needs.
func (r *refusal) unknownModel() bool {
	if r.mentions("no endpoints found") {
		return false
	}
	return r.status == http.StatusNotFound || r.mentions("model_not_found", "model not exist", "not a valid model")
}

// brokenCall reports whether the error is that the server could not read the model's own tool call, as Groq and Ollama say it.
func brokenCall(err error) bool {
	r, refused := errors.AsType[*refusal](err)
	return refused && r.mentions("tool_use_failed", "error parsing tool call")
}

// failure says in plain words what went wrong, and whether to try again.
func (m *Model) failure(err error, images bool) *agent.Failure {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure
	}
	r, refused := errors.AsType[*refusal](err)
	if !refused {
		r = &refusal{message: err.Error()}
	}
	if _, ok := errors.AsType[*url.Error](err); ok { // Its text holds the URL, which may hold a credential.
		r.message = r.message[strings.LastIndex(r.message, ": ")+1:]
	}
	detail := r.message
	if m.config.APIKey != "" {
		detail = strings.ReplaceAll(detail, m.config.APIKey, "[key]")
	}
	detail = agent.Clip(strings.Join(strings.Fields(detail), " "), 300)

	switch {
	case r.status == http.StatusUnauthorized || r.mentions("api key not valid", "valid api key", "incorrect api key"): // Its text may quote part of the key.
		return m.refusedKey()
	case r.status == http.StatusPaymentRequired || r.mentions("insufficient_quota", "credit balance is too low"):
		return agent.Failf(agent.CodeModelCredit, "the account with the model's provider is out of credit")
	case r.overflow():
		return agent.Failf(agent.CodeOverflow, "the request is too long for the model (the owner checks that NIGHTJAR_CONTEXT_WINDOW is the model's)")
	case images && r.status != http.StatusTooManyRequests && blind.MatchString(strings.ReplaceAll(r.text, strings.ToLower(m.config.Model), "")):
		return agent.FailWith(agent.CodeNoVision, "the model %q cannot see images", m.config.Model)
	case r.unknownModel():
		return m.refusedName()
	case r.ofRequest() || errors.Is(err, api.ErrChatCompletionInvalidModel):
		return agent.FailWith(agent.CodeModelRefused, "the model refused the request: %s", cmp.Or(detail, fmt.Sprint("HTTP ", r.status)))
	}
	if r.status != 0 {
		detail = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", r.status, detail), ": ")
	}
	failure := agent.FailWith(agent.CodeModelDown, "the model is unavailable (%s)", detail)
	failure.Retryable, failure.RetryAfter = true, r.retryAfter
	return failure
}

func (m *Model) refusedKey() *agent.Failure {
	failure := agent.Failf(agent.CodeModelKey, "the model's provider refused the API key (the owner checks %s)", m.config.Settings.OrMain().Key)
	failure.Settings = m.config.Settings
	return failure
}

func (m *Model) refusedName() *agent.Failure {
	names := m.config.Settings.OrMain()
	failure := agent.Failf(agent.CodeModelUnknown, "the provider has no model %q (the owner checks %s and %s)", m.config.Model, names.Model, names.URL)
	failure.Detail, failure.Settings = m.config.Model, m.config.Settings
	return failure
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseFloat(value, 64) // Absent or odd: no wait was asked for.
	return time.Duration(seconds * float64(time.Second))
}
