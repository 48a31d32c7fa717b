package logs_test

import (
	"strings"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/unpack"
	"nightjar/internal/report"
)

// oneLiners are logs of one line, each with the outline of its event. All are at 10:00:05 UTC.
var oneLiners = []struct{ name, line, want string }{
	{"logback", "2025-03-01 10:00:05.000 [main] WARN  c.shop.Pool - pool has 3 left", "warn pool has <*> left"},
	{"spring", "2025-03-01T10:00:05.000Z ERROR 71 --- [nio-8080-exec-1] c.shop.Web : no route", "error no route"},
	{"python", "2025-03-01 10:00:05,000 - shop.jobs - CRITICAL - out of memory", "fatal out of memory"},
	{"python's plain names", "2025-03-01 10:00:05,000 - worker - ERROR - no route", "error no route"},
	{"a request in a message", `2025-03-01 10:00:05 INFO "GET /cart HTTP/1.1" 503 -`, `info "GET <*>" 503 -`},
	{"level first", "[ERROR] 2025/03/01 10:00:05 no route", "error no route"},
	{"columns", "2025-03-01 10:00:05|WARN|billing|card declined", "warn card declined"},
	{"compact", "20250301 100005 INFO started", "info started"},
	{"laravel", "[2025-03-01 10:00:05] production.ERROR: no route", "error no route"},
	{"word in the message", "2025-03-01 10:00:05 INFO saw an ERROR and went on", "info saw an ERROR and went on"},
	{"no level", "2025-03-01 10:00:05 there was an error here", "unknown there was an error here"},
	{"syslog", "Mar  1 10:00:05 web sshd[41]: session opened", "unknown session opened"},
	{"RFC 3164", "<11>Mar  1 10:00:05 web app[41]: no route", "error no route"},
	{"RFC 5424", `<12>1 2025-03-01T10:00:05Z web app 41 ID7 [a b="c"] disk low`, "warn disk low"},
	{"klog", "E0301 10:00:05.000000       1 sync.go:12] no route", "error no route"},
	{"nginx access", `10.0.0.1 - - [01/Mar/2025:11:00:05 +0100] "GET /cart/7?a=b HTTP/1.1" 502 12 "-" "curl/8"`, "error GET /cart/<*> status=502"},
	{"apache access", `10.0.0.1 - ann [01/Mar/2025:10:00:05 +0000] "GET /cart HTTP/1.0" 404 -`, "warn GET /cart status=<*>"},
	{"nginx error", "2025/03/01 10:00:05 [error] 7#7: upstream timed out", "error <*>: upstream timed out"},
	{"apache error", "[Sat Mar 01 10:00:05.000000 2025] [core:warn] [pid 7] no such file", "warn no such file"},
	{"postgres", "2025-03-01 11:00:05.000 CET [7] ann@shop FATAL:  too many clients", "fatal too many clients"},
	{"postgres on RDS", "2025-03-01 10:00:05 UTC:10.0.0.1(5432):ann@shop:[7]:FATAL:  too many clients", "fatal too many clients"},
	{"celery", "[2025-03-01 10:00:05,000: WARNING/ForkPoolWorker-2] disk low", "warn disk low"},
	{"serilog with no level", `{"@t":"2025-03-01T10:00:05Z","@mt":"up"}`, "info up"},
	{"mongo's debug levels", `{"t":{"$date":"2025-03-01T10:00:05.000+00:00"},"s":"D2","msg":"up"}`, "debug up"},
	{"logfmt", `ts=2025-03-01T10:00:05Z level=warn msg="disk low" free=3`, "warn disk low"},
	{"zap", `{"level":"error","ts":1740823205.0,"msg":"save","error":"refused"}`, "error save: refused"},
	{"padded level", `{"time":1.740823205e9,"level":"WARN ","msg":"disk low"}`, "warn disk low"},
	{"pino", `{"level":40,"time":1740823205000,"msg":"disk low"}`, "warn disk low"},
	{"ECS", `{"@timestamp":"2025-03-01T10:00:05Z","log":{"level":"warn"},"message":"disk low"}`, "warn disk low"},
	{"serilog", `{"@t":"2025-03-01T10:00:05Z","@l":"Fatal","@mt":"disk full"}`, "fatal disk full"},
	{"mongo", `{"t":{"$date":"2025-03-01T10:00:05.000+00:00"},"s":"W","msg":"disk low"}`, "warn disk low"},
	{"journald", `{"__REALTIME_TIMESTAMP":"1740823205000000","PRIORITY":"3","MESSAGE":"no route"}`, "error no route"},
}

