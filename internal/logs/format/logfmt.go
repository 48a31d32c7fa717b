package format

import (
	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// Logfmt reads lines of keys and values:
//
//	ts=2025-03-01T10:00:05Z level=warn msg="disk low" free=3
var Logfmt = &Format{Name: "logfmt", Recognize: startsWithPair, Parse: parseLogfmt, Field: logfmtField, Record: true}

func startsWithPair(text []byte) bool {
	if !ascii.IsLetter(text[0]) {
		return false
	}
	for _, c := range text {
		if !ascii.IsLetter(c) && c != '_' && c != '.' && c != '-' {
			return c == '='
		}
	}
	return false
}

func parseLogfmt(p *Parser, text []byte, l *Line) bool {
	r := record{text: text, times: &p.times}
	onlyPairs := r.pairs(text)
	hasHeader := r.level != Unknown || r.time.Kind != stamp.None || r.isRequest()
	if r.values[messageSlot] == nil && (!onlyPairs || !hasHeader) {
		return false
	}
	p.takeRecord(&r, text, l)
	return true
}

// pairs offers the pairs of a line, and reports whether it has nothing else.
func (r *record) pairs(text []byte) (onlyPairs bool) {
	onlyPairs = true
	for len(text) > 0 {
		var key, value []byte
		key, value, text = nextPair(text)
		onlyPairs = onlyPairs && key != nil
		r.offer(key, value, 0, true)
	}
	return onlyPairs
}

func logfmtField(l *Line, name string) []byte {
	slot, isCommon := commonFields[name]
	if !isCommon {
		return nil
	}
	r := record{times: new(stamp.Reader)}
	r.pairs(l.Body)
	return r.commonField(slot)
}

// nextPair reads key=value or key="value". The key is nil for any other word.
func nextPair(text []byte) (key, value, rest []byte) {
	i := 0
	for i < len(text) && text[i] != '=' && text[i] != ' ' && text[i] != '\t' {
		i++
	}
	if i == len(text) || text[i] != '=' {
		return nil, nil, ascii.TrimIndent(text[i:])
	}
	key, text = text[:i], text[i+1:]
	if ascii.HasPrefix(text, `"`) {
		value, rest = cutQuoted(text)
		return key, value, ascii.TrimIndent(rest)
	}
	end := 0
	for end < len(text) && text[end] != ' ' && text[end] != '\t' {
		end++
	}
	return key, text[:end], ascii.TrimIndent(text[end:])
}
