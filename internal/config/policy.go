package config

import (
	"cmp"
	"path"
	"strings"

	"nightjar/agent"
)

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
func (p Policy) Rule(tool agent.Tool) Rule {
	best := ""
	for pattern := range p {
		if fits, _ := path.Match(pattern, tool.Name); fits && cmp.Or(len(pattern)-len(best), strings.Compare(pattern, best)) > 0 {
			best = pattern
		}
	}
	fallback := Allow
	if tool.Outside {
		fallback = Ask
	}
	return cmp.Or(p[tool.Name], p[best], fallback)
}

func (s *source) policy(name string) Policy {
	return pairs(s, name, "write tool=allow, ask or deny, as in fetch_url=allow,edit_file=deny", func(text string) (Rule, bool) {
		rule := Rule(strings.ToLower(text))
		return rule, rule == Allow || rule == Ask || rule == Deny
	})
}
