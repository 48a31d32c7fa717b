package trace

import (
	"cmp"
	"slices"
	"time"

	"nightjar/agent"
)

const (
	maxCostliest = 5
	// unknownTool stands for every name that a model made up.
	unknownTool = "(unknown)"
)

// Count sums the calls of a model or a tool.
type Count struct {
	Calls    int           `json:"calls"`
	Failed   int           `json:"failed"`
	Duration time.Duration `json:"duration"`
	// Bytes is the size of a tool's results. The rest is for models.
	Bytes      int `json:"bytes,omitempty"`
	Empty      int `json:"empty,omitempty"`
	EarlyStops int `json:"early_stops,omitempty"`
	Messages   int `json:"messages,omitempty"`
	Input      int `json:"input_tokens,omitempty"`
	Output     int `json:"output_tokens,omitempty"`
	Cached     int `json:"cached_tokens,omitempty"`
}

func (c Count) plus(d Count, sign int) Count {
	return Count{
		c.Calls + sign*d.Calls, c.Failed + sign*d.Failed, c.Duration + time.Duration(sign)*d.Duration,
		c.Bytes + sign*d.Bytes, c.Empty + sign*d.Empty, c.EarlyStops + sign*d.EarlyStops, c.Messages + sign*d.Messages,
		c.Input + sign*d.Input, c.Output + sign*d.Output, c.Cached + sign*d.Cached,
	}
}

// Mean is how long a call takes.
func (c Count) Mean() time.Duration { return c.Duration / time.Duration(max(c.Calls, 1)) }

// tally sums runs. Its size depends on the settings, and not on how many there are.
type tally struct {
	Runs      map[agent.Status]int `json:"runs,omitempty"`
	Failures  map[agent.Code]int   `json:"failures,omitempty"`
	Models    map[string]Count     `json:"models,omitempty"`
	Tools     map[string]Count     `json:"tools,omitempty"`
	Costliest []spender            `json:"costliest,omitempty"`
	// Forgotten counts the runs that have left nothing but their part of Models.
	Forgotten int `json:"forgotten,omitempty"`
}

type spender struct {
	ID     string `json:"id"`
	Tokens int    `json:"tokens"`
}

// Call says whose call a fact ends, if any, and what that adds to their Count.
func Call(fact agent.TraceFact) (model, tool string, c Count) {
	c = Count{
		Calls: 1, Duration: fact.Duration, Bytes: fact.Bytes, Messages: fact.Messages,
		Input: fact.Usage.Input, Output: fact.Usage.Output, Cached: fact.Usage.Cached,
	}
	switch fact.Code {
	case "", agent.CodeCancelled, agent.CodeDenied: // A person's choice is no failure.
	case agent.CodeEmptyAnswer:
		c.Empty = 1
	case agent.CodeEarlyStop:
		c.EarlyStops = 1
	default:
		c.Failed, c.Messages = 1, 0
	}
	switch {
	case fact.Kind == agent.EventModelEnd || fact.Kind == agent.EventCompaction || fact.Kind == agent.EventSideCall:
		model = fact.Model
	case fact.Kind == agent.EventToolEnd && fact.Code == agent.CodeUnknownTool:
		tool = unknownTool
	case fact.Kind == agent.EventToolEnd:
		tool = fact.Tool
	}
	return model, tool, c
}

func count(facts []agent.TraceFact) (t tally) {
	for _, fact := range facts {
		if model, tool, c := Call(fact); model != "" {
			t.add(tally{Models: map[string]Count{model: c}}, 1)
		} else if tool != "" {
			t.add(tally{Tools: map[string]Count{tool: c}}, 1)
		}
	}
	return t
}

func (t *tally) end(status agent.Status, code agent.Code) {
	t.Runs = map[agent.Status]int{status: 1}
	if code != "" {
		t.Failures = map[agent.Code]int{code: 1}
	}
}

// add adds another tally's counts, or with a sign of -1 takes them out.
func (t *tally) add(other tally, sign int) {
	numbers := func(a, b int) int { return a + sign*b }
	counts := func(a, b Count) Count { return a.plus(b, sign) }
	t.Runs, t.Failures = merge(t.Runs, other.Runs, numbers), merge(t.Failures, other.Failures, numbers)
	t.Models, t.Tools = merge(t.Models, other.Models, counts), merge(t.Tools, other.Tools, counts)
}

func merge[K ~string, V int | Count](sums, more map[K]V, plus func(V, V) V) map[K]V {
	if sums == nil {
		sums = map[K]V{}
	}
	for key, value := range more {
		sums[key] = plus(sums[key], value)
		if sums[key] == *new(V) {
			delete(sums, key)
		}
	}
	return sums
}

func total(counts map[string]Count) (sum Count) {
	for _, c := range counts {
		sum = sum.plus(c, 1)
	}
	return sum
}

// rank gives a run its place among the costliest, or none.
func (t *tally) rank(id string, tokens int) {
	t.Costliest = slices.DeleteFunc(t.Costliest, func(s spender) bool { return s.ID == id })
	if tokens > 0 {
		t.Costliest = append(t.Costliest, spender{id, tokens})
	}
	slices.SortStableFunc(t.Costliest, func(a, b spender) int { return cmp.Compare(b.Tokens, a.Tokens) })
	t.Costliest = t.Costliest[:min(len(t.Costliest), maxCostliest)]
}
