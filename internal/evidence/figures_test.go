package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"nightjar/agent"
	"nightjar/internal/evidence"
)

// breakIn has shown a count of 2,885 events, and lines 1 to 3 of them.
func breakIn(t *testing.T) *bench {
	b := newBench(t)
	b.upload("ssh.log", "2026-03-03T09:32:20Z INFO Accepted password for ann from 192.0.2.14 port 49116 took=2150ms id=4f9c2b7e01\n"+
		"2026-03-03T10:54:29Z ERROR Failed password for root from 198.51.100.253 port 34263 sent=5242880\n"+
		strings.Repeat("2026-03-03T11:04:45Z INFO Connection closed\n", 2883))
	b.use("read_file", `{"path":"ssh.log","end_line":3}`)
	b.use("count_log", `{"path":"ssh.log","from":"09:10"}`)
	return b
}

// expectMarks checks that each answer is marked as unverified where it has a ^, and nowhere else.
func (b *bench) expectMarks(answers ...string) {
	b.Helper()
	for _, answer := range answers {
		outcome, objection := b.answer(strings.ReplaceAll(answer, "^", ""))
		if want := strings.ReplaceAll(answer, "^", evidence.Unverified); outcome.Answer != want {
			b.Errorf("got %q, want %q. %s", outcome.Answer, want, objection)
		}
	}
}

func TestAFigureThatNobodyGaveIsSentBackAndThenMarked(t *testing.T) {
	b := breakIn(t)
	for _, want := range []string{
		"There were 5,200^ failed logins from 230^ hosts.", "9,999^ checkouts failed between 03:15^ and 04:00^.", "共有9999^次失败，始于 3 点 15 分^。",
		"It was **198.51.100.25^**, or `192.0.2.140`^.", "The request is 4f9c2b7e02^, by eve@example.com^.", "It took 4.5 s^.",
		"| errors | 77^ |", "Block 203.0.113.9^.", "Raise the limit, because it reached 777^.", "```\n2026-03-03 12:00:00 ERROR disk full\n```\n^\n",
	} {
		marked := strings.ReplaceAll(want, "^", evidence.Unverified)
		if outcome, objection := b.answer(strings.ReplaceAll(strings.Replace(want, "\n^", "", 1), "^", "")); outcome.Answer != marked || !strings.Contains(objection, "with query") {
			t.Errorf("got %q, want %q. %s", outcome.Answer, marked, objection)
		}
	}
	const once = "There were 5,200" + evidence.Unverified + " failed logins."
	b.session.Messages = []agent.Message{{Role: agent.RoleAssistant, Content: once}}
	if outcome, objection := b.answer(once); outcome.Answer != once || objection == "" {
		t.Errorf("a repeat became %q", outcome.Answer)
	}
}

func TestRoundingUnitsZonesAndAdviceAreNoAlarm(t *testing.T) {
	b := breakIn(t)
	b.run.Input.Text = "support counted 640"
	for _, text := range []string{
		"2,885 events, or 2.9k, about 2,900, over 2,800, 近 2900 条", "It took 2.15 s, about 2 seconds, and sent 5 MiB or 5.2 MB.", "Fewer than your 640.",
		"At 9:32 AM, or 17:32 北京时间, 18:32:20 Tokyo time and 15:02 (UTC+5:30).", "From 09:32 to 11:04, so 1 h 32 min, of the window since 09:10.",
		"Set a 30 s timeout, and alert above 250 errors.", "建议把超时设为 45 秒。", "**Next steps**\n- A pool of 80\n- Backups at 02:30",
		"On 3 March 2026 (2026-03-03) p99 and the 5xx of HTTP/2 over TLS1.3 with sha256 were fine.", "```sh\ntail -n 500 ssh.log\n```", "Request 4f9c2b7 it is.",
		"每分钟大约 31 条。", "事件数在 2800 出头。", "From 09:10 to 11:04:45, so 114 minutes.", "It took 92 and a half minutes, from 09:32:20 to 11:04:45.",
	} {
		if outcome, objection := b.answer(text); outcome.Answer != text || objection != "" {
			t.Errorf("%s\n%s", text, objection)
		}
	}
}

