package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// LTSV reads labelled values that tabs part, as nginx is often set to write them:
//
//	time:[01/Mar/2025:10:00:05 +0000]	host:10.0.0.1	req:GET /cart HTTP/1.1	status:502	reqtime:0.250
var LTSV = &Format{Name: "LTSV", Starts: "dfhilmrstuv", Recognize: startsWithLabel, Parse: parseLTSV, Field: ltsvField, Record: true}

func startsWithLabel(text []byte) bool {
	end := 0
	for end < len(text) && (classes[text[end]] == lowerCase || text[end] == '_') {
		end++
	}
	return end+1 < len(text) && text[end] == ':' && text[end+1] != ' ' && bytes.IndexByte(text, '\t') > 0
}

func parseLTSV(p *Parser, text []byte, l *Line) bool {
	r := record{text: text, times: &p.times}
	if !r.labelled(text) || r.time.Kind == stamp.None {
		return false
	}
	p.takeRecord(&r, text, l)
	return true
}

// labelled offers the values of a line, and reports whether each has a label.
func (r *record) labelled(text []byte) bool {
	for cell := range bytes.SplitSeq(text, []byte("\t")) {
		label, value, found := bytes.Cut(cell, []byte(":"))
		if !found {
			return false
		}
		if name, isOwn := ltsvNames[string(label)]; isOwn {
			label = name
		}
		if ascii.HasPrefix(label, "time") {
			value = bytes.TrimPrefix(value, []byte("["))
		}
		r.offer(label, unlessDash(value), 0, true)
	}
	return true
}

// ltsvNames translates the labels that the format recommends.
var ltsvNames = map[string][]byte{"host": []byte("remote_addr"), "req": []byte("request"), "reqtime": []byte("request_time")}

func ltsvField(l *Line, name string) []byte {
	if slot, isCommon := commonFields[name]; isCommon {
		r := record{times: new(stamp.Reader)}
		r.labelled(l.Body)
		return r.commonField(slot)
	}
	for cell := range bytes.SplitSeq(l.Body, []byte("\t")) {
		if value, found := bytes.CutPrefix(cell, []byte(name+":")); found {
			return value
		}
	}
	return nil
}
