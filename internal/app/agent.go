package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/openai"
	"nightjar/agent/runner"
	"nightjar/agent/tools"
	"nightjar/bot"
	"nightjar/internal/config"
	"nightjar/internal/connect/mcp"
	"nightjar/internal/connect/search"
	"nightjar/internal/evidence"
	"nightjar/internal/feature/memory"
	"nightjar/internal/feature/runbook"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/feature/usage"
	"nightjar/internal/observe/trace"
)

// mcpStart is how long start-up waits for MCP servers. Slower ones join later.
const mcpStart = 5 * time.Second

// StartAgent assembles the agent, with a channel's own listener and tools.
func (a *App) StartAgent(ctx context.Context, listener func(agent.Event), own ...agent.Tool) (_ runner.Config, stop func(), _ error) {
	c := a.Config
	if err := a.checkPolicy(); err != nil {
		return runner.Config{}, nil, err
	}
	loop := a.newLoop(own)
	if err := checkWindow(loop); err != nil && c.Main.Model != "" {
		return runner.Config{}, nil, err
	}
	starting, cancel := context.WithTimeout(ctx, mcpStart)
	defer cancel()
	servers := mcp.Start(starting, c.MCP, a.Files)

	recorder := a.traces().Record(trace.Options{Snapshots: c.TraceRequests, Observe: a.observe})
	loop.Models, loop.Hooks = a.models(), evidence.Hooks(a.reader)
	loop.MoreTools = func() []agent.Tool { return tools.KeepingLongResults(a.reader, a.offered(servers.Tools())) }
	loop.Events = agent.Listen(listener, recorder.Listen)
	loop.Hooks.BeforeTool = runner.Approvals(loop, func(name string) bool {
		tool, _ := loop.Tool(name)
		return c.Policy.Rule(tool) == config.Ask
	})

	settings := a.RunnerConfig()
	settings.Loop, settings.Triage = loop, tools.Reading(a.reader, tools.Triage)
	if c.Transcriber.Model != "" {
		settings.Transcribe = a.model(c.Transcriber).Transcribe
	}
	return settings, func() {
		loop.Events.Close()
		recorder.Close()
		servers.Close()
	}, nil
}

// newLoop returns a loop with all that a model sees of it, and nothing that runs.
func (a *App) newLoop(own []agent.Tool) *agent.Loop {
	return &agent.Loop{Limits: a.Config.Limits, SystemPrompt: a.Config.SystemPrompt, Tools: a.offered(append(a.tools(), own...))}
}

func (a *App) offered(all []agent.Tool) []agent.Tool {
	return slices.DeleteFunc(all, func(t agent.Tool) bool { return a.Config.Policy.Rule(t) == config.Deny })
}

func checkWindow(loop *agent.Loop) error {
	if least := loop.MinWindow(); loop.Limits.Window < least {
		return fmt.Errorf("NIGHTJAR_CONTEXT_WINDOW: the system prompt and the tools alone need %d tokens. "+
			"Give the model a context of %d or more, and set this to the same", least, max(roomyWindow, 2*least))
	}
	return nil
}

// RunnerConfig is enough to manage sessions, though not to run anything.
func (a *App) RunnerConfig() runner.Config {
	c := a.Config
	return runner.Config{
		Records: a.Records, Files: a.Files,
		Mask: func(text string, pasted bool) string {
			if pasted {
				return a.reader.Mask.Document(text)
			}
			return a.secrets.Text(text)
		},
		Features:    []runner.Feature{a.traces().Feature(), memory.Feature(), schedule.Feature(), a.meter().Feature()},
		MaxMessages: c.MaxMessages, MaxQueued: c.MaxQueued, MaxConcurrent: c.MaxConcurrentRuns,
		Retention: c.SessionRetention, Lease: c.Lease, Grace: c.ShutdownGrace, Approval: c.ApprovalTimeout,
	}
}

func (a *App) traces() trace.Store {
	return trace.Store{Records: a.Records, Mask: a.reader.Mask, Retention: a.Config.SessionRetention, Meter: a.meter()}
}

// tools returns those that every channel has.
func (a *App) tools() []agent.Tool {
	return slices.Concat(tools.All(a.reader, memory.Recognize), []agent.Tool{tools.FetchURL(a.reader, a.Config.FetchPrivate)}, a.searchTools(), a.imageTools(), a.onCallTools())
}

func (a *App) meter() usage.Meter {
	return usage.Meter{Prices: a.Config.Prices, Currency: a.Config.Currency, DailyCap: a.Config.DailyTokens}
}

// checkPolicy refuses a rule for a built-in tool that does not exist.
func (a *App) checkPolicy() error {
	builtIn := slices.Concat(a.tools(), bot.Tools(), tools.Sources{}.Tools(), []agent.Tool{runbook.Tool(""), tools.WebSearch(nil, search.Service{}), tools.Images{}.Tool()})
	for name := range a.Config.Policy {
		mayBeAServers := strings.Contains(name, "__") || strings.Contains(name, "*")
		if !mayBeAServers && !slices.ContainsFunc(builtIn, func(t agent.Tool) bool { return t.Name == name }) {
			return fmt.Errorf("NIGHTJAR_TOOL_POLICY: there is no tool named %q; docs/tools.md lists them", name)
		}
	}
	return nil
}

func (a *App) models() agent.Models {
	c := a.Config
	optional := func(p config.Provider) agent.Model {
		if p.Model == "" {
			return nil
		}
		return a.model(p)
	}
	models := agent.Models{Named: map[string]agent.Model{}, Vision: optional(c.Vision), Fallback: optional(c.Fallback)}
	for _, name := range c.Models {
		models.Named[name] = a.model(config.Provider{Model: name, Key: c.Main.Key, URL: c.Main.URL})
	}
	models.Default = models.Named[c.Main.Model]
	return models
}

func (a *App) model(p config.Provider) *openai.Model {
	return openai.New(openai.Config{
		BaseURL: urlText(p.URL), APIKey: p.Key, Model: p.Model, Temperature: a.Config.Temperature, MaxOutputTokens: a.Config.MaxOutputTokens,
		Settings: p.Settings,
	})
}