func TestAFigureThatIsGivenAsALinesMustBeOnIt(t *testing.T) {
	b := breakIn(t)
	for text, absent := range map[string]string{
		"The attacker 198.51.100.253 logged in as root at 03:15 [ssh.log:1].":            "198.51.100.253",
		"Ann logged in at 10:54 [ssh.log:1].":                                            "10:54",
		"[ssh.log:1] has a login from port 34263.":                                       "34263",
		"Of 2,885 events from 09:32 to 11:04, the first is Ann's [ssh.log:1].":           "",
		"192.0.2.14 got in [ssh.log:1], and 198.51.100.253 did not [ssh.log:2].":         "",
		"It went on until 11:04, with lines such as [ssh.log:2].":                        "",
		"192.0.2.14 and 198.51.100.253 logged in [ssh.log:1].":                           "198.51.100.253",
		"Ann logged in at 09:32 and at 10:54 [ssh.log:1].":                               "10:54",
		"[ssh.log:1] has logins from ports 49116 and 34263.":                             "34263",
		"192.0.2.14 和 198.51.100.253 登录成功 [ssh.log:1]。":                                  "198.51.100.253",
		"198.51.100.253 kept trying, and got in at 09:32 [ssh.log:1].":                   "198.51.100.253",
		"It ran from 10:54 to 11:04 [ssh.log:1].":                                        "10:54",
		"Ann logged in at 11:04:45 [ssh.log:1].":                                         "11:04:45",
		"192.0.2.14 and 198.51.100.253 came at 09:32 and 10:54 [ssh.log:1] [ssh.log:2].": "",
		"Between 09:32 and 11:04 a password failed [ssh.log:2].":                         "",
		"从 09:32 到 11:04 都有登录 [ssh.log:1]。":                                              "",
		"It began at 09:32 and failed at 10:54 [ssh.log:2].":                             "",
		"09:32 开始，10:54 登录失败 [ssh.log:2]。":                                               "",
		"198.51.100.253 failed at 10:54, after 192.0.2.14 got in at 09:32 [ssh.log:1].":  "",
		"[ssh.log:1] is from 192.0.2.14, but 198.51.100.253 came at 10:54.":              "",
	} {
		outcome, objection := b.answer(text)
		isRefused := strings.Contains(objection, absent+" is not on those lines") && outcome.Evidence == nil
		if absent == "" && objection != "" || absent != "" && !isRefused {
			t.Errorf("%s\n%s", outcome.Answer, objection)
		}
	}
}

func TestASmallCountOfSomethingInAFileIsChecked(t *testing.T) {
	b := newBench(t)
	b.upload("app.log", strings.Repeat("2026-03-03T09:00:00Z INFO served\n", 40)+
		strings.Repeat("2026-03-03T09:10:00Z WARN slow disk\n", 20)+strings.Repeat("2026-03-03T09:20:00Z ERROR request failed\n", 7))
	b.use("analyze_log", `{"path":"app.log"}`) // It has 3 patterns, and numbers its suspects.
	b.use("query", `{"sql":"SELECT count(*) FROM events WHERE level = 'error' LIMIT 4","paths":["app.log"]}`)
	b.expectMarks(
		"3^ requests failed.", "There were **4^** failed logins.", "Three^ requests failed.", "It failed 5^ times.", "Errors: 3^", "| error | 3^ |",
		"3^ of the 67 requests failed.", "有 3^ 个请求失败。", "失败了三^次。",
		"7 requests failed.", "Seven requests failed.", "失败了七次。", "| 3 | error | 7 |", "2 users were hit: Ann and Bo.", "3 jobs broke:\n- a\n- b\n- c",
		"1. It failed.\n2. Errors rose.\n3. Requests failed.", "Retry 3 times, and alert on 5 errors.", "建议重试 3 次。", "I see 3 causes, and two kinds of errors.",
		"The last 3 errors are alike.", "It happened in step 4.", "There are more than 5 errors.", "有三条线索。", "It is 3 times as slow.",
	)
}

