package tools_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nightjar/agent"
	"nightjar/agent/tools"
	"nightjar/internal/mask"
)

// outage has a line a second from 10:00:01, each starting with its own mark, such as "L40.".
// The cause is on line 40, and every second line after 300 fails.
func outage() string {
	var log strings.Builder
	for line := 1; line <= 600; line++ {
		text := fmt.Sprintf("INFO served duration=%dms region=r%d", line%10+1, line%50)
		if line == 40 {
			text = "WARN certificate expired for postgres://app:hunter2pass@db/shop"
		} else if line > 300 && line%2 == 0 {
			text = "ERROR handshake refused"
		}
		fmt.Fprintf(&log, "2025-03-01T10:%02d:%02dZ [L%d.] %s\n", line/60, line%60, line, text)
	}
	return log.String() + "java.io.IOException: closed L601.\n\tat a.B.c(B.java:1) L602.\n\tat a.B.d(B.java:2) L603.\n"
}

func (d *desk) useLogTool(name, arguments string) *agent.ToolResult {
	all, loop := tools.All(d.reader), agent.Loop{Limits: agent.Limits{Tool: time.Minute}}
	tool := all[slices.IndexFunc(all, func(t agent.Tool) bool { return t.Name == name })]
	return loop.Use(d.Context(), tool, d.session, agent.Run{}, agent.ToolCall{Name: name, Arguments: arguments}).Result
}

func TestLogToolsAnswer(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", outage())
	calm, _, _ := strings.Cut(outage(), "2025-03-01T10:05:00Z")
	d.attach("calm.log", calm)
	d.expect("analyze_log", `{"path":"app.log"}`, "Read all 603 lines", "150 error", "[app.log:40]", "java.io.IOException: closed")
	d.expect("search_log", `{"path":"app.log","query":"REFUSED","limit":2,"offset":1,"context":1}`, "150 events match", "303- ", "304: ", "offset=3")
	d.expect("search_log", `{"path":"app.log","level":"warn","from":"10:00","to":"10:01"}`, "1 events match", "40: ")
	d.expect("search_log", `{"path":"app.log","query":"expired|closed"}`, "0 events match", "Set regex")
	d.expect("search_log", `{"path":"app.log","query":"expired|closed","regex":true}`, "2 events match", "[app.log:600-603]")
	d.expect("count_log", `{"path":"app.log"}`, "info: 449; p50", "error: 150")
	d.expect("count_log", `{"path":"app.log","bucket":"5m"}`, "10:00:00: 299;", "10:05:00: 300 (149 error or fatal)")
	d.expect("count_log", `{"path":"app.log","by":"region"}`, "50 values", "151 of them have no usable region", "offset=40")
	d.expect("count_log", `{"path":"app.log","with":["calm.log"],"by":"file"}`, "app.log: 600", "calm.log: 299")
	d.expect("compare_logs", `{"path":"app.log","split_at":"10:05"}`, "New: 1\n- #2 error handshake refused\n  count 0 → 150", "Gone: 1")
	d.expect("compare_logs", `{"path":"calm.log","other_path":"app.log"}`, "New: 1", "Gone: 0")
	d.attach("db.log", "2025-03-01 19:05:00 INFO up version=1.0.0\n")
	d.attach("later.log", "2025-03-01 20:05:00 INFO up version=1.1.0\n")
	d.expect("compare_logs", `{"path":"db.log","other_path":"later.log"}`, "[db.log:1] up version=1.0.0\n  became [later.log:1] up version=1.1.0")
	d.expect("search_log", `{"path":"db.log"}`, "at 2025-03-01 19:05:00")
	d.expect("search_log", `{"path":"db.log","zones":["db.log=Asia/Tokyo"]}`, "at 2025-03-01 10:05:00")
	d.expect("search_log", `{"path":"db.log","zones":["Asia/Tokyo"]}`, "write each as FILE=NAME")
	d.expect("compare_logs", `{"path":"app.log"}`, "both sides are the same")
	d.expect("search_log", `{"path":"app.log","from":"noon"}`, `"noon" is not a time`)
	d.expect("count_log", `{"path":"app.log","bucket":"1s"}`, "more than 120 rows")
}

