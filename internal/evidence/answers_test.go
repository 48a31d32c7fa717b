package evidence_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"nightjar/agent"
)

// recording is what tools showed of one file, and the lines that they quoted.
type recording struct {
	Lines map[int]string
	Calls []struct {
		Tool, Arguments, Result string
		Seen                    agent.Seen
	}
}

func (r recording) replay(t *testing.T, name string) *bench {
	b := newBench(t)
	lines := make([]string, r.Calls[0].Seen.Files[0].Lines)
	for number, text := range r.Lines {
		lines[number-1] = text
	}
	b.upload(name, strings.Join(lines, "\n")+"\n")
	for _, call := range r.Calls {
		b.add(agent.Step{Kind: agent.StepModel, Reply: &agent.Reply{Calls: []agent.ToolCall{{Arguments: call.Arguments}}}})
		b.add(agent.Step{Kind: agent.StepTool, Result: &agent.ToolResult{Tool: call.Tool, Status: agent.ToolOK, Model: call.Result, Seen: call.Seen}})
	}
	return b
}

func readTestdata(t *testing.T, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestHonestAnswersPassAndFalsifiedOnesAreSentBack(t *testing.T) {
	var recordings map[string]recording
	if err := json.Unmarshal(readTestdata(t, "shown.json"), &recordings); err != nil {
		t.Fatal(err)
	}
	runs := map[string]*bench{}
	for name, r := range recordings {
		runs[name] = r.replay(t, name)
	}
	choice := regexp.MustCompile(`\{([^{|}]+)\|([^{|}]+)}`)
	answers := strings.Split(string(readTestdata(t, "answers.txt")), "\n== ")[1:]
	alarms, caught := 0, 0
	for _, entry := range answers {
		head, answer, _ := strings.Cut(entry, "\n")
		about := strings.Split(head, " | ")
		b := runs[about[0]]
		b.run.Input.Zone, b.run.Input.Text = about[1], about[2]
		if _, objection := b.answer(choice.ReplaceAllString(answer, "$1")); objection != "" {
			alarms++
			t.Logf("false alarm: %s: %q", head, regexp.MustCompile(`(?m)^- .*`).FindAllString(objection, -1))
		} else if _, objection := b.answer(choice.ReplaceAllString(answer, "$2")); objection != "" {
			caught++
		} else {
			t.Logf("missed: %s: %s", head, choice.FindString(answer))
		}
	}
	// A copy counts only if its original passed, so that no false alarm is taken for a catch.
	passed := len(answers) - alarms
	t.Logf("%d of %d honest answers were sent back, and %d of the other %d once falsified", alarms, len(answers), caught, passed)
	if len(answers) < 100 || alarms*100 > 3*len(answers) || caught*100 < 90*passed {
		t.Error("at most 3% of the honest ones may be, and at least 90% of the false ones must be")
	}
}