func TestAFigureIsNotTakenForAnotherThatIsNearIt(t *testing.T) {
	b := newBench(t)
	b.upload("ci.log", "2026-03-03T09:00:00Z INFO runner linux-14 has commit 7be41c9d, Java 21.0.3, price=31.07 took=44ms\n"+
		"2026-03-03T09:04:00Z ERROR 192.0.2.65:6379 refused, exit code 1 at Pool.java:118\n")
	b.run.Input.Text = "was 6379 open?"
	b.use("read_file", `{"path":"ci.log"}`)
	b.expectMarks(
		"It ran on linux-12^.", "The port is 6380^.", "31^ orders failed.", "44^ requests failed.", "It sent 44 MB^.", "请求失败了 77^ 次。",
		"It exited with code 2^ [ci.log:2]^.", "Run `git show 7be4d19c`^.", "It might pass, but 77^ tests failed.",
		"It ran on linux-14 with Java 21, in UTF-16.", "It exited with code 1 [ci.log:2].", "Run `git show 7be41c9d`.", "Exit code 137 would mean a kill.",
		"See `Pool.java`, line 181^.", "在 Pool.java 第 181^ 行。", "See `Pool.java`, line 118.",
	)
}

// shop has shown its orders by customer and by status, and the line on which a circuit opened.
func shop(t *testing.T) *bench {
	b := newBench(t)
	var log strings.Builder
	log.WriteString("2026-03-03T09:00:00Z WARN circuit open after 25 failures on api2, order SO-4821 from 192.0.2.7\n")
	for _, o := range []struct {
		customer       string
		status, orders int
	}{{"acme", 200, 85}, {"birch", 404, 31}, {"cedar", 503, 47}, {"delta", 200, 19}} {
		log.WriteString(strings.Repeat(fmt.Sprintf("2026-03-03T09:01:32Z INFO order customer=%s status=%d\n", o.customer, o.status), o.orders))
	}
	b.upload("shop.log", log.String())
	b.use("read_file", `{"path":"shop.log","end_line":2}`)
	b.use("query", `{"sql":"SELECT customer, count(*) FROM events WHERE line > 1 GROUP BY 1","paths":["shop.log"]}`)
	b.use("count_log", `{"path":"shop.log","by":"status"}`)
	return b
}

func TestACountMustHaveBeenShownOfWhatItIsGivenFor(t *testing.T) {
	b := shop(t)
	b.expectMarks(
		"Birch placed 31 orders, and Cedar 47.", "Birch placed 47^ orders.", "| acme | 85 |\n| birch | 19^ |", "- 404: 31\n- 503: 85^",
		"Acme placed 85 of the 182.", "It opened after 25 failures [shop.log:1].", "It opened after 31^ failures [shop.log:1].",
		"2 customers failed: `birch` and `cedar`.", "4^ customers failed: `birch` and `cedar`.",
	)
	b.run.Input.Text = "Birch 下了多少单？"
	b.expectMarks("31 单。", "47^ 单。")
}

func TestWhatAdviceActsOnIsChecked(t *testing.T) {
	shop(t).expectMarks(
		"`sudo ufw deny from 192.0.2.7`", "`sudo ufw deny from 192.0.2.8`^", "You should refund SO-4821.", "You should refund SO-4812^.",
		"It was api2.", "It was api3^.", "Run `curl -I 127.0.0.1:8080`, and use AES256-GCM.", "It opened. Purge in batches of 5,000 rows.",
		"It opened. Then we lost 5,000^ rows.", "Search the other logs from 11:47.", "Search results show 9,999^ failed orders.",
	)
}

func TestWhatATextWorksOutFromItsOwnFiguresIsNoAlarm(t *testing.T) {
	shop(t).expectMarks(
		"163 orders: 85, 31 and 47.", "164^ orders: 85, 31 and 47.", "It opened at 09:00. Orders came 92 seconds later.",
		"It opened. Orders came 77 minutes^ later.", "It opened at 09:00. Orders took 770 ms^.", "Of 182 orders, 12.3%^ failed.",
		"There were no 500s or 502s.", "Orders came at 09:01:32. They took 92 s, until 09:03:04.",
	)
}

