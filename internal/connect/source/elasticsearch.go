package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/logs/stamp"
)

const (
	scrollPage = 2000
	scrollLife = "2m"
)

// serviceFields are where shippers put the name of what wrote a line.
var serviceFields = []string{
	"service.name", "service", "resource.service.name", "resource.attributes.service.name", "app", "application",
	"kubernetes.container.name", "kubernetes.container_name", "container.name", "container_name", "systemd.unit", "process.name",
}

// elasticsearch reads OpenSearch too. It pages with a scroll, which every version
// of both has, and which needs no tiebreaker for documents of one time.
type elasticsearch struct {
	server
	settings config.LogSource
}

func (e elasticsearch) timeField() string { return cmp.Or(e.settings.TimeField, "@timestamp") }

func (elasticsearch) syntax() string {
	return `query is Lucene's, such as service.name:checkout AND _index:app-*, or empty for all.`
}

func (e elasticsearch) contents(ctx context.Context, _ Request) (string, error) {
	type capabilities struct {
		Indices []string
		Fields  map[string]map[string]struct{} // by name, then by type
	}
	found, err := get[capabilities](ctx, e.server, "/"+e.settings.Index+"/_field_caps", url.Values{"fields": {"*"}})
	if err != nil {
		return "", err
	}
	if len(found.Indices) == 0 {
		return "", fmt.Errorf("no index matches %s", e.settings.Index)
	}
	if found.Fields[e.timeField()] == nil {
		return "", fmt.Errorf(`no index has the field %s; the owner sets the source's "time_field"`, e.timeField())
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(found.Fields)) {
		types := slices.Sorted(maps.Keys(found.Fields[name]))
		if !strings.HasPrefix(name, "_") && !slices.Contains(types, "object") {
			fields = append(fields, name+" ("+strings.Join(types, ", ")+")")
		}
	}
	slices.Sort(found.Indices)
	slices.Reverse(found.Indices) // Dated ones then come newest first.
	return fmt.Sprintf("Indices: %s\nFields: %s", some(found.Indices, 30), some(fields, 200)), nil
}

type searchReply struct {
	ScrollID string `json:"_scroll_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   struct {
		Total, Failed int
		Failures      []struct{ Reason struct{ Reason string } }
	} `json:"_shards"`
	Hits struct{ Hits []hit }
}

type hit struct {
	Index  string          `json:"_index"`
	Source json.RawMessage `json:"_source"`
	Sort   []json.RawMessage
}

// pull repeats no request, since a scroll moves on even if its reply is lost.
func (e elasticsearch) pull(ctx context.Context, r Request, out *output) error {
	reply, err := decode[searchReply](e.send(ctx, http.MethodPost, "/"+e.settings.Index+"/_search", url.Values{"scroll": {scrollLife}}, e.search(r)))
	scrollID := reply.ScrollID
	defer func() { e.release(ctx, scrollID) }()
	for err == nil {
		reply.noteGaps(out)
		if len(reply.Hits.Hits) == 0 {
			return nil
		}
		for _, h := range reply.Hits.Hits {
			if err := out.line(e.line(h)); err != nil {
				return err
			}
		}
		next := fmt.Appendf(nil, `{"scroll":%q,"scroll_id":%s}`, scrollLife, quoted(scrollID))
		reply, err = decode[searchReply](e.send(ctx, http.MethodPost, "/_search/scroll", nil, next))
		scrollID = cmp.Or(reply.ScrollID, scrollID)
	}
	return err
}

func (e elasticsearch) search(r Request) []byte {
	const search = `{"size":%d,"sort":[{%[2]s:{"order":"asc","unmapped_type":"date"}}],"query":{"bool":{"filter":[
		{"range":{%[2]s:{"gte":%q,"lt":%q,"format":"strict_date_optional_time"}}},
		{"query_string":{"query":%s,"default_operator":"AND"}}]}}}`
	const millis = "2006-01-02T15:04:05.000Z"
	return fmt.Appendf(nil, search, scrollPage, quoted(e.timeField()), r.From.UTC().Format(millis), r.To.UTC().Format(millis), quoted(cmp.Or(r.Query, "*")))
}

// release frees a scroll, which would otherwise hold the server's memory until it expires.
func (e elasticsearch) release(ctx context.Context, scrollID string) {
	if scrollID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if body, err := e.send(ctx, http.MethodDelete, "/_search/scroll", nil, fmt.Appendf(nil, `{"scroll_id":[%s]}`, quoted(scrollID))); err == nil {
		_ = body.Close()
	}
}

// noteGaps looks for what makes a reply partial, though its status is 200.
func (r searchReply) noteGaps(out *output) {
	if r.TimedOut {
		out.note(agent.Gap{Kind: agent.GapPartial, Detail: "the search timed out"})
	}
	if r.Shards.Failed == 0 {
		return
	}
	detail := fmt.Sprintf("%d of %d shards failed", r.Shards.Failed, r.Shards.Total)
	if len(r.Shards.Failures) > 0 {
		detail += " (" + r.Shards.Failures[0].Reason.Reason + ")"
	}
	out.note(agent.Gap{Kind: agent.GapPartial, Detail: detail})
}

// line is the document, after its time and service under the names that the log engine knows.
func (e elasticsearch) line(h hit) (text []byte, at time.Time) {
	document := gjson.ParseBytes(pretty.Ugly(h.Source))
	text = []byte{'{'}
	if len(h.Sort) > 0 { // It is in milliseconds or nanoseconds, as the field is mapped.
		if epoch, length := stamp.Epoch(h.Sort[0]); length > 0 {
			at = time.Unix(0, epoch.Nanos).UTC()
			text = fmt.Appendf(text, `"@timestamp":%q,`, at.Format(time.RFC3339Nano))
		}
	}
	text = fmt.Appendf(text, `"service":%s`, quoted(cmp.Or(e.service(document), h.Index)))
	for key, value := range document.ForEach {
		isWritten := key.Str == "@timestamp" && !at.IsZero() || key.Str == "service" && !value.IsObject()
		if !isWritten {
			text = append(append(append(append(text, ','), key.Raw...), ':'), value.Raw...)
		}
	}
	return fmt.Appendf(text, `,"_index":%s}`, quoted(h.Index)), at
}

func (e elasticsearch) service(document gjson.Result) string {
	fields := serviceFields
	if e.settings.ServiceField != "" {
		fields = []string{e.settings.ServiceField}
	}
	for _, field := range fields {
		if name := fieldOf(document, field); name != "" {
			return name
		}
	}
	return ""
}

// fieldOf returns the text of a field such as service.name, whose dots may be steps or part of a key.
func fieldOf(object gjson.Result, field string) (text string) {
	for key, value := range object.ForEach {
		rest, matches := strings.CutPrefix(field, key.Str)
		if matches && rest == "" {
			text = value.Str
		} else if matches && rest[0] == '.' && value.IsObject() {
			text = fieldOf(value, rest[1:])
		}
		if text != "" {
			break
		}
	}
	return text
}

func quoted(text string) []byte { return gjson.AppendJSONString(nil, text) }
