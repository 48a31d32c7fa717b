package logs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/unpack"
)

var tokyo = time.FixedZone("Asia/Tokyo", 9*3600)

// saving is how a service or a tool saves records. In a record, <…> stands for its values.
type saving struct{ before, record, between, after string }

// savings all name the service "shop", and give each record a field "pod".
var savings = map[string]saving{
	"CSV":        {"time,level,service,message,pod\n", `<time>,<level>,shop,"<message>",p1`, "\n", "\n"},
	"TSV":        {"time\tlevel\tservice\tmessage\tpod\n", "<time>\t<level>\tshop\t<message>\tp1", "\n", "\n"},
	"tall CSV":   {"pod,time,level,service,message,note\n", "p1,<time>,<level>,shop,\"<message>\",\"one,\ntwo \"\"b\"\"\nthree\"", "\r\n", "\r\n"},
	"JSON array": {"[", `{"time":"<time>","level":"<level>","tags":["a",{"b":[1]}],"service":"shop","msg":"<message>","pod":"p1"}`, ",", "]"},
	"JSON reply": {`{"took":3,"columns":[{"name":"a"}],"rows":[`, `{"time":"<time>","tags":["a"],"level":"<level>","service":"shop","msg":"<message>","pod":"p1"}`, ",", `],"next":null}`},
	"Loki": {
		`{"status":"success","data":{"resultType":"streams","result":[{"stream":{"app":"shop","pod":"p1","detected_level":"debug"},"values":[`,
		`["<nanos>","level=<level> msg=\"<message>\""]`, ",", `]}],"stats":{"summary":{"execTime":0.1}}}}`},
	"Loki with JSON lines": {
		`{"data":{"result":[{"stream":{"service_name":"shop"},"values":[`,
		`["<nanos>","{\"level\":\"<level>\",\"msg\":\"<message>\"}",{"structuredMetadata":{"pod":"p1"}}]`, ",", `]}]}}`},
	"logcli's JSON":  {"", `{"labels":{"app":"shop","pod":"p1"},"line":"<LEVEL> <message>","timestamp":"<time>"}`, "\n", "\n"},
	"logcli's text":  {"", `<time> {app="shop", pod="p1"}   <LEVEL> <message>`, "\n", "\n"},
	"Grafana's JSON": {"[", `{"line":"<message>","timestamp":"<nanos>","fields":{"container":"shop","level":"<level>","pod":"p1"}}`, ",", "]"},
	"Grafana's text": {"Common labels: {\"app\":\"shop\"}\nLine limit: 1000\n\n\n", "<millis>\t<time>\t{\"level\":\"<level>\",\"service\":\"shop\",\"msg\":\"<message>\",\"pod\":\"p1\"}", "\n", "\n"},
	"Elasticsearch": {
		`{"took":2,"hits":{"total":{"value":2},"hits":[`,
		`{"_index":"logs","_source":{"@timestamp":"<time>","log":{"level":"<level>"},"service":{"name":"shop"},"message":"<message>","pod":"p1"},"sort":[1]}`, ",", `]}}`},
	"Kibana": {`{"hits":{"hits":[`, `{"_index":"logs","fields":{"@timestamp":["<time>"],"log.level":["<level>"],"service.name":["shop"],"message":["<message>"],"pod":["p1"]}}`, ",", `]}}`},
	"CloudWatch": {
		`{"events":[`, `{"logStreamName":"shop/0a1b2c3d4e5f60718293a4b5c6d7e8f9","timestamp":<millis>,"message":"{\"level\":\"<level>\",\"msg\":\"<message>\",\"pod\":\"p1\"}\n","ingestionTime":1}`,
		",", `],"searchedLogStreams":[]}`},
	"CloudWatch Insights": {
		`{"results":[`, `[{"field":"@timestamp","value":"<clock>"},{"field":"@message","value":"<LEVEL> <message>"},{"field":"service","value":"shop"},{"field":"pod","value":"p1"}]`,
		",", `],"status":"Complete"}`},
	"gcloud": {
		"[", `{"insertId":"a1","jsonPayload":{"message":"<message>","pod":"p1"},"logName":"projects/p/logs/stderr","resource":{"labels":{"container_name":"shop"}},"severity":"<LEVEL>","timestamp":"<time>"}`,
		",", "]"},
	"OTLP": {
		`{"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}]},"scopeLogs":[{"scope":{},"logRecords":[`,
		`{"timeUnixNano":"0","observedTimeUnixNano":"<nanos>","severityNumber":<otel>,"body":{"stringValue":"<message>"},"attributes":[{"key":"pod","value":{"stringValue":"p1"}}]}`,
		",", `]}]}]}`},
	"Windows": {
		`<?xml version="1.0" encoding="utf-8"?>` + "\r\n<Events>",
		`<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System><Provider Name='shop'/><EventID Qualifiers='0'>7</EventID><Level><windows></Level>` +
			`<TimeCreated SystemTime='<time>'/></System><EventData><Data Name='pod'>p1</Data></EventData><RenderingInfo><Message><message></Message></RenderingInfo></Event>`,
		"", "</Events>"},
}