func TestWhatAReaderWorksOutFromAResultIsNoAlarm(t *testing.T) {
	b := shop(t)
	b.use("query", `{"sql":"SELECT level, count(*), sum(status = 503) FROM events GROUP BY 1","paths":["shop.log"]}`)
	b.expectMarks(
		"135 orders got through.", "137^ orders got through.", "163 in three groups: 85, 31 and 47.",
		"Acme and Delta placed 104.", "Acme and Delta placed 106^.", "Without Birch there were 151.", "Cedar placed 25.8% of them.", "Cedar placed 28.5%^ of them.",
		"Cedar placed 47, or 1 order in 4.", "The 15-minute counts are flat.", "Orders came at 09:01, some 13 hours after the deploy.",
		"It was over by 09:02.", "It was over at 09:03^.", "It opened. Next: batches of 12 or 64.",
		"It opened at 09:00:00, orders came at 09:01:32 [shop.log:2].", "Orders came at 09:01:32, it opened at 09:00:00 [shop.log:2]^.",
	)
}

func TestWorkingThatFollowsItsResultIsNoAlarm(t *testing.T) {
	b := shop(t)
	b.use("query", `{"sql":"SELECT sum(status = 200), sum(status = 503) FROM events","paths":["shop.log"]}`)
	b.use("count_log", `{"path":"shop.log","by":"time","bucket":"40m"}`)
	b.expectMarks(
		"31.1%: 47 of the 151 orders that were found.", "31.1%^: 47 of the 157^ orders that were found.",
		"6 more: 31 orders by Birch, 25 failures.", "In 40 minutes came 183, and none in the 40 before.", "It was API 2.",
	)
}

func TestATotalMustAgreeWithItsParts(t *testing.T) {
	shop(t).expectMarks(
		"97 of 182 went elsewhere: 31 to Birch, 47 to Cedar and 19 to Delta.", "85^ went elsewhere: 31 to Birch, 47 to Cedar and 19 to Delta.",
		"There were 182 orders; the top three: Acme 85, Cedar 47, Birch 31.", "There were 24^ failures: 9 at first, 8 later and 7 at the end.",
		"182 orders: 31 by Birch and 19 by Delta, among others.", "The rest came to 97^: 31, 47 and 25.", "Acme and Cedar had 132 of the 182: 85 and 47.",
	)
}

func TestAPartMustAgreeWithItsShare(t *testing.T) {
	b := shop(t)
	if _, objection := b.answer("31 of 182 failed (25.8%)."); !strings.Contains(objection, "- 31: it does not agree") {
		t.Error(objection)
	}
	b.expectMarks(
		"47 of 182 failed (25.8%).", "31^ of 182 failed (25.8%^).", "25.8%^, or 31^ of 182.", "31 of 182 were nearly full (98%).", "47 of 182 failed, while Birch had 17%.",
	)
}

func TestAHardwareAddressAndACountOfEachAreChecked(t *testing.T) {
	b := newBench(t)
	b.upload("dhcp.log", "2026-03-26T09:00:07Z DHCPNAK to 02:5e:23:b0:b6:b7 after 21 tries, rss_mb=7664\n")
	b.use("read_file", `{"path":"dhcp.log"}`)
	b.expectMarks(
		"It was 02:5E:23:B0:B6:B7.", "It was 02:5e:23:b0:6b:d7^.", "They made 21 tries each.", "They made 27^ tries each.",
		"It took 7.5 GiB.", "It was between 25 and 27 March.",
	)
}

func TestACitedTimeIsCheckedInAdviceToo(t *testing.T) {
	shop(t).expectMarks(
		"An alarm would have fired at 09:00 UTC [shop.log:1].", "An alarm would have fired at 09:20^ UTC [shop.log:1]^.",
		"Look again at 11:30, as after the first failure [shop.log:1].", "At 09:01:32, when the circuit opened [shop.log:1]^.",
	)
}

func TestANumberThatIsTheWholeReplyIsNoListsIndex(t *testing.T) {
	shop(t).expectMarks("47. All were Cedar's.", "53^. All were Cedar's.", "1. It opened.\n2. Orders came.")
}

