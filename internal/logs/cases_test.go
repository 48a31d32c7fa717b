package logs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/unpack"
	"nightjar/internal/report"

	"golang.org/x/text/encoding/unicode"
)

// hundred has 100 lines, of which 7 are errors.
func hundred() string {
	var log strings.Builder
	for i := range 100 {
		level, message := "INFO", "платёж принят"
		if i%15 == 3 {
			level, message = "ERROR", "платёж отклонён"
		}
		fmt.Fprintf(&log, "2025-03-01 10:%02d:%02d %s %s id=%d region=north\n", i/60, i%60, level, message, i)
	}
	return log.String()
}

func everything(t tester, log examined) query.Found {
	t.Helper()
	return search(t, log, logs.Filter{}, query.Page{Limit: 1000})
}

func TestEncodingsGiveTheSameEvents(t *testing.T) {
	want := analyze(t, hundred())
	equal(t, want.Findings.Levels, logs.Levels{Info: 93, Error: 7})
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(hundred())
		equal(t, err, nil)
		equal(t, everything(t, analyze(t, encoded)), everything(t, want))
	}
	equal(t, everything(t, analyze(t, "\ufeff"+hundred())), everything(t, want))
}

func TestASplitLetterOrABadByteIsStillText(t *testing.T) {
	for pad := range 2 { // One of the two puts a letter across the end of what is sniffed.
		banner := strings.Repeat("#", pad) + strings.Repeat("ж", unpack.SniffSize) + "\n"
		equal(t, analyze(t, banner+hundred()).Findings.Levels.Error, 7)
	}
	for _, bad := range []string{"\xff", "\x00"} {
		log := analyze(t, strings.Replace(hundred(), "north", "no"+bad+"rth", 1))
		equal(t, log.Findings.Levels.Error, 7)
		mentions(t, everything(t, log).Matches[0].Text[0].Text, "no\ufffdrth")
	}
}

func TestEscapeSequencesAreRemoved(t *testing.T) {
	coloured := strings.NewReplacer(
		"ERROR", "\x1b[1;31mERROR\x1b[0m", "INFO", "\x1b[38;5;82mINFO\x1b[m", "2025", "\x1b[2K\x1b[1A2025",
		"id=", "\x1b]8;;http://example.com\aid=", "\n", "\x1b[3\n",
	).Replace(hundred())
	equal(t, everything(t, analyze(t, coloured)), everything(t, analyze(t, hundred())))
}

func TestLineEndingsGiveTheSameRecords(t *testing.T) {
	want := everything(t, analyze(t, hundred()))
	for name, content := range map[string]string{
		"CRLF":             strings.ReplaceAll(hundred(), "\n", "\r\n"),
		"CR":               strings.ReplaceAll(hundred(), "\n", "\r"),
		"mixed":            strings.Replace(hundred(), "\n", "\r\n", 50),
		"no final newline": strings.TrimSuffix(hundred(), "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			log := analyze(t, content)
			equal(t, everything(t, log), want)
			equal(t, rows(t, log, logs.Filter{}, query.Breakdown{By: "region"}), []string{"north 100"})
		})
	}
}

func TestATraceIsOneFailure(t *testing.T) {
	log := analyze(t, "2025-03-01 10:00:00 ERROR order failed\n"+javaTrace+
		"2025-03-01 10:00:01 INFO no exception was thrown, no error either\n"+
		"2025-03-01 10:00:02 ERROR job failed\n"+pythonTrace+goTrace)
	equal(t, log.Findings.Levels, logs.Levels{Info: 1, Error: 2, Fatal: 1})
	found := search(t, log, logs.Filter{Text: "Orders.java:41"}, query.Page{Limit: 5})
	equal(t, []int{found.Total, found.Matches[0].Line, len(found.Matches[0].Text)}, []int{1, 1, 8})
	mentions(t, found.Matches[0].Text[5].Text, "Caused by: java.net.ConnectException")
}

func TestASyslogCrossesTheNewYearOnce(t *testing.T) {
	log := analyze(t, joined(
		"Dec 31 23:59:50 web cron[1]: tick", "Jan  1 00:00:01 web cron[1]: tick",
		"Dec 31 23:59:58 web cron[1]: tick", "Jan  1 00:00:05 web cron[1]: tick"))
	equal(t, outline(t, log), []string{
		"1+1 2025-12-31T23:59:50 unknown tick", "2+1 2026-01-01T00:00:01 unknown tick",
		"3+1 2025-12-31T23:59:58 unknown tick", "4+1 2026-01-01T00:00:05 unknown tick"})
	mentions(t, report.Summary(log.Findings).String(), "no year: assumed to start in 2025")
}

func TestEpochsOfAnyUnit(t *testing.T) {
	var content string
	for _, epoch := range []string{"1700000000", "1700000000.0", "1700000000000", "1700000000000000", "1700000000000000000"} {
		content += fmt.Sprintf(`{"ts":%s,"msg":"a"}`+"\n"+`{"ts":"%[1]s","msg":"a"}`+"\n", epoch)
	}
	a := analyze(t, content+`{"ts":"teatime","msg":"a"}`).Findings
	want := time.Date(2023, 11, 14, 22, 13, 20, 0, time.UTC)
	equal(t, []time.Time{a.First, a.Last}, []time.Time{want, want})
	equal(t, a.Events, 11)
	equal(t, notes(a.Files[0]), []string{"1 event with no readable time: counted, but not on the timeline"})
}