func TestFormatsInEveryWrapper(t *testing.T) {
	for _, c := range oneLiners {
		t.Run(c.name, func(t *testing.T) {
			equal(t, outline(t, analyze(t, c.line)), []string{"1+1 2025-03-01T10:00:05 " + c.want})
			for name, wrap := range wrappers {
				got := outline(t, analyze(t, wrap(c.line)))
				equal(t, name+" "+strings.SplitN(got[0], " ", 3)[2], name+" "+c.want)
			}
		})
	}
}

func TestRecordsOfSeveralLines(t *testing.T) {
	const at = "2025-03-01T10:00:05"
	const low, up = `{"timestamp":"` + at + `Z","severity":"WARNING","message":"disk low"}`, `{"timestamp":"` + at + `Z","severity":"INFO","message":"up"}`
	for name, c := range map[string]struct{ content, first, second string }{
		"array on a line":   {"[" + low + "," + up + "]", "1+1", "2+1"},
		"array in a reply":  {`{"events":[` + "\n" + low + ",\n" + up + "\n]}", "2+1", "3+1"},
		"indented array":    {"[\n" + strings.ReplaceAll(low, `,"`, ",\n  \"") + ",\n" + up + "\n]", "2+3", "5+1"},
		"CSV":               {joined("Time,Level,Message", at+`Z,warn,"disk low`, `on a, b"`, at+"Z,info,up"), "2+2", "4+1"},
		"CSV with CR alone": {"time,level,message\r" + at + "Z,warn,disk low\r" + at + "Z,info,up\r", "2+1", "3+1"},
		"semicolons":        {joined("date;time;severity;text", "2025-03-01;10:00:05;warn;disk low", "2025-03-01;10:00:05;info;up"), "2+1", "3+1"},
		"split by CRI":      {joined(at+"Z stdout P WARN di", at+"Z stdout F sk low", at+"Z stdout F INFO up"), "1+2", "3+1"},
		"split by Docker": {joined(`{"log":"WARN di","stream":"stdout","time":"`+at+`Z"}`, `{"log":"sk low\n","stream":"stdout","time":"`+at+`Z"}`,
			`{"log":"INFO up\n","stream":"stdout","time":"`+at+`Z"}`), "1+2", "3+1"},
		"PostgreSQL's detail": {joined(at+"Z [7] WARNING:  disk low", at+"Z [7] HINT:  add one", "\tor two", at+"Z [7] LOG:  up"), "1+3", "4+1"},
		"java.util.logging":   {joined("Mar 01, 2025 10:00:05 AM app.Disk check", "WARNING: disk low", "Mar 01, 2025 10:00:05 AM app.Main run", "INFO: up"), "1+2", "3+2"},
		"CRI's other channel": {joined(at+"Z stdout P WARN disk low", at+"Z stderr F INFO up"), "1+1", "2+1"},
		"blank lines":         {joined("", at+"Z WARN disk low", "", " ", at+"Z INFO up", ""), "2+1", "5+1"},
	} {
		t.Run(name, func(t *testing.T) {
			log := analyze(t, c.content)
			equal(t, outline(t, log), []string{c.first + " " + at + " warn disk low", c.second + " " + at + " info up"})
			equal(t, search(t, log, logs.Filter{Text: "disk low"}, query.Page{}).Total, 1)
		})
	}
}

func TestTextAroundAnArrayIsKept(t *testing.T) {
	log := analyze(t, joined("# saved from the console", "[", `{"ts":1700000000,`, `"level":"warn"}`, "]", "[ERROR] the export was cut"))
	equal(t, log.Findings.Levels, logs.Levels{Unknown: 1, Warn: 1, Error: 1})
}