func TestWhatCitedLinesShowAtAGlanceIsNoAlarm(t *testing.T) {
	b := newBench(t)
	b.upload("ci.log", "09:00:07 pool is full\n09:00:25 Finished in 1m 48s\n")
	b.use("read_file", `{"path":"ci.log"}`)
	b.expectMarks(
		"It took 1 min 48 s [ci.log:2].", "It took 1 min 58 s^ [ci.log:2].", "It ended 18 seconds after the warning [ci.log:1-2].",
		"先是 `pool is full`，后来的那一条是构建顺利完成的记录 [ci.log:2]。",
	)
}

func TestAConstantIsNoTruerForPassingThroughSQL(t *testing.T) {
	start := breakIn(t)
	start.use("query", `{"sql":"SELECT min(time), max(time) FROM events","paths":["ssh.log"]}`)
	for sql, want := range map[string]string{
		"SELECT 9999": "9,999^ failed.",
		"SELECT 9999 AS failed, count(*) FROM events":             "9,999^ of 2,885 failed.",
		"SELECT '203.0.113.9', '03:15' FROM events LIMIT 1":       "203.0.113.9^ came at 03:15^.",
		"WITH t(n) AS (VALUES (77), (9999)) SELECT n FROM t":      "9,999^ failed.",
		"SELECT CASE WHEN count(*) > 0 THEN 9999 END FROM events": "9,999^ failed.",
		"SELECT 9000 + 999":                                  "9,999^ failed.",
		"SELECT 100.0 * 777 / 2885":                          "26.9%^ failed.",
		"SELECT 2885 * 24 * 365":                             "That is 25,272,600 a year.",
		"SELECT 2885 / 5545.0 * 3600":                        "That is 1,873 in the hour.",
		"SELECT count(*) * 137 FROM events WHERE line > 750": "Past 750 events, it comes to 292,495.",
	} {
		b := *start
		b.use("query", fmt.Sprintf(`{"sql":%q,"paths":["ssh.log"]}`, sql))
		b.expectMarks(want)
	}
}

func TestAConstantIsNoTruerInTheNextRun(t *testing.T) {
	b := breakIn(t)
	b.use("query", `{"sql":"SELECT 9999, count(*) - 108 FROM events","paths":["ssh.log"]}`)
	b.session.Digest = []string{"query: " + b.run.Steps[len(b.run.Steps)-1].Result.User}
	b.run = agent.Run{}
	b.expectMarks("9,999^ requests failed.", "2,777 requests failed.")
}

func TestALineThatAnEarlierRunShowedStillHoldsItsFigures(t *testing.T) {
	b := breakIn(t)
	b.run = agent.Run{}
	b.expectMarks("192.0.2.14 logged in at 09:32 [ssh.log:1].", "192.0.2.14 logged in at 09:47^ [ssh.log:1]^.")
}

func TestBesideAPictureOnlyWhatIsSaidOfFilesIsChecked(t *testing.T) {
	b := breakIn(t)
	b.upload("panel.png", picture)
	b.expectMarks(
		"The graph peaks at 1,200. It falls to 300 by 12:30.", "The screenshot has 1,200 errors, and the log 2,885 events.", "The log has 2,885 events.",
		"It peaks at 1,200. The log has 9,999^ failures.", "ssh.log ends at 23:59^.", "日志里有 9999^ 次失败。", "9,999^ logins failed [ssh.log:2].",
	)
}

func TestOrdinaryChatMakesNoClaims(t *testing.T) {
	b := breakIn(t)
	b.run = agent.Run{} // The next run of the session calls no tool.
	for text, isClaim := range map[string]bool{
		"The tower is 330 m high, and opens at 09:30.": false, "There were 9,999 failed logins.": true, "一共 9999 次失败。": true, "ssh.log ends at 23:59.": true,
	} {
		if _, objection := b.answer(text); (objection != "") != isClaim {
			t.Errorf("%s\n%s", text, objection)
		}
	}
	if _, objection := newBench(t).answer("A server takes 9,999 requests."); objection != "" {
		t.Error(objection)
	}
}