// records writes one a second from 10:00:05, of which every other is a warning.
func (s saving) records(n int) (all []string) {
	for i := range n {
		at, kind := time.Date(2025, 3, 1, 10, 0, 5+i, 0, time.UTC), i%2
		level := [...]string{"warn", "info"}[kind]
		all = append(all, strings.NewReplacer(
			"<time>", at.Format(time.RFC3339), "<clock>", at.Format(time.DateTime), "<nanos>", fmt.Sprint(at.UnixNano()), "<millis>", fmt.Sprint(at.UnixMilli()),
			"<level>", level, "<LEVEL>", strings.ToUpper(level), "<otel>", [...]string{"14", "9"}[kind], "<windows>", [...]string{"3", "4"}[kind],
			"<message>", [...]string{"disk low", "up"}[kind],
		).Replace(s.record))
	}
	return all
}

func (s saving) join(records []string) string {
	return s.before + strings.Join(records, s.between) + s.after
}

// layouts returns a saving as it is and, if it is JSON, with a record a line and indented.
func (s saving) layouts(t tester) map[string]saving {
	all := map[string]saving{"as saved": s}
	if s.between != "," {
		return all
	}
	all["a record a line"] = saving{s.before + "\n", s.record, ",\n", "\n" + s.after + "\n"}
	var record bytes.Buffer
	quoted := strings.NewReplacer(":<millis>", `:"#<millis>#"`, ":<otel>", `:"#<otel>#"`).Replace(s.record)
	must(t, json.Indent(&record, []byte(quoted), "  ", "  "))
	all["indented"] = saving{s.before + "\n  ", strings.NewReplacer(`"#`, "", `#"`, "").Replace(record.String()), ",\n  ", "\n" + s.after}
	return all
}

func TestWhatServicesSaveIsRead(t *testing.T) {
	for name, saved := range savings {
		for layout, s := range saved.layouts(t) {
			t.Run(name+" "+layout, func(t *testing.T) {
				log := analyze(t, s.join(s.records(2)))
				got := strings.ReplaceAll(joined(gists(t, log)...), "Event_7: ", "")
				equal(t, got, joined("2025-03-01T10:00:05 warn shop: disk low", "2025-03-01T10:00:06 info shop: up"))
				equal(t, fields(t, log, "pod"), []string{"p1", "p1"})
				equal(t, search(t, log, logs.Filter{Text: "disk low"}, query.Page{}).Total, 1)
			})
		}
	}
}

func TestRecordsAreCitedByTheLinesThatHoldThem(t *testing.T) {
	for name, saved := range savings {
		for layout, s := range saved.layouts(t) {
			n := 3 * unpack.ChunkSize / 2 / len(s.record)
			log := analyze(t, s.join(s.records(n)))
			var lines []string
			must(t, logs.Lines(t.Context(), log.Sources[0], log.Options, func(_ string, _ int, text []byte) bool {
				lines = append(lines, string(text))
				return true
			}))
			equal(t, fmt.Sprint(name, layout, log.Findings.Events, log.Findings.Lines), fmt.Sprint(name, layout, n, len(lines)))
			for _, e := range eventsOf(t, log) {
				cited := strings.Join(lines[e.Line-1:e.Span().To], "\n")
				if want := map[logs.Level]int{logs.Warn: 1}[e.Level]; strings.Count(cited, "disk low") != want {
					t.Fatalf("%s %s: %+v cites %s", name, layout, e, cited)
				}
			}
		}
	}
}