func TestDurationsAreReadInMilliseconds(t *testing.T) {
	for line, want := range map[string]float64{
		"INFO done in 1m30s": 90_000, "INFO took 1,250 ms": 1250, "INFO latency=250µs": 0.25, "INFO rt=0.5": 500,
		`INFO "GET /servers HTTP/1.1" status: 200 len: 1893 time: 0.2500000`: 250,
		`{"msg":"a","duration_ms":1.25e3}`:                                   1250, `{"msg":"a","http":{"elapsed":"2s"}}`: 2000,
	} {
		equal(t, analyze(t, line).Findings.Latency.Max, want)
	}
}

func TestAnUnusualHeaderIsLearntFromTheFile(t *testing.T) {
	for line, want := range map[string]string{
		"03-01 10:00:05.000  17  23 W Wifi: link lost":                    "warn Wifi: link lost",
		"7 rack cooling change 1740823205 fan stopped":                    "unknown fan stopped",
		"2025-03-01 10:00:05 R7-N2 HW KERNEL FATAL parity lost":           "fatal parity lost",
		"2025-03-01 10:00:05 warning link lost":                           "warn link lost",
		"[01-Mar-2025 10:00:05 UTC] PHP Fatal error:  no route":           "fatal no route",
		"frontend | 2025-03-01 10:00:05 ERROR link lost":                  "error link lost",
		"Mar  1 10:00:05 web kernel: error talking to the disk, retrying": "unknown error talking to the disk, retrying",
	} {
		equal(t, outline(t, analyze(t, strings.Repeat(line+"\n", 5)))[4], "5+1 2025-03-01T10:00:05 "+want)
	}
}

func TestBulletsAreEventsOfTheirOwn(t *testing.T) {
	equal(t, analyze(t, joined(" * Serving the app", " * Debug mode: on", " * Restarting")).Findings.Events, 3)
}

func TestALaterDateSettlesTheOrderOfDayAndMonth(t *testing.T) {
	equal(t, outline(t, analyze(t, joined("01/03/2025 10:00:05 INFO a", "13/03/2025 10:00:05 INFO a")))[0], "1+1 2025-03-01T10:00:05 info a")
	mentions(t, report.Summary(analyze(t, "01/03/2025 10:00:05 INFO a").Findings).String(), "not certain: the first date was read as 3 January 2025")
}

func TestProseIsNotALog(t *testing.T) {
	prose := strings.Repeat("We met at noon.\nThe error was ours, and we said so.\n", 10)
	equal(t, analyze(t, prose+"2025-03-01 10:00:05 INFO as quoted\n").Findings.IsLog(), false)
	equal(t, analyze(t, javaTrace).Findings.IsLog(), true)
}

func TestAPasteIsReadAsALongFileIs(t *testing.T) {
	for _, paste := range []string{
		joined("03-01 10:00:05.100  812  812 I Shop    : opened", "03-01 10:00:06.100  812  812 E Shop    : queue is full"),
		joined("01-Mar-2025 10:00:05.100 general: info: opened", "01-Mar-2025 10:00:06.100 resolver: error: queue is full"),
		joined("2025-03-01 10:00:05 info opened", "2025-03-01 10:00:06 error queue is full"),
	} {
		short := analyze(t, paste)
		equal(t, outline(t, short), outline(t, analyze(t, strings.Repeat(paste, 50)))[:2])
		equal(t, short.Findings.Levels, logs.Levels{Info: 1, Error: 1})
	}
}

func TestADateThatTheFileStatesIsUsed(t *testing.T) {
	for content, want := range map[string]string{
		joined("Log file created at: 2021/03/13 10:00:00", "E0313 10:00:05.000000 1 a.go:1] no route"): "2021-03-13T10:00:05",
		joined("=== Log opened 2021-03-13 ===", "10:00:05 ERROR no route"):                             "2021-03-13T10:00:05",
		joined("2021-03-13 23:59:58 INFO started", "00:00:05 ERROR no route"):                          "2021-03-14T00:00:05",
	} {
		log := analyze(t, content)
		equal(t, outline(t, log)[1], "2+1 "+want+" error no route")
		if said := strings.Join(notes(log.Findings.Files[0]), "; "); strings.Contains(said, "assumed to start") {
			t.Errorf("the date is called a guess: %s", said)
		}
	}
	unrelated := analyze(t, joined("Built on 2021-01-13 08:00:00", "Mar  1 10:00:05 web app[1]: up"))
	mentions(t, report.Summary(unrelated.Findings).String(), "assumed to start in 2025")
}

