// Package i18n puts facts into words, in English and Simplified Chinese: numbers,
// durations, the engine's notes, what was read, and why a run failed.
package i18n

import (
	"fmt"
	"strings"
	"time"
)

// Language is one that Nightjar speaks.
type Language string

// The languages.
const (
	English Language = ""
	Chinese Language = "zh" // Simplified
)

// LanguageOf returns the language for a user with this IETF tag.
func LanguageOf(tag string) Language {
	if strings.HasPrefix(strings.ToLower(tag), string(Chinese)) {
		return Chinese
	}
	return English
}

// Text is something to say, in every language.
type Text struct{ en, zh string }

// New returns a text from its English and its Chinese.
func New(en, zh string) Text { return Text{en, zh} }

// Verbatim is text that is the same in every language, such as a user's own.
func Verbatim(text string) Text { return Text{text, text} }

// In returns the text in one language.
func (t Text) In(language Language) string {
	if language == Chinese {
		return t.zh
	}
	return t.en
}

// String returns the English, which is what models, logs and stored runs get.
func (t Text) String() string { return t.en }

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

// Date writes a time, with the text as its layout.
func (t Text) Date(at time.Time) Text { return Text{at.Format(t.en), at.Format(t.zh)} }

// Join puts the text between each two of some others.
func (t Text) Join(texts ...Text) Text {
	var en, zh []string
	for _, text := range texts {
		en, zh = append(en, text.en), append(zh, text.zh)
	}
	return Text{strings.Join(en, t.en), strings.Join(zh, t.zh)}
}

// Lines puts each text on a line. An empty one leaves a blank line.
func Lines(texts ...Text) Text {
	all := Verbatim("\n").Join(texts...)
	return Text{strings.TrimSpace(all.en), strings.TrimSpace(all.zh)}
}

// List parts the texts with commas.
func List(texts ...Text) Text { return New(", ", "，").Join(texts...) }

var andMore = New("And %d more.", "另有 %d 项。")

// FirstLines is Lines for up to limit texts, and says how many more there are.
func FirstLines(texts []Text, limit int) Text {
	if len(texts) <= limit {
		return Lines(texts...)
	}
	return Lines(Lines(texts[:limit]...), andMore.With(len(texts)-limit))
}