func TestLogToolsRecordExactlyTheLinesThatTheyShow(t *testing.T) {
	d := newDesk(t)
	d.reader.Mask = mask.New().Masker([]byte("key"))
	// Each line has its mark in its message too, since a digest leaves out headers.
	d.attach("app.log", regexp.MustCompile(`\[(L\d+\.)\].*`).ReplaceAllString(outage(), "$0 $1"))
	for _, call := range [][2]string{
		{"analyze_log", ``}, {"count_log", `,"by":"pattern"`}, {"compare_logs", `,"split_at":"10:05"`},
		{"search_log", `,"query":"B.java:2"`}, {"search_log", `,"level":"warn","limit":50,"context":10`},
	} {
		result := d.useLogTool(call[0], `{"path":"app.log"`+call[1]+"}")
		shown, seen := map[int]bool{}, map[int]bool{}
		for _, mark := range regexp.MustCompile(`L(\d+)\.`).FindAllStringSubmatch(result.Model, -1) {
			line, _ := strconv.Atoi(mark[1])
			shown[line] = true
		}
		for _, span := range result.Seen.Lines {
			for line := span.From; line <= span.To; line++ {
				seen[line] = span.File == "app.log"
			}
		}
		if !maps.Equal(shown, seen) || !slices.Equal(result.Seen.Files, []agent.Reading{{File: "app.log", Lines: 603}}) {
			t.Errorf("%s recorded %+v for:\n%s", call, result.Seen, result.Model)
		}
		if len(result.Model) > 10_000 || strings.Contains(result.Model+result.User, "hunter2") {
			t.Errorf("%s is too long, or shows the password:\n%s", call, result.Model)
		}
	}
}

func TestLogToolsNameWhatTheyCouldNotRead(t *testing.T) {
	d := newDesk(t)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, "INFO one\nINFO two\n")
	w.Close()
	d.reader.MaxUnpacked = 1000
	d.attach("fine.log", "INFO one\n")
	d.attach("cut.gz", packed.String()[:packed.Len()-4])
	d.attach("big.log", outage())
	d.attach("blob", strings.Repeat("\x01a\x02b", 100))
	d.attach("lost.log", "INFO one\n")
	d.session.Attachments[4].Ref += "-gone"
	d.attach("old.log", "INFO one\n")
	d.session.Attachments[5].Expires = time.Now().Add(-time.Hour)
	for _, tool := range []string{"analyze_log", "search_log", "count_log", "compare_logs"} {
		for file, gap := range map[string]string{"big.log": "past a limit", "blob": "binary", "lost.log": "", "old.log": "expired"} {
			result := d.useLogTool(tool, fmt.Sprintf(`{"path":%q}`, file))
			if files := result.Seen.Files; result.Status != agent.ToolFailed || len(files) != 1 || files[0].File != file || files[0].Gap == "" || !strings.Contains(files[0].Gap, gap) {
				t.Errorf("%s of %s: %+v", tool, file, result)
			}
		}
	}
	want := []agent.Reading{{File: "fine.log", Lines: 1}, {
		File: "cut.gz", Lines: 2, Gap: "damaged, read only to line 2: unexpected EOF",
		Obstacle: agent.Obstacle{Code: "damaged", Count: 2, Detail: "unexpected EOF"},
	}}
	if diff := cmp.Diff(want, d.useLogTool("count_log", `{"path":"fine.log","with":["cut.gz"]}`).Seen.Files); diff != "" {
		t.Error(diff)
	}
	for _, arguments := range []string{`{"path":"typo.log"}`, `{"path":"cut.gz","level":"loud"}`} {
		if result := d.useLogTool("search_log", arguments); result.Status != agent.ToolFailed || !result.Seen.Empty() {
			t.Errorf("%s: %+v", arguments, result)
		}
	}
}

func TestASearchShowsALongRecordsMessage(t *testing.T) {
	d := newDesk(t)
	d.attach("app.jsonl", fmt.Sprintf(`{"labels":%q,"level":"error","msg":"ledger refused the write"}`, strings.Repeat("zone-a ", 200)))
	d.expect("search_log", `{"path":"app.jsonl","level":"error"}`, "1: … ledger refused the write")
	d.expect("search_log", `{"path":"app.jsonl","query":"labels"}`, `1: {"labels":"zone-a`)
}
