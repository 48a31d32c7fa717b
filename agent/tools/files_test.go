package tools_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"nightjar/agent"
	"nightjar/agent/tools"
	"nightjar/internal/analysis"
	"nightjar/internal/files"
	"nightjar/internal/mask"
	"nightjar/storage/diskstore"
)

// desk is a session whose files are on a real disk.
type desk struct {
	*testing.T
	reader  *analysis.Reader
	session agent.Session
}

func newDesk(t *testing.T) *desk {
	bucket := func() files.Bucket {
		blobs, err := diskstore.Open(t.TempDir(), time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = blobs.Close() })
		return files.Bucket{Blobs: blobs, Retention: time.Hour}
	}
	return &desk{t, &analysis.Reader{Files: &files.Store{Attachments: bucket(), Artifacts: bucket()}}, agent.Session{ID: "session"}}
}

func (d *desk) attach(name, content string) agent.Attachment {
	attachment, err := d.reader.Files.Attach(d.Context(), d.session, name, strings.NewReader(content))
	if err != nil {
		d.Fatal(err)
	}
	d.session.Attachments = append(d.session.Attachments, attachment)
	return attachment
}

// expect calls a tool as the loop does, checks that the model is shown each part, and returns all that it is shown.
func (d *desk) expect(name, arguments string, parts ...string) string {
	d.Helper()
	loop := agent.Loop{Limits: agent.Limits{Tool: time.Minute}}
	for _, tool := range tools.All(d.reader) {
		if tool.Name != name {
			continue
		}
		step := loop.Use(d.Context(), tool, d.session, agent.Run{}, agent.ToolCall{Name: name, Arguments: arguments})
		result := step.Result
		d.session = d.session.With(step).With(agent.Step{Shown: &agent.Seen{Lines: result.Seen.Lines}})
		for _, part := range parts {
			if !strings.Contains(result.Model, part) {
				d.Errorf("%s %s: want %q in:\n%.500s", name, arguments, part, result.Model)
			}
		}
		return result.Model
	}
	d.Fatalf("no tool %s", name)
	return ""
}

func (d *desk) lastArtifact() string {
	blob, err := d.reader.Files.OpenArtifact(d.Context(), d.session.Artifacts[len(d.session.Artifacts)-1])
	if err != nil {
		d.Fatal(err)
	}
	defer blob.Close()
	data, _ := io.ReadAll(blob)
	return string(data)
}

func TestEveryUploadHasItsOwnReadableName(t *testing.T) {
	d := newDesk(t)
	for i, c := range [][2]string{
		{"журнал оплаты (2).log", "журнал оплаты (2).log"}, {"错误 日志.txt", "错误 日志.txt"}, {"app.log", "app.log"}, {"app.log", "app (2).log"},
		{"../x.log", "x.log"}, {`C:\logs\y.log`, "y.log"}, {"..", "file"}, {"a\n[b]\u202e.log", "a b .log"}, {"cafe\u0301.log", "café.log"},
	} {
		attachment := d.attach(c[0], fmt.Sprint("content ", i))
		if attachment.Name != c[1] || attachment.Ref != "session/"+attachment.ID {
			t.Errorf("%q became %q at %q, want %q", c[0], attachment.Name, attachment.Ref, c[1])
		}
		d.expect("read_file", fmt.Sprintf(`{"path":%q}`, c[1]), fmt.Sprint("1: content ", i))
		d.expect("list_files", `{}`, c[1])
	}
}

func TestOnlyTheSessionsOwnLiveFilesCanBeRead(t *testing.T) {
	d := newDesk(t)
	mine := d.attach("app.log", "x")
	for _, path := range []string{"files_test.go", "../session/" + mine.ID, mine.Ref, ""} {
		d.expect("read_file", fmt.Sprintf(`{"path":%q}`, path), "no file named", "list_files")
	}
	d.session.Attachments[0].Expires = time.Now()
	d.expect("read_file", `{"path":"app.log"}`, "app.log expired")
	d.expect("list_files", `{}`, "expired on")
}