func TestWhatCannotBeKnownIsSaid(t *testing.T) {
	mentions(t, report.Summary(analyze(t, "2025-03-01 10:00:05 CST INFO up").Findings).String(), "each of which stands for several: assumed UTC")
	mentions(t, report.Summary(analyze(t, `{"ts":1740823205,"level":1,"message":"up"}`).Findings).String(), "1 event with a level that is a number on an unknown scale")
}

func TestColumnsThatChangeHoldInLaterChunks(t *testing.T) {
	rows := 2 * unpack.ChunkSize / 30
	log := analyze(t, "#Fields: date time cs-uri-stem sc-status\n"+strings.Repeat("2025-03-01 10:00:05 /cart 200\n", rows)+
		"#Fields: date time sc-status cs-uri-stem\n"+strings.Repeat("2025-03-01 10:00:06 503 /cart\n", rows))
	equal(t, log.Findings.Statuses, map[int]int{200: rows, 503: rows})
}

func TestADamagedRequestIsCounted(t *testing.T) {
	const request = `10.0.0.1 - - [01/Mar/2025:10:00:05 +0000] "GET /cart HTTP/1.1" 502 12`
	a := analyze(t, joined(request, request[:55], request, request[:20], request)).Findings
	equal(t, a.Statuses, map[int]int{502: 3})
	mentions(t, report.Summary(a).String(), "2 events damaged or not in the file's format, the first at line 2")
}

func TestAWrappersTimeDoesNotPartAMessageOfSeveralLines(t *testing.T) {
	for _, wrap := range wrappers {
		equal(t, analyze(t, wrapped(joined("2025-03-01 10:00:05 WARN the reply was", "not JSON"), wrap)).Findings.Events, 1)
	}
}

func TestLevelsAreReadInChinese(t *testing.T) {
	log := analyze(t, `01-Mar-2025 10:00:05.123 信息 [main] Catalina.start 服务器启动
01-Mar-2025 10:00:06.123 严重 [main] Context.start 启动失败
2025-03-01 10:00:07 [错误] 连接失败
2025-03-01 10:00:08 【警告】 磁盘不足
2025-03-01 10:00:09 调试: 已连接
2025-03-01 10:00:10 信息 已保存
`)
	var levels []logs.Level
	for _, e := range eventsOf(t, log) {
		levels = append(levels, e.Level)
	}
	equal(t, levels, []logs.Level{logs.Info, logs.Error, logs.Error, logs.Warn, logs.Debug, logs.Unknown})
}

func TestAHeaderIsReadAlikeWhateverCameBefore(t *testing.T) {
	lines := []string{
		"Mar  1 10:00:05 web-1 sshd[411]: Accepted key for ann",
		"Mar  1 10:00:06 web-2 sshd[977]: ERROR: no such user",
		"Mar  1 10:00:07 gate 123: plain words",
		"Mar  1 10:00:08 gate 124: %LINK-3-UPDOWN: Gi0/1 is down",
		"Mar  1 10:00:09 web-1 148 INFO dfs.Node: - block kept",
		"Mar  1 10:00:10 web-1 222 INFO dfs.Node: [x] block lost",
	}
	read := outline(t, analyze(t, strings.Repeat(strings.Join(lines, "\n")+"\n", 2)))
	for i := range lines {
		_, first, _ := strings.Cut(read[i], " ")
		_, again, _ := strings.Cut(read[i+len(lines)], " ")
		equal(t, again, first)
	}
	equal(t, strings.Fields(read[3])[2], "error")
}

func TestAMailsQueueIDIsNoTimeAndItsRelayIsWhole(t *testing.T) {
	log := analyze(t, "Mar  1 10:00:05 mx postfix/smtp[7]: 2193629088: to=<a@example.com>, relay=mx.example.com[192.0.2.1]:25, (status=sent)\n")
	equal(t, log.Findings.First.Format(time.Stamp), "Mar  1 10:00:05")
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		equal(t, []string{e.Field("relay").Value(), e.Field("status").Value()}, []string{"mx.example.com[192.0.2.1]:25", "sent"})
	}
}
