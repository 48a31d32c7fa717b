package openai

import (
	"bytes"
	"context"
	"io"
	"math"
	"path"
	"strings"
	"time"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// tokensPerMinute is what speech counts as if its provider reports no tokens.
const tokensPerMinute = 1000

// Transcribe returns the words in a recording, and charges their cost to ctx. The name's
// extension tells the provider its format. An error is an *agent.Failure.
func (m *Model) Transcribe(ctx context.Context, fileName string, audio io.Reader) (string, error) {
	extension := strings.ToLower(path.Ext(fileName))
	if extension == ".oga" || extension == ".opus" || extension == "" { // Voice notes are Ogg, which providers know only as .ogg.
		extension = ".ogg"
	}
	x, started := &exchange{copied: new(bytes.Buffer)}, time.Now()
	response, err := m.client.CreateTranscription(x.in(ctx), api.AudioRequest{Model: m.config.Model, FilePath: "audio" + extension, Reader: audio})
	if err != nil {
		return "", m.failure(err, false)
	}
	text := strings.TrimSpace(response.Text)
	usage := speechUsage(gjson.GetBytes(x.copied.Bytes(), "usage"), text)
	agent.Spending{Model: m.config.Model, Usage: usage, Duration: time.Since(started)}.Charge(ctx)
	return text, nil
}

// speechUsage goes by the provider's tokens, or else by its seconds, or else by the
// transcript, of which a minute's speech makes about a thousand bytes.
func speechUsage(reported gjson.Result, transcript string) agent.Usage {
	if counted := mediaUsage(reported); counted != (agent.Usage{}) {
		return counted
	}
	if seconds := reported.Get("seconds").Float(); seconds > 0 {
		return agent.Usage{Input: int(math.Ceil(seconds * tokensPerMinute / 60))}
	}
	return agent.Usage{Input: len(transcript)}
}

// mediaUsage reads the tokens of a transcript or a picture.
func mediaUsage(reported gjson.Result) agent.Usage {
	return agent.Usage{Input: int(reported.Get("input_tokens").Int()), Output: int(reported.Get("output_tokens").Int())}
}