func TestFollowingThePagesReadsEveryLineOnce(t *testing.T) {
	d := newDesk(t)
	var content, want, got strings.Builder
	for line := 1; line <= 3000; line++ {
		text := strings.Repeat("é", line%90)
		fmt.Fprintf(&content, "%s\r\n", text)
		fmt.Fprintf(&want, "%d: %s\n", line, text)
	}
	d.attach("long.txt", content.String())
	next := regexp.MustCompile(`start_line=(\d+)`)
	for start := []string{"", "1"}; start != nil; {
		page := d.expect("read_file", `{"path":"long.txt","start_line":`+start[1]+`}`)
		got.WriteString(page[strings.Index(page, "\n")+1 : strings.LastIndex(page, "\n")+1])
		start = next.FindStringSubmatch(page)
	}
	if got.String() != want.String() {
		t.Errorf("the pages hold %d bytes, want %d", got.Len(), want.Len())
	}
}

func TestReadFileExplainsItsEdges(t *testing.T) {
	d := newDesk(t)
	d.attach("wide.txt", "a"+strings.Repeat("é", 2000)+"END\nsecond")
	d.attach("empty.txt", "")
	d.expect("read_file", `{"path":"wide.txt"}`, "start_line=1, skip_bytes=2999]", "2: second", "[End of file.]")
	d.expect("read_file", `{"path":"wide.txt","skip_bytes":2999,"end_line":1}`, "1: éé", "END\n", "start_line=2")
	d.expect("read_file", `{"path":"wide.txt","start_line":9}`, "ends at line 2")
	d.expect("read_file", `{"path":"wide.txt","start_line":2,"end_line":1}`, "before start_line")
	d.expect("read_file", `{"path":"empty.txt"}`, "is empty")

	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	for _, name := range []string{"a.log", "old/b.log"} {
		member, _ := packer.Create(name)
		_, _ = io.WriteString(member, "in "+name)
	}
	_ = packer.Close()
	d.attach("logs.zip", archive.String())
	d.expect("read_file", `{"path":"logs.zip"}`, "1: in a.log", `"logs.zip/old/b.log"`)
	d.expect("read_file", `{"path":"logs.zip/old/b.log"}`, "1: in old/b.log")
	d.expect("read_file", `{"path":"logs.zip/c.log"}`, "no text under the name")
}

func TestALongListOfFilesIsPaged(t *testing.T) {
	d := newDesk(t)
	for i := range 300 {
		d.attach(fmt.Sprintf("file-%d.log", i), "x")
	}
	seen, next := 0, regexp.MustCompile(`skip=(\d+)`)
	for skip := []string{"", "0"}; skip != nil; {
		page := d.expect("list_files", `{"skip":`+skip[1]+`}`, "Files: 300")
		seen, skip = seen+strings.Count(page, "attachment: "), next.FindStringSubmatch(page)
	}
	if seen != 300 {
		t.Errorf("the pages list %d files", seen)
	}
}

func TestEditsOfAnAttachmentAddUpInACopy(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a=1\r\nb=1\r\n")
	for content, want := range map[string]string{
		"a=1\nb=1\n": "a=2\nc=2\n", "\ufeffa=1\r\nb=1\r\n": "a=2\r\nc=2\r\n", utf16: "a=2\r\nc=2\r\n",
	} {
		d := newDesk(t)
		d.attach("app.conf", content)
		d.expect("edit_file", `{"path":"app.conf","old_string":"=1","new_string":"=2"}`, "occurs 2 times", "replace_all")
		d.expect("edit_file", `{"path":"app.conf","old_string":"z","new_string":""}`, "does not occur")
		d.expect("edit_file", `{"path":"app.conf","old_string":"1\nb","new_string":"1\nc"}`, `"app.edited.conf"`)
		d.expect("edit_file", `{"path":"app.conf","old_string":"=1","new_string":"=2","replace_all":true}`, `"app.edited.conf"`)
		if got := d.lastArtifact(); got != want || len(d.session.Artifacts) != 2 {
			t.Errorf("%q became %q in %d versions, want %q in 2", content, got, len(d.session.Artifacts), want)
		}
		d.expect("read_file", `{"path":"app.conf"}`, "1: a=1\n2: b=1\n")
		d.expect("write_file", `{"path":"app.conf","content":"new"}`, `"app.edited.conf"`)
	}
}