func TestACitationInWordsIsCheckedLikeAnyOther(t *testing.T) {
	b := breakIn(t)
	for written, want := range map[string]string{
		"见 ssh.log 第 99999 行。": "见 [ssh.log:99999] (unverified)。", "See line 99,999 of `ssh.log`.": "See [ssh.log:99999] (unverified).",
		"ssh.log 的第1至2行": "[ssh.log:1-2]", "Lines 1 to 3 in ssh.log": "[ssh.log:1-3]", "line 7 of main.go": "line 7 of main.go",
	} {
		if outcome, _ := b.answer(written); outcome.Answer != want {
			t.Errorf("%s became %s", written, outcome.Answer)
		}
	}
}

func TestANameBesideACitationIsNoQuote(t *testing.T) {
	b := breakIn(t)
	for name, isQuote := range map[string]bool{
		"make ci": false, "max_connections": false, "@types/node": false, "libssl1.1": false, "OutOfMemoryError": true, "disk full": true, "port=22": true,
	} {
		if _, objection := b.answer("It is `" + name + "` [ssh.log:2]."); (objection != "") != isQuote {
			t.Errorf("%s: %s", name, objection)
		}
	}
}

func TestAReportsFalseFigureIsNoSourceForTheAnswer(t *testing.T) {
	b := breakIn(t)
	if result := b.use("create_report", `{"title":"Logins","markdown":"Of 2,885 logins, 9,999 failed."}`); !strings.Contains(result, "- 9,999: no tool") || strings.Contains(result, "2,885") {
		t.Error(result)
	}
	if outcome, _ := b.answer("9,999 failed."); !strings.Contains(outcome.Answer, evidence.Unverified) {
		t.Error(outcome.Answer)
	}
}

func TestAClockMustBeRightForTheZoneThatIsNamedWithIt(t *testing.T) {
	b := newBench(t)
	b.upload("app.log", "2026-07-03T09:32:20Z ERROR disk full\n2026-07-03T12:47:05+02:00 INFO disk freed\n")
	b.use("read_file", `{"path":"app.log"}`)
	b.run.Input.Zone = "Europe/London"
	b.expectMarks(
		"It filled at 10:32 London time.", "It filled at 09:32^ London time.", "It filled at 10:32 your time.", "It filled at 10:32^ UTC.",
		"It filled at 5:32 AM Eastern.", "It filled at 4:32 AM^ Eastern.", "It was full from 11:32 to 12:47 Berlin time.", "It was full from 10:32^ to 12:47 Berlin time.",
		"北京时间 7 月 3 日 17:32 至 18:47 磁盘是满的。", "北京时间 7 月 3 日 17:32 至 12:47^ 磁盘是满的。", "It was freed at 12:47:05.", "It filled at 09:32 (10:32 BST).",
		"09:32:20（北京时间 17:32:20）", "09:32:20 (UTC+8: 17:32:20)", "北京时间 17:32（UTC 09:32）", "It filled at 21:32 Pacific/Auckland.", "It filled at 09:32 (China region).",
	)
}

// nightShift has shown tables in which each count, time and address has several like it.
func nightShift(t *testing.T) *bench {
	b := newBench(t)
	var log strings.Builder
	for i, source := range []struct {
		address, user string
		failures      int
	}{{"192.0.2.7", "root", 63}, {"192.0.2.8", "admin", 58}, {"192.0.2.9", "guest", 41}} {
		for n := range source.failures {
			fmt.Fprintf(&log, "2026-03-03T0%d:%02d:%02dZ ERROR login failed client=%s user=%s\n", i+1, 11+n/2, 7+i+n%2*30, source.address, source.user)
		}
	}
	b.upload("auth.log", log.String())
	b.use("analyze_log", `{"path":"auth.log"}`)
	b.use("query", `{"sql":"SELECT client, count(*) n, min(time) first, max(time) last FROM events GROUP BY 1","paths":["auth.log"]}`)
	return b
}

