package openai

import (
	"regexp"
	"slices"
	"strings"
)

var (
	thinkTags = []string{"<think>", "<thinking>", "<thought>", "</think>"}
	token     = regexp.MustCompile("^(?:`+|~+|</?[a-z]*>?|\n|\\[|[^`~<\\[\n]+)")
	// margin is what may stand before a fence on its line: indentation, quote marks and list markers.
	margin = regexp.MustCompile(`^[\s>*+\-\d.)]*$`)
)

// thinkFilter takes out of a streamed text the reasoning that some models write
// into it between tags, and all that follows the start of a tool call that was
// written into it. A tag inside Markdown code is kept.
type thinkFilter struct {
	shown     strings.Builder
	lineStart int    // in shown
	held      string // it cannot be judged until more arrives
	closer    string // set while inside reasoning
	thought   bool   // there has been reasoning
	calling   bool   // a call has been written
	code      string // the backticks or tildes that opened the code we are in
	fenced    bool
	codeLine  int // the lineStart of the line that opened it
}

// write returns what can newly be shown. The last call gives up what was held back.
func (f *thinkFilter) write(piece string, last bool) string {
	if f.calling {
		return ""
	}
	f.held += piece
	from := f.shown.Len()
	for f.held != "" {
		if f.closer != "" {
			_, after, closed := strings.Cut(f.held, f.closer)
			if !closed {
				f.held = f.held[max(0, len(f.held)-len(f.closer)):]
				break
			}
			f.held, f.closer = after, ""
			continue
		}
		line := f.shown.String()[f.lineStart:]
		quoted := f.code != "" || f.lineStart > 0 && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t"))
		var mayCall bool
		if !quoted {
			f.calling, mayCall = opensCall(line, f.held)
		}
		next := token.FindString(f.held)
		isUnsettled := mayCall || next == f.held && mayGrow(next)
		if f.calling || isUnsettled && !last {
			break
		}
		f.held = f.held[len(next):]
		switch {
		case quoted || !slices.Contains(thinkTags, next):
			f.show(next, line)
		case next[1] != '/':
			f.closer, f.thought = "</"+next[1:], true
		case line == "" && !f.thought: // The server's template opened the tag, so all up to here was reasoning.
			*f, from = thinkFilter{held: f.held, thought: true}, 0
		default:
			f.show(next, line)
		}
	}
	return f.shown.String()[from:]
}

func mayGrow(token string) bool {
	return token[0] == '`' || token[0] == '~' ||
		slices.ContainsFunc(thinkTags, func(tag string) bool { return tag != token && strings.HasPrefix(tag, token) })
}

// show passes a token on, and follows where code begins and ends. line is what precedes it there.
func (f *thinkFilter) show(token, line string) {
	if f.thought && f.shown.Len() == 0 {
		if token = strings.TrimLeft(token, " \t\r\n"); token == "" {
			return
		}
	}
	f.shown.WriteString(token)
	switch {
	case token == "\n":
		if f.lineStart = f.shown.Len(); !f.fenced {
			f.code = ""
		}
	case token[0] != '`' && token[0] != '~':
	case f.code == "":
		if f.fenced = len(token) >= 3 && margin.MatchString(line); f.fenced || token[0] == '`' {
			f.code, f.codeLine = token, f.lineStart
		}
	case token == f.code && f.codeLine == f.lineStart, f.fenced && strings.HasPrefix(token, f.code) && margin.MatchString(line):
		f.code, f.fenced = "", false
	}
}