func TestZonesMergeIntoOne(t *testing.T) {
	log := analyze(t, joined("2025-03-02T03:00:01Z INFO a", "2025-03-02T05:00:02+02:00 INFO a", "2025-03-01T21:00:03-06:00 INFO a"))
	equal(t, outline(t, log), []string{"1+1 2025-03-02T03:00:01 info a", "2+1 2025-03-02T03:00:02 info a", "3+1 2025-03-02T03:00:03 info a"})
	equal(t, log.Findings.Zone, "UTC")
	equal(t, notes(log.Findings.Files[0]), nil)

	a := open(t, logs.Options{Zone: time.FixedZone("Asia/Tokyo", 9*3600)}, source("app.log", "2025-03-02 09:00:00 INFO a")).Findings
	equal(t, a.First, time.Date(2025, 3, 2, 0, 0, 0, 0, time.UTC))
	mentions(t, report.Summary(a).String(), "no zone: assumed Asia/Tokyo")
}

func TestAHugeLineIsCountedAndCut(t *testing.T) {
	log := analyze(t, joined("INFO start", "ERROR "+strings.Repeat("payload ", 1<<17)+"needle"+strings.Repeat(" payload", 1<<17), "INFO more")+"FATAL end")
	equal(t, log.Findings.Levels, logs.Levels{Info: 2, Error: 1, Fatal: 1})
	equal(t, i18n.Coverage(log.Log.Analysis).String(), "Read all 4 lines of app.log")
	quoted := search(t, log, logs.Filter{Text: "needle"}, query.Page{Limit: 1}).Matches[0].Text[0].Text
	mentions(t, quoted, "ERROR payload", "needle", "bytes cut]")
	equal(t, len(quoted) < 2*query.MaxMatchWidth, true)
}

func TestDamagedAndEmptyMembersAreNamed(t *testing.T) {
	log := open(t, logs.Options{}, source("logs.zip", zipped(t,
		member{"plain.log", hundred()}, member{"empty.gz", gzipped(t, "")},
		member{"two.gz", gzipped(t, hundred()) + gzipped(t, hundred())},
		member{"cut.gz", cutShort(gzipped(t, hundred()))})))
	equal(t, coverage(log), []string{"logs.zip/plain.log read 100", "logs.zip/empty.gz empty 0", "logs.zip/two.gz read 200", "logs.zip/cut.gz damaged 100"})
	mentions(t, report.Summary(log.Findings).String(), "PARTLY READ", "empty.gz: empty", "cut.gz: damaged, read only to line 100")
}

func TestInvalidJSONIsKeptAsText(t *testing.T) {
	content := "=== payments 2.1 starting ===\n"
	for i := range 1050 {
		end := "}"
		if i%21 == 20 {
			end = ",,}"
		}
		content += fmt.Sprintf(`{"time":"2025-03-01T10:00:00Z","level":"info","msg":"paid %d"%s`+"\n", i, end)
	}
	log := analyze(t, content)
	equal(t, log.Findings.Levels, logs.Levels{Info: 1000, Unknown: 51})
	equal(t, notes(log.Findings.Files[0]), []string{"50 lines of invalid JSON kept as text, the first at line 22"})
	equal(t, search(t, log, logs.Filter{Text: ",}"}, query.Page{}).Total, 50)
}

func TestAFileOfOnlyInvalidJSONSaysSo(t *testing.T) {
	log := analyze(t, strings.Repeat(`{"level":"error","msg":"unpaid"`+"\n", 3))
	equal(t, notes(log.Findings.Files[0]), []string{"3 lines of invalid JSON kept as text, the first at line 1"})
}

func TestPastedJSONLinesReadAsTheirFileDoes(t *testing.T) {
	clean := joined(`{"time":1740823205,"level":"error","msg":"unpaid"}`, `{"time":1740823206,"level":"info","msg":"paid"}`)
	for _, pasted := range []string{
		strings.ReplaceAll(clean, "}", "},"), strings.Replace(clean, "}", ",}", 1), "```json\n" + clean + "```\n", "\n```\r\n" + clean + "```",
	} {
		log := analyze(t, pasted)
		equal(t, gists(t, log), gists(t, analyze(t, clean)))
		equal(t, notes(log.Findings.Files[0]), nil)
	}
}

func TestAnEarlyCauseIsNotDrowned(t *testing.T) {
	var content strings.Builder
	for i := 1; i <= 200_000; i++ {
		text := fmt.Sprintf("ERROR %s down", [...]string{"cart is", "cannot bill:", "search went"}[i%3])
		if i < 40 {
			text = "INFO served"
		} else if i == 40 {
			text = "WARN certificate expired"
		}
		fmt.Fprintln(&content, 1700000000+i/50, text)
	}
	a := analyze(t, content.String()).Findings
	equal(t, a.Levels, logs.Levels{Info: 39, Warn: 1, Error: 199_960})
	mentions(t, report.Summary(a).String(), "Read all 200,000 lines", "[app.log:40] certificate expired")
	mentions(t, digest(a, 2000), "[app.log:40] certificate expired")
}