func TestAFigureThatWasShownForSomethingElseIsSentBack(t *testing.T) {
	b := nightShift(t)
	b.expectMarks("192.0.2.8 failed 58 times, from 02:11:08 to 02:39:38.", "192.0.2.7 最多，失败 63 次。", "It began at 01:11:07 [auth.log:1].")
	for _, text := range []string{
		"192.0.2.8 failed 63 times.", "192.0.2.8 失败了 63 次。", "192.0.2.8 first failed at 03:11:09.",
		"| Address | Failures |\n|---|---|\n| 192.0.2.7 | 58 |\n| 192.0.2.9 | 41 |", "192.0.2.9 failed most, 63 times from 01:11:07.",
	} {
		if outcome, objection := b.answer(text); !strings.Contains(objection, "for what you say it of") || !strings.Contains(outcome.Answer, evidence.Unverified) {
			t.Errorf("%s\n%s", outcome.Answer, objection)
		}
	}
}

func TestAFigureOfTheConversationIsNotHeldAgainstThisRunsResults(t *testing.T) {
	b := nightShift(t)
	b.session.Messages = []agent.Message{{Role: agent.RoleAssistant, Content: "Yesterday 192.0.2.8 failed 63 times."}}
	b.expectMarks("192.0.2.8 failed 63 times the day before.")
}

func TestAFactWithinAdviceIsChecked(t *testing.T) {
	nightShift(t).expectMarks(
		"Check the 162 failed logins.", "Check the 177^ failed logins.", "Look at them all, including 23^ requests from guest.",
		"Allow 20 attempts, or 64 requests.", "They used it to send 312^ emails.",
	)
}

func TestAnIDIsCheckedWhateverItLooksLike(t *testing.T) {
	b := newBench(t)
	b.upload("ci.log", "09:00:07 PR #812 for pump P-102, van V07, artifact 2260418837, at src/cart.ts:134, in /srv/Search.php on line 41\n")
	b.use("read_file", `{"path":"ci.log"}`)
	b.expectMarks(
		"It is PR #812, on P-102 and V07.", "It is PR #821^.", "It is P-109^.", "It is V00^.", "Try artifact 2260418837.", "Try artifact 2260418873^.",
		"It is at line 134 of `src/cart.ts`.", "It is at line 143^ of `src/cart.ts`.", "See Search.php line 41.",
	)
}

func TestAnHourOrAStepThatATableImpliesIsNoAlarm(t *testing.T) {
	b := nightShift(t)
	b.use("query", `{"sql":"SELECT strftime('%H', time) hour, count(*) FROM events GROUP BY 1","paths":["auth.log"]}`)
	b.expectMarks("There were 58 in the 02:00 hour.", "There were 41 from 03:00 to 04:00.", "It was worst at 07:00^.", "17 点前后没有记录。")
	b.use("query", `{"sql":"SELECT count(*) - 148 errors_last_hour FROM events WHERE line > 0 LIMIT 20","paths":["auth.log"]}`)
	b.expectMarks("It broke at 14:00^.", "It broke at 20:00^.", "All came after 01:00.", "They logged in after 04:30^.", "They logged in after 05:00^.")
}

func TestTheCommonestValuesOfAPatternAreOfThatPattern(t *testing.T) {
	b := newBench(t)
	var log strings.Builder
	for n := range 400 {
		user := []string{"root", "root", "root", "admin", "root", "root", "guest"}[n%7]
		fmt.Fprintf(&log, "2026-03-03T09:%02d:%02dZ ERROR Failed password for user=%s port=%d\n", n/60, n%60, user, 40000+n)
	}
	b.upload("auth.log", log.String())
	if shown := b.use("analyze_log", `{"path":"auth.log"}`); !strings.Contains(shown, "root ×286") {
		t.Fatal(shown)
	}
	b.expectMarks("root had 286 failed passwords.", "root 密码失败 286 次。", "There were 400 failed passwords.", "admin had 286^ failed passwords.")
}

func TestABareNumberIsInMicrosecondsOnlyWhereAResultSaysSo(t *testing.T) {
	for line, answer := range map[string]string{
		"wait 93600000 us": "It took 93.6 s.", "wait_us=93600000": "It took 93.6 s.", "order 93600000 of a user, disk_used=4": "It took 93.6 s^.",
	} {
		b := newBench(t)
		b.upload("app.log", line+"\n")
		b.use("read_file", `{"path":"app.log"}`)
		b.expectMarks(answer)
	}
}