func TestWhatCannotBeMadeIsRefusedWithAWayForward(t *testing.T) {
	d := newDesk(t)
	d.attach("blob.bin", "a\x00b")
	d.attach("many.txt", strings.Repeat("a", 100_000))
	d.expect("edit_file", `{"path":"blob.bin","old_string":"a","new_string":"b"}`, "not plain text")
	d.expect("edit_file", `{"path":"many.txt","old_string":"a","replace_all":true,"new_string":"`+strings.Repeat("b", 1000)+`"}`, "over the limit of 20 MB")
	d.expect("write_file", `{"path":"x","content":""}`, "empty")
	d.expect("create_report", `{"title":"T","markdown":"x","paths":["absent.log"]}`, "no file named")
	d.expect("create_report", `{"title":"<Why?>","markdown":"x"}`, `"why.html"`)
	d.expect("edit_file", `{"path":"why.html","old_string":"x","new_string":"<script>"}`, "create_report")
	if len(d.session.Artifacts) != 1 {
		t.Errorf("%d artifacts were made, want the report alone", len(d.session.Artifacts))
	}
}

func TestReadFileMasksBeforeItCuts(t *testing.T) {
	d := newDesk(t)
	d.reader.Mask = mask.New().Masker([]byte("made-up key"))
	d.attach("wide.txt", strings.Repeat("x", 2985)+" password=made-up-and-long-enough-to-be-cut end")
	pages := d.expect("read_file", `{"path":"wide.txt"}`, "skip_bytes=3000") + d.expect("read_file", `{"path":"wide.txt","skip_bytes":3000}`, "] end")
	if strings.Contains(pages, "made") || strings.Contains(pages, "enough") {
		t.Errorf("a part of the secret shows: %s", pages[2980:])
	}
}

func TestEditsKeepTheValuesBehindPlaceholders(t *testing.T) {
	const content = "url=db://app:made@up@db/shop?token=madeup-1\r\npassword=\"secret 1\"\r\nsize=1\r\n"
	masker := mask.New().Masker([]byte("made-up key"))
	names := mask.Placeholder.FindAllString(masker.Text(content), -1)
	fill := strings.NewReplacer("URL", names[0], "TOKEN", names[1], "PASS", names[2])
	for _, c := range []struct{ old, new, want, refusal string }{
		{old: "1", new: "2", want: strings.Replace(content, "size=1", "size=2", 1)},
		{old: "app:URL@db/shop?token=TOKEN", new: "web:URL@db2/shop?token=TOKEN", want: strings.NewReplacer("app:", "web:", "@db/", "@db2/").Replace(content)},
		{old: "PASS\"\nsize", new: "new one\"\nsize", want: strings.Replace(content, "secret 1", "new one", 1)},
		{old: "size=1", new: "old_password=\"PASS\"", want: strings.Replace(content, "size=1", `old_password="secret 1"`, 1)},
		{old: "secret", new: "x", refusal: "does not occur"},
		{old: "size=1", new: "size=PASS", refusal: "would uncover"},
		{old: "password", new: "word", refusal: "would uncover"},
		{old: "size=1", new: "token=[secret:00000000]", refusal: "no value in this file"},
	} {
		d := newDesk(t)
		d.reader.Mask = masker
		d.attach("app.conf", content)
		d.expect("edit_file", fmt.Sprintf(`{"path":"app.conf","old_string":%q,"new_string":%q}`, fill.Replace(c.old), fill.Replace(c.new)), cmp.Or(c.refusal, "Saved"))
		if c.refusal == "" && d.lastArtifact() != c.want {
			t.Errorf("%q to %q gave %q, want %q", c.old, c.new, d.lastArtifact(), c.want)
		}
	}
}

func TestACachedAnalysisIsOfOneZoneAndOneMasker(t *testing.T) {
	d := newDesk(t)
	d.attach("app.log", "2026-03-03T02:00:00Z ERROR refused 192.0.2.9\n")
	masker := mask.New().Masker([]byte("made-up key"))
	d.reader.Mask = masker
	d.expect("analyze_log", `{"path":"app.log"}`, "refused 192.0.2.9")
	d.reader.Mask = masker.WithAddresses()
	d.expect("analyze_log", `{"path":"app.log"}`, "refused [ip:")
	for hours := 1; hours <= 2; hours++ {
		d.reader.Zone = time.FixedZone("yours", hours*3600)
		d.expect("analyze_log", `{"path":"app.log"}`, fmt.Sprintf("Time: 2026-03-03 0%d:00:00", 2+hours))
	}
}
