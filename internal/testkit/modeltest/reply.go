package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"time"
)

// Reply is what the model does with one request. It can be used any number of times.
type Reply struct {
	play func(*stream)
}

// Text streams an answer in several deltas.
func Text(text string) Reply {
	return Reply{func(s *stream) {
		s.text(text)
		s.finish("stop")
	}}
}

// Finish streams a text that ends for a reason of the provider's own.
func Finish(text, reason string) Reply {
	return Reply{func(s *stream) {
		s.text(text)
		s.finish(reason)
	}}
}

// Saying streams a text, and then the calls of a reply.
func Saying(text string, calls Reply) Reply {
	return Reply{func(s *stream) {
		s.text(text)
		calls.play(s)
	}}
}

// Pieces streams each text as the test sends it, and ends the answer when the channel is closed.
// It serves one request at a time.
func Pieces(pieces <-chan string) Reply {
	return Reply{func(s *stream) {
		s.begin(`""`)
		for {
			select {
			case piece, more := <-pieces:
				if !more {
					s.finish("stop")
					return
				}
				s.delta(`{"content":` + quote(piece) + `}`)
			case <-s.ctx.Done():
				return
			}
		}
	}}
}

// Calls streams tool calls, their arguments in fragments. An empty id is made up.
// If the request allows no call, they come as the text that the model wrote, as from llama-server.
func Calls(calls ...Call) Reply {
	return Reply{func(s *stream) {
		if s.request.AnswerOnly {
			for _, call := range calls {
				s.text(fmt.Sprintf("<tool_call>\n{\"name\": %s, \"arguments\": %s}\n</tool_call>", quote(call.Name), call.Arguments))
			}
			s.finish("stop")
			return
		}
		s.begin("null")
		prefix := "call"
		if s.thinks {
			prefix = thoughtCall
		}
		for i, call := range calls {
			id := cmp.Or(call.ID, fmt.Sprintf("%s_%d_%d", prefix, s.serial, i))
			s.delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]}`,
				i, quote(id), quote(call.Name)))
			for _, fragment := range fragments(call.Arguments) {
				s.delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, quote(fragment)))
			}
		}
		s.finish("tool_calls")
	}}
}

// Tool streams one tool call.
func Tool(name, argumentsJSON string) Reply {
	return Calls(Call{Name: name, Arguments: argumentsJSON})
}

// Fail answers with an HTTP error. A positive retryAfter is sent as Retry-After, rounded up to seconds.
func Fail(status int, body string, retryAfter time.Duration) Reply {
	return Reply{func(s *stream) {
		if retryAfter > 0 {
			s.w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(retryAfter.Seconds())))
		}
		s.w.Header().Set("Content-Type", "application/json")
		s.w.WriteHeader(status)
		_, _ = io.WriteString(s.w, body)
	}}
}

// Stall sends the headers and textSoFar, then nothing until the client leaves.
func Stall(textSoFar string) Reply {
	return Reply{func(s *stream) {
		s.write("")
		if textSoFar != "" {
			s.text(textSoFar)
		}
		<-s.ctx.Done()
	}}
}

// After holds a reply back, headers too, until gate yields.
func After(gate <-chan struct{}, reply Reply) Reply {
	return Reply{func(s *stream) {
		select {
		case <-gate:
			reply.play(s)
		case <-s.ctx.Done():
		}
	}}
}

// Raw sends exactly these bytes as the event stream.
func Raw(body string) Reply {
	return Reply{func(s *stream) { s.write(body) }}
}

// stream is the response to one request.
type stream struct {
	ctx     context.Context
	w       http.ResponseWriter
	request Request
	serial  int // of the request, from 1
	read    int // tokens of the request
	deltas  int
	thinks  bool
}

// write ignores errors: a client is free to leave.
func (s *stream) write(events string) {
	s.w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(s.w, events)
	_ = http.NewResponseController(s.w).Flush()
}

func (s *stream) chunk(fields string) {
	s.write(fmt.Sprintf(`data: {"id":"chatcmpl-%d","object":"chat.completion.chunk","created":%d,"model":%s,%s}`+"\n\n",
		s.serial, time.Now().Unix(), quote(s.request.Model), fields))
}

func (s *stream) delta(delta string) {
	s.deltas++
	s.chunk(`"choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]`)
}

func (s *stream) begin(content string) {
	s.delta(`{"role":"assistant","content":` + content + `}`)
	if s.thinks {
		for _, fragment := range fragments(Thought) {
			s.delta(`{"reasoning_content":` + quote(fragment) + `}`)
		}
	}
}

func (s *stream) text(text string) {
	s.begin(`""`)
	for _, fragment := range fragments(text) {
		s.delta(`{"content":` + quote(fragment) + `}`)
	}
}

// finish ends the stream. Usage counts a token for four bytes in, and one for each delta out.
func (s *stream) finish(reason string) {
	s.chunk(`"choices":[{"index":0,"delta":{},"finish_reason":` + quote(reason) + `}]`)
	if in := s.read; s.request.usage {
		s.chunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, in, s.deltas, in+s.deltas))
	}
	s.write("data: [DONE]\n\n")
}

// fragments cuts s in about three, between characters.
func fragments(s string) (parts []string) {
	runes := []rune(s)
	for part := range slices.Chunk(runes, len(runes)/3+1) {
		parts = append(parts, string(part))
	}
	return parts
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always marshals
	return string(quoted)
}
