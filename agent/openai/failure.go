package openai

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	api "github.com/sashabaranov/go-openai"

	"nightjar/agent"
)

// failure says in plain words what went wrong, and whether to try again.
func (m *Model) failure(err error, header http.Header) *agent.Failure {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure
	}
	status, kind, detail := describe(err)
	if m.config.APIKey != "" {
		detail = strings.ReplaceAll(detail, m.config.APIKey, "[key]")
	}
	detail = agent.Clip(strings.Join(strings.Fields(detail), " "), 300)

	switch {
	case status == http.StatusUnauthorized: // Its text may quote part of the key.
		return agent.Failf(agent.CodeModelKey, "the model's provider refused the API key (the owner checks OPENAI_API_KEY)")
	case status == http.StatusPaymentRequired || kind == "insufficient_quota":
		return agent.Failf(agent.CodeModelCredit, "the account with the model's provider is out of credit")
	case status == http.StatusNotFound:
		return agent.Failf(agent.CodeModelUnknown, "the provider has no model %q (the owner checks OPENAI_MODEL and OPENAI_BASE_URL)", m.config.Model)
	case header == nil && status == 0 && !isTransport(err):
		return agent.Failf(agent.CodeModelRefused, "the model cannot be used with these settings: %s", detail)
	case status >= 400 && status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests:
		return agent.Failf(agent.CodeModelRefused, "the model refused the request: %s", detail)
	}
	if status != 0 {
		detail = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, detail), ": ")
	}
	failure := agent.Failf(agent.CodeModelDown, "the model is unavailable (%s)", detail)
	failure.Retryable, failure.RetryAfter = true, retryAfter(header)
	return failure
}

func describe(err error) (status int, kind, detail string) {
	// A RequestError can wrap an empty APIError, so it comes first.
	if e, ok := errors.AsType[*api.RequestError](err); ok {
		if strings.HasPrefix(strings.TrimSpace(string(e.Body)), "<") {
			return e.HTTPStatusCode, "", "" // A proxy's error page says nothing more.
		}
		return e.HTTPStatusCode, "", string(e.Body)
	}
	if e, ok := errors.AsType[*api.APIError](err); ok {
		return e.HTTPStatusCode, e.Type, e.Message
	}
	if isTransport(err) { // Its text holds the URL, which may hold a credential.
		text := err.Error()
		return 0, "", text[strings.LastIndex(text, ": ")+1:]
	}
	return 0, "", err.Error()
}

func isTransport(err error) bool {
	_, ok := errors.AsType[*url.Error](err)
	return ok
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseFloat(value, 64) // Absent or odd: no wait was asked for.
	return time.Duration(seconds * float64(time.Second))
}
