package openai_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"nightjar/agent/openai"
	"nightjar/internal/testkit/modeltest"
)

// inChunks streams a text so many characters at a time.
func inChunks(text string, size int) modeltest.Reply {
	var body strings.Builder
	for piece := range slices.Chunk([]rune(text), size) {
		quoted, _ := json.Marshal(string(piece))
		body.WriteString(chunk(`"content":`+string(quoted), "null"))
	}
	return modeltest.Raw(body.String() + chunk("", `"stop"`))
}

func TestThinkTagsAreTakenOutHoweverTheTextIsCut(t *testing.T) {
	const same = "the same"
	server, model := connect(t, openai.Config{})
	for text, want := range map[string]string{
		"<think>hm ``` 想</think>\n\n答案":                    "答案",
		"\n<think>hm</think>a <thought>hm</thought>b":      "\na b",
		"a<thinking>never </think> closed":                 "a",
		"<think>only":                                      "",
		"a stray `\n<think>hm</think>b":                    "a stray `\nb",
		"```\na\n```\n<think>hm</think>b":                  "```\na\n```\nb",
		"```a``` ~5 <think>hm</think>b":                    "```a``` ~5 b",
		"```html\n<think>a</think>\n```":                   same,
		"1. ````\n   ```\n   <think>\n   ````":             same,
		"~~~\na ~~~\n</think>\n<think>":                    same,
		"Use `<think>` or `` ` <think> ``, then </think>.": same,
		"So:\n\n    <think>a":                              same,
		"a < b, <thinker>, <b> and <thi":                   same,
	} {
		if want == same {
			want = text
		}
		for _, size := range []int{1, 2, 3, 5, 100} {
			server.Script(inChunks(text, size))
			var shown string
			reply, err := model.Stream(t.Context(), hello, func(piece string) { shown += piece })
			if err != nil || reply.Text != want || shown != want {
				t.Errorf("%q by %d: showed %q and replied %q, want %q (%v)", text, size, shown, reply.Text, want, err)
			}
		}
	}
}

func TestReasoningWithNoOpeningTagStaysOutOfTheReply(t *testing.T) {
	_, model := connect(t, openai.Config{}, inChunks("hm\n</think>\n\nYes.", 3))
	equal(t, advance(t, model, new(hello)).Text, "Yes.")
}
