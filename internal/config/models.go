package config

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"nightjar/internal/feature/usage"
)

// Provider is a model and where it is served. Model is empty if there is none.
type Provider struct {
	Model, Key string
	URL        *url.URL
}

func (c *Config) readModels(s *source) {
	c.Main = Provider{s.text("OPENAI_MODEL"), s.text("OPENAI_API_KEY"), s.webURL("OPENAI_BASE_URL")}
	if c.Main.Model == "" && c.Main.Key != "" {
		s.wrong("OPENAI_MODEL", "name the model that OPENAI_API_KEY is for, or unset the key")
	}
	if c.Main.Model != "" && c.Main.Key == "" && s.text("OPENAI_BASE_URL") == "" {
		s.wrong("OPENAI_API_KEY", "set it, or set OPENAI_BASE_URL to a server that needs no key")
	}
	for _, name := range append([]string{c.Main.Model}, items(s.text("NIGHTJAR_MODELS"))...) {
		if c.Main.Model != "" && !slices.Contains(c.Models, name) {
			c.Models = append(c.Models, name)
		}
	}
	c.Fallback, c.Vision, c.Transcriber = s.provider("FALLBACK", c.Main), s.provider("VISION", c.Main), s.provider("TRANSCRIBE", c.Main)

	c.MaxOutputTokens = s.count("NIGHTJAR_MAX_OUTPUT_TOKENS", 0, 1)
	c.Temperature = read(s, "NIGHTJAR_TEMPERATURE", nil, "write a number from 0 to 2, such as 0.7", func(text string) (*float32, bool) {
		t, err := strconv.ParseFloat(text, 32)
		return new(float32(t)), err == nil && t >= 0 && t <= 2
	})
	c.SystemPrompt = read(s, "NIGHTJAR_SYSTEM_PROMPT_FILE", "", "name a text file that can be read and is not empty", func(path string) (string, bool) {
		text, err := readText(path)
		return text, err == nil && strings.TrimSpace(text) != ""
	})
	c.Meter = usage.Meter{
		DailyCap: s.count("NIGHTJAR_DAILY_TOKENS", 0, 1),
		Prices: pairs(s, "NIGHTJAR_PRICES", "write the price of a million tokens in and out, as in my-model=0.25/2,other=3/15", func(text string) (usage.Price, bool) {
			before, after, _ := strings.Cut(text, "/")
			in, inErr := strconv.ParseFloat(strings.TrimSpace(before), 64)
			out, outErr := strconv.ParseFloat(strings.TrimSpace(after), 64)
			return usage.Price{Input: in, Output: out}, cmp.Or(inErr, outErr) == nil && in >= 0 && out >= 0
		}),
	}
}

// provider reads a model with a special job. It is served where the main one is,
// unless it has its own URL, which is never sent the main key.
func (s *source) provider(job string, main Provider) Provider {
	prefix := "NIGHTJAR_" + job
	p := Provider{s.text(prefix + "_MODEL"), s.text(prefix + "_API_KEY"), s.webURL(prefix + "_BASE_URL")}
	if p.Model == "" && (p.Key != "" || p.URL != nil) {
		s.wrong(prefix+"_MODEL", "name the model, or unset its key and URL")
	}
	if p.URL == nil {
		p.URL, p.Key = main.URL, cmp.Or(p.Key, main.Key)
	}
	return p
}

// Rule says what happens when the model calls a tool.
type Rule string

// The rules. A denied tool is not offered.
const (
	Allow Rule = "allow"
	Ask   Rule = "ask"
	Deny  Rule = "deny"
)

// Policy holds rules by a tool's name, or by a pattern with * in it.
type Policy map[string]Rule

// Rule returns the rule for a tool's name, else for the longest pattern that fits,
// else the default: to ask before any tool that reaches outside.
func (p Policy) Rule(tool string) Rule {
	best := ""
	for pattern := range p {
		if fits, _ := path.Match(pattern, tool); fits && cmp.Or(len(pattern)-len(best), strings.Compare(pattern, best)) > 0 {
			best = pattern
		}
	}
	fallback := Allow
	if tool == "fetch_url" || strings.Contains(tool, "__") { // As in the names of MCP tools.
		fallback = Ask
	}
	return cmp.Or(p[tool], p[best], fallback)
}

func (s *source) policy(name string) Policy {
	return pairs(s, name, "write tool=allow, ask or deny, as in fetch_url=allow,edit_file=deny", func(text string) (Rule, bool) {
		rule := Rule(strings.ToLower(text))
		return rule, rule == Allow || rule == Ask || rule == Deny
	})
}
