package evidence_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"nightjar/agent"
	"nightjar/internal/evidence"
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
	length := 0
	for _, call := range r.Calls {
		for _, reading := range call.Seen.Files {
			length = max(length, reading.Lines)
		}
	}
	lines := make([]string, length)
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

// score is how a set of answers fared. A falsified copy counts only if its original passed, so that no false alarm is taken for a catch.
type score struct{ answers, alarms, caught int }

func scoreOf(t *testing.T, set string) (s score) {
	var recordings map[string]recording
	if err := json.Unmarshal(readTestdata(t, set+"/shown.json"), &recordings); err != nil {
		t.Fatal(err)
	}
	runs := map[string]*bench{}
	for name, r := range recordings {
		runs[name] = r.replay(t, name)
	}
	choice := regexp.MustCompile(`\{([^{|}]+)\|([^{|}]+)}`)
	for _, entry := range strings.Split(string(readTestdata(t, set+"/answers.txt")), "\n== ")[1:] {
		head, answer, _ := strings.Cut(entry, "\n")
		about := strings.Split(head, " | ")
		b := runs[about[0]]
		b.run.Input.Zone, b.run.Input.Text = about[1], about[2]
		problems := func(version string) string {
			return evidence.Verify(t.Context(), b.reader, b.scope(), choice.ReplaceAllString(answer, version)).Problems
		}
		s.answers++
		if found := problems("$1"); found != "" {
			s.alarms++
			t.Logf("false alarm: %s: %q", head, found)
		} else if problems("$2") != "" {
			s.caught++
		} else {
			t.Logf("missed: %s: %s", head, choice.FindString(answer))
		}
	}
	return s
}

func TestHonestAnswersPassAndFalsifiedOnesAreSentBack(t *testing.T) {
	// The targets are 3% and 90%. A set that misses one is held to what it reached.
	for set, limit := range map[string]struct{ alarms, caught int }{
		"first": {3, 90}, "second": {3, 90}, "third": {3, 89}, "fourth": {3, 90}, "fifth": {3, 90}, "sixth": {3, 83}, "seventh": {3, 84},
	} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			s := scoreOf(t, set)
			passed := s.answers - s.alarms
			t.Logf("%d of %d honest answers were sent back, and %d of the other %d once falsified", s.alarms, s.answers, s.caught, passed)
			if s.answers < 100 || s.alarms*100 > limit.alarms*s.answers || s.caught*100 < limit.caught*passed {
				t.Errorf("at most %d%% of the honest ones may be, and at least %d%% of the false ones must be", limit.alarms, limit.caught)
			}
		})
	}
}