// damaged cuts a record short, or changes one of its bytes.
func damaged(t *rapid.T, record string) string {
	at := rapid.IntRange(1, len(record)-1).Draw(t, "at")
	if rapid.Bool().Draw(t, "cut") {
		return record[:at]
	}
	return record[:at] + rapid.SampledFrom([]string{"", `"`, "{", "}", "[", "]", ",", `\`, "<", "\x00"}).Draw(t, "put") + record[at+1:]
}

func TestDamageToOneRecordChangesNoOther(t *testing.T) {
	const count = 6
	for name, saved := range savings {
		layouts := saved.layouts(t)
		want := gists(t, analyze(t, saved.join(saved.records(count))))
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			s := layouts[rapid.SampledFrom(slices.Sorted(maps.Keys(layouts))).Draw(t, "layout")]
			records, hit := s.records(count), rapid.IntRange(0, count-1).Draw(t, "record")
			records[hit] = damaged(t, records[hit])
			got := gists(t, analyze(t, s.join(records)))
			before, after := want[:hit], want[hit+1:]
			if len(got) < count-1 || !slices.Equal(got[:hit], before) || !slices.Equal(got[len(got)-len(after):], after) {
				t.Fatalf("record %d, %q, gave %q", hit, records[hit], got)
			}
		}))
	}
}

func TestACutRecordIsCountedAndKeptAsText(t *testing.T) {
	for _, name := range []string{"JSON array", "JSON reply", "Loki", "OTLP", "Windows", "CSV", "tall CSV"} {
		for layout, s := range savings[name].layouts(t) {
			for hit := 0; hit < 5; hit += 2 {
				records := s.records(5)
				records[hit], _, _ = strings.Cut(strings.Replace(records[hit], "disk low", "needle|", 1), "|")
				log := analyze(t, s.join(records))
				mentions(t, name+layout+joined(notes(log.Findings.Files[0])...), "1 record cut short or malformed")
				equal(t, []int{log.Findings.Events, search(t, log, logs.Filter{Text: "needle"}, query.Page{}).Total}, []int{5, 1})
			}
		}
	}
}

func TestEachListHasTheSourceOfItsOwnEnvelope(t *testing.T) {
	otlp := savings["OTLP"]
	batch := otlp.join(otlp.records(1))
	log := analyze(t, joined(batch, `{"resourceMetrics":[]}`, "ERROR the collector stopped", strings.Replace(batch, "shop", "cart", 1)))
	equal(t, fields(t, log, "source"), []string{"shop", "app.log", "app.log", "cart"})

	log = analyze(t, `{"data":{"result":[{"stream":{"app":"a"},"values":[["1740823205000000000","up"]]},{"stream":{},"values":[]},`+
		`{"stream":{"job":"b"},"values":[["1740823205000000000","up"]]}]}}`)
	equal(t, fields(t, log, "source"), []string{"a", "b"})
}

func TestKubernetesEventsAreAboutTheirObjects(t *testing.T) {
	log := analyze(t, `{"apiVersion":"v1","items":[
		{"apiVersion":"v1","eventTime":null,"firstTimestamp":"2025-03-01T09:00:00Z","involvedObject":{"kind":"Pod","name":"web-1"},"kind":"Event",
		 "lastTimestamp":"2025-03-01T10:00:05Z","message":"restarting","reason":"BackOff","type":"Warning"},
		{"apiVersion":"events.k8s.io/v1","eventTime":"2025-03-01T10:00:06.000000Z","kind":"Event","note":"assigned","reason":"Scheduled",
		 "regarding":{"kind":"Pod","name":"web-2"},"type":"Normal"}],"kind":"List"}`)
	equal(t, gists(t, log), []string{"2025-03-01T10:00:05 warn pod/web-1: BackOff: restarting", "2025-03-01T10:00:06 info pod/web-2: Scheduled: assigned"})
}

func TestARequestFromCloudLoggingHasItsStatusAndDuration(t *testing.T) {
	log := analyze(t, `[{"httpRequest":{"latency":"0.25s","requestMethod":"GET","requestUrl":"https://shop.example/cart?a=1","status":503},`+
		`"logName":"projects/p/logs/requests","timestamp":"2025-03-01T10:00:05Z"}]`)
	equal(t, gists(t, log), []string{"2025-03-01T10:00:05 error requests: GET /cart status=503 (250 ms)"})
}

func TestAListWithinJSONLinesIsNoEnvelope(t *testing.T) {
	log := analyze(t, joined(`{"job":"a","steps":[{"time":1740823205,"msg":"one"}]}`, `{"time":1740823206,"level":"warn","msg":"disk low"}`))
	equal(t, log.Findings.Files[0].Format, "JSON Lines")
}

func BenchmarkExports(b *testing.B) {
	for _, name := range []string{"CSV", "JSON array", "Loki", "OTLP", "Elasticsearch", "Windows"} {
		b.Run(name, func(b *testing.B) {
			s := savings[name]
			s.record = strings.ReplaceAll(s.record, "<message>", "<message> on the volume data-<millis> after 3 checks, by the worker 7")
			log := s.join(s.records(20e6 / len(s.record)))
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				analyze(b, log)
			}
		})
	}
}

func FuzzExports(f *testing.F) {
	for _, saved := range savings {
		for _, s := range saved.layouts(f) {
			f.Add(s.join(s.records(2)))
		}
	}
	f.Add("sep=;\nTitle\nDate;Time (UTC);Level;cost\n01.03.2025;10:00:05;warn;1.204,5\n")
	f.Fuzz(func(t *testing.T, content string) { checkAccounts(t, content) })
}

func TestASecretAttributeIsMaskedInEveryLayout(t *testing.T) {
	for _, name := range []string{"OTLP", "Windows", "CloudWatch Insights"} {
		for layout, s := range savings[name].layouts(t) {
			content := strings.NewReplacer("pod", "password", "p1", "hunter2").Replace(s.join(s.records(2)))
			log := open(t, logs.Options{Mask: masker}, source("app.log", content))
			if shown := fmt.Sprint(everything(t, log), fields(t, log, "password")); strings.Contains(shown, "hunter2") {
				t.Errorf("%s %s: %s", name, layout, shown)
			}
		}
	}
}
