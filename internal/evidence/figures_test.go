package evidence_test

import (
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
	} {
		if outcome, objection := b.answer(text); outcome.Answer != text || objection != "" {
			t.Errorf("%s\n%s", text, objection)
		}
	}
}

func TestAFigureThatIsGivenAsALinesMustBeOnIt(t *testing.T) {
	b := breakIn(t)
	for text, absent := range map[string]string{
		"The attacker 198.51.100.253 logged in as root at 03:15 [ssh.log:1].":    "198.51.100.253",
		"Ann logged in at 10:54 [ssh.log:1].":                                    "10:54",
		"[ssh.log:1] has a login from port 34263.":                               "34263",
		"Of 2,885 events from 09:32 to 11:04, the first is Ann's [ssh.log:1].":   "",
		"192.0.2.14 got in [ssh.log:1], and 198.51.100.253 did not [ssh.log:2].": "",
		"It went on until 11:04, with lines such as [ssh.log:2].":                "",
	} {
		outcome, objection := b.answer(text)
		isRefused := strings.Contains(objection, absent+" is not on those lines") && outcome.Evidence == nil
		if absent == "" && objection != "" || absent != "" && !isRefused {
			t.Errorf("%s\n%s", outcome.Answer, objection)
		}
	}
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
