package main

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
	"nightjar/internal/evidence"
	"nightjar/internal/feature/memory"
	"nightjar/internal/observe/trace"
)

// mcpStart is how long start-up waits for MCP servers. Slower ones join later.
const mcpStart = 5 * time.Second

// startAgent assembles the agent, with a channel's own listener and tools. Trace facts also go to a.observe.
func (a *app) startAgent(ctx context.Context, listener func(agent.Event), own ...agent.Tool) (_ runner.Config, stop func(), _ error) {
	c := a.config
	builtIn := a.tools()
	for name := range c.Policy {
		if !strings.Contains(name, "__") && !strings.Contains(name, "*") &&
			!slices.ContainsFunc(append(bot.Tools(), builtIn...), func(t agent.Tool) bool { return t.Name == name }) {
			return runner.Config{}, nil, fmt.Errorf("NIGHTJAR_TOOL_POLICY: there is no tool named %q; docs/tools.md lists them", name)
		}
	}
	offered := func(all []agent.Tool) []agent.Tool {
		return slices.DeleteFunc(all, func(t agent.Tool) bool { return c.Policy.Rule(t.Name) == config.Deny })
	}
	starting, cancel := context.WithTimeout(ctx, mcpStart)
	defer cancel()
	servers := mcp.Start(starting, c.MCP)

	recorder := a.traces().Record(trace.Options{Snapshots: c.TraceRequests, Observe: a.observe})
	loop := &agent.Loop{
		Models: a.models(), Limits: c.Limits, SystemPrompt: c.SystemPrompt, Hooks: evidence.Hooks(a.files),
		Tools: offered(append(builtIn, own...)), MoreTools: func() []agent.Tool { return offered(servers.Tools()) },
		Events: agent.Listen(listener, recorder.Listen),
	}
	loop.Hooks.BeforeTool = runner.Approvals(loop, func(tool string) bool { return c.Policy.Rule(tool) == config.Ask })

	settings := a.runnerConfig()
	settings.Loop, settings.Triage = loop, tools.Reading(a.files, tools.Triage)
	if c.Transcriber.Model != "" {
		settings.Transcribe = a.model(c.Transcriber).Transcribe
	}
	return settings, func() {
		loop.Events.Close()
		recorder.Close()
		servers.Close()
	}, nil
}

// runnerConfig is enough to manage sessions, though not to run anything.
func (a *app) runnerConfig() runner.Config {
	c := a.config
	return runner.Config{
		Records: a.records, Files: a.files,
		Mask: func(text string, pasted bool) string {
			if pasted {
				return a.files.Masker().Text(text)
			}
			return a.secrets.Text(text)
		},
		Features:    []runner.Feature{a.traces().Feature(), memory.Feature(), c.Meter.Feature()},
		MaxMessages: c.MaxMessages, MaxQueued: c.MaxQueued, MaxConcurrent: c.MaxConcurrentRuns,
		Retention: c.SessionRetention, Lease: c.Lease, Grace: c.ShutdownGrace, Approval: c.ApprovalTimeout,
	}
}

func (a *app) traces() trace.Store {
	return trace.Store{Records: a.records, Mask: a.files.Masker(), Retention: a.config.SessionRetention, Meter: a.config.Meter}
}

// tools returns those that every channel has.
func (a *app) tools() []agent.Tool {
	all := tools.All(a.files)
	for i, tool := range all {
		if tool.Name == "analyze_log" {
			all[i] = memory.Recognize(a.files, tool)
		}
	}
	return append(all, tools.FetchURL(a.files, a.config.FetchPrivate))
}

func (a *app) models() agent.Models {
	c := a.config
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

func (a *app) model(p config.Provider) *openai.Model {
	return openai.New(openai.Config{
		BaseURL: urlText(p.URL), APIKey: p.Key, Model: p.Model, Temperature: a.config.Temperature, MaxOutputTokens: a.config.MaxOutputTokens,
	})
}
