package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"nightjar/agent"
)

const (
	// lokiPage is the most lines that Loki gives at once, unless it is set up otherwise.
	lokiPage = 5000
	// Listing labels takes a request for each.
	maxLabels, maxLabelValues = 25, 30
)

// loki writes lines as logcli's jsonl does, each with its labels.
type loki struct{ server }

func (loki) syntax() string {
	return `query is a LogQL log query, such as {namespace="shop"} or {app=~"web|db"}.`
}

func (l loki) contents(ctx context.Context, r Request) (string, error) {
	type list struct{ Data []string }
	window := lokiWindow(r.From, r.To)
	if strings.HasPrefix(r.Query, "{") {
		window.Set("query", r.Query)
	}
	labels, err := get[list](ctx, l.server, "/loki/api/v1/labels", window)
	if err != nil {
		return "", err
	}
	names := slices.DeleteFunc(labels.Data, func(name string) bool { return strings.HasPrefix(name, "__") })
	lines := []string{"Labels: " + cmp.Or(some(names, 100), "none in this window")}
	for _, name := range names[:min(len(names), maxLabels)] {
		values, err := get[list](ctx, l.server, "/loki/api/v1/label/"+name+"/values", window)
		if err != nil {
			return "", err
		}
		lines = append(lines, name+": "+agent.Clip(some(values.Data, maxLabelValues), 500))
	}
	return strings.Join(lines, "\n"), nil
}

func lokiWindow(from, to time.Time) url.Values {
	return url.Values{"start": {strconv.FormatInt(from.UnixNano(), 10)}, "end": {strconv.FormatInt(to.UnixNano(), 10)}}
}

// pull pages forward in time. A full page may have only some of the lines of its last
// instant, so all of those are left to the next page, which starts at that instant.
func (l loki) pull(ctx context.Context, r Request, out *output) error {
	if r.Query == "" {
		return errors.New("this source needs a query: " + l.syntax())
	}
	for start, limit := r.From, lokiPage; start.Before(r.To); {
		entries, err := l.page(ctx, r, start, limit, out)
		isTooMuch := errors.Is(err, errLargeReply) || refusedWith(err, http.StatusBadRequest, "max entries limit") ||
			refusedWith(err, http.StatusInternalServerError, "larger than max")
		if isTooMuch && limit > 1 {
			limit /= 2
			continue
		} else if err != nil {
			return err
		}
		if len(entries) < limit {
			return writeEntries(out, entries)
		}
		start = entries[len(entries)-1].at
		if before := slices.IndexFunc(entries, func(e lokiEntry) bool { return e.at.Equal(start) }); before > 0 {
			entries = entries[:before]
		} else {
			out.note(agent.Gap{Kind: agent.GapCrowded, At: start, Count: int64(limit)})
			start = start.Add(time.Nanosecond)
		}
		if err := writeEntries(out, entries); err != nil {
			return err
		}
	}
	return nil
}

type lokiReply struct {
	Warnings []string
	Data     struct {
		ResultType string
		Result     json.RawMessage
	}
}

// lokiEntry has its line and its labels as JSON.
type lokiEntry struct {
	at           time.Time
	line, labels string
}

// page returns the first lines from start on, in order of time.
func (l loki) page(ctx context.Context, r Request, start time.Time, limit int, out *output) (entries []lokiEntry, _ error) {
	query := lokiWindow(start, r.To)
	query.Set("query", r.Query)
	query.Set("direction", "forward")
	query.Set("limit", strconv.Itoa(limit))
	reply, err := get[lokiReply](ctx, l.server, "/loki/api/v1/query_range", query)
	if err != nil {
		return nil, err
	}
	if reply.Data.ResultType != "streams" {
		return nil, errors.New("that query gives numbers, not lines: pull the lines, and count them afterwards")
	}
	for _, warning := range reply.Warnings {
		out.note(agent.Gap{Kind: agent.GapPartial, Detail: warning})
	}
	for _, stream := range gjson.ParseBytes(reply.Data.Result).ForEach {
		labels := cmp.Or(stream.Get("stream|@ugly").Raw, "{}")
		for _, value := range stream.Get("values").ForEach {
			entries = append(entries, lokiEntry{time.Unix(0, value.Get("0").Int()), value.Get("1").Raw, labels})
		}
	}
	slices.SortStableFunc(entries, func(a, b lokiEntry) int { return a.at.Compare(b.at) })
	if len(entries) > 0 && entries[0].at.Before(start) { // Paging would never end.
		return nil, errors.New("the source gave lines from before the window")
	}
	return entries, nil
}

func writeEntries(out *output, entries []lokiEntry) error {
	var line []byte
	for _, e := range entries {
		line = e.at.UTC().AppendFormat(append(line[:0], `{"timestamp":"`...), time.RFC3339Nano)
		line = fmt.Appendf(line, `","line":%s,"labels":%s}`, e.line, e.labels)
		if err := out.line(line, e.at); err != nil {
			return err
		}
	}
	return nil
}
