package config

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"nightjar/agent"
)

// Provider is a model and where it is served. Model is empty if there is none.
type Provider struct {
	Model, Key string
	URL        *url.URL
	// Settings is zero for the main one.
	Settings agent.ModelSettings
}

func (c *Config) readModels(s *source) {
	c.Main = Provider{Model: s.text("OPENAI_MODEL"), Key: s.text("OPENAI_API_KEY"), URL: s.webURL("OPENAI_BASE_URL")}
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
	c.Image = s.provider("IMAGE", c.Main)

	c.MaxOutputTokens = s.count("NIGHTJAR_MAX_OUTPUT_TOKENS", 0, 1)
	c.Temperature = read(s, "NIGHTJAR_TEMPERATURE", nil, "write a number from 0 to 2, such as 0.7", func(text string) (*float32, bool) {
		t, err := strconv.ParseFloat(text, 32)
		return new(float32(t)), err == nil && t >= 0 && t <= 2
	})
	c.SystemPrompt = read(s, "NIGHTJAR_SYSTEM_PROMPT_FILE", "", "name a text file that can be read and is not empty", func(path string) (string, bool) {
		text, err := readText(path)
		return text, err == nil && strings.TrimSpace(text) != ""
	})
	c.DailyTokens = s.count("NIGHTJAR_DAILY_TOKENS", 0, 1)
	c.Prices = pairs(s, "NIGHTJAR_PRICES", "write the price of a million tokens in and out, as in my-model=0.25/2,other=3/15", parsePrice)
	c.Currency = cmp.Or(s.text("NIGHTJAR_CURRENCY"), "USD")
}

// Price is what a million tokens cost.
type Price struct{ Input, Output float64 }

func parsePrice(text string) (Price, bool) {
	before, after, _ := strings.Cut(text, "/")
	in, inErr := strconv.ParseFloat(strings.TrimSpace(before), 64)
	out, outErr := strconv.ParseFloat(strings.TrimSpace(after), 64)
	return Price{Input: in, Output: out}, cmp.Or(inErr, outErr) == nil && in >= 0 && out >= 0
}

// provider reads a model with a special job. It is served where the main one is,
// unless it has its own URL, which is never sent the main key.
func (s *source) provider(job string, main Provider) Provider {
	prefix := "NIGHTJAR_" + job
	names := agent.ModelSettings{Model: prefix + "_MODEL", Key: prefix + "_API_KEY", URL: prefix + "_BASE_URL"}
	p := Provider{Model: s.text(names.Model), Key: s.text(names.Key), URL: s.webURL(names.URL), Settings: names}
	if p.Model == "" && (p.Key != "" || p.URL != nil) {
		s.wrong(names.Model, "name the model, or unset its key and URL")
	}
	if p.URL == nil && p.Key == "" {
		p.Key, p.Settings.Key = main.Key, main.Settings.OrMain().Key
	}
	p.URL = cmp.Or(p.URL, main.URL)
	return p
}
