// Package notices holds all that the bot says in its own voice, in English and
// Simplified Chinese.
package notices

import (
	"fmt"
	"strings"

	"nightjar/agent"
)

// Language is one that the catalogue has. Its zero value is English.
type Language string

// Chinese is Simplified Chinese.
const Chinese Language = "zh"

// LanguageOf returns the language for a user with this IETF tag.
func LanguageOf(tag string) Language {
	if strings.HasPrefix(strings.ToLower(tag), string(Chinese)) {
		return Chinese
	}
	return ""
}

// Text is a notice in every language.
type Text struct{ en, zh string }

// Verbatim is text that is the same in every language, such as a user's own.
func Verbatim(text string) Text { return Text{text, text} }

// In returns the text in one language.
func (t Text) In(language Language) agent.Notice {
	if language == Chinese {
		return agent.Notice(t.zh)
	}
	return agent.Notice(t.en)
}

// With fills in the text's verbs, as fmt.Sprintf does. An argument can be a Text.
func (t Text) With(args ...any) Text {
	en, zh := make([]any, len(args)), make([]any, len(args))
	for i, arg := range args {
		en[i], zh[i] = arg, arg
		if text, ok := arg.(Text); ok {
			en[i], zh[i] = text.en, text.zh
		}
	}
	return Text{fmt.Sprintf(t.en, en...), fmt.Sprintf(t.zh, zh...)}
}

// Lines puts each text on a line. An empty one leaves a blank line.
func Lines(texts ...Text) Text {
	var en, zh []string
	for _, text := range texts {
		en, zh = append(en, text.en), append(zh, text.zh)
	}
	return Text{strings.TrimSpace(strings.Join(en, "\n")), strings.TrimSpace(strings.Join(zh, "\n"))}
}
