package alert

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"nightjar/agent"
	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

// chat is a conversation with a hook, on a clock of its own. Its runs end at once.
type chat struct {
	*testing.T
	desk  *Desk
	now   time.Time
	cards []Card
	runs  []agent.Input
}

func newChat(t *testing.T) *chat {
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "records.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = records.Close() })
	c := &chat{T: t, now: time.Now()}
	c.desk = NewDesk(records, c, strings.TrimSpace, true)
	c.do(func(tx *storage.Tx) { Open(tx, "chat", agent.Input{User: "owner", Chat: "chat"}) })
	return c
}

func (c *chat) Allowed(*storage.Tx, agent.Input) bool { return true }

func (c *chat) ShowAlerts(_ *storage.Tx, _ agent.Input, card Card) {
	for i := range c.cards {
		if c.cards[i].ID == card.ID {
			c.cards[i] = card
			return
		}
	}
	c.cards = append(c.cards, card)
}

func (c *chat) Investigate(_ *storage.Tx, input agent.Input) string {
	c.runs = append(c.runs, input)
	return "run"
}

func (c *chat) do(change func(*storage.Tx)) {
	if err := c.desk.change(c.Context(), change); err != nil {
		c.Fatal(err)
	}
}

// post takes a body in, and tends the chat then and after a while.
func (c *chat) post(body string, while time.Duration) {
	c.do(func(tx *storage.Tx) {
		h, _ := hooks.Get(tx, "chat")
		p := parse(body)
		for i, a := range p.alerts {
			p.alerts[i] = a.tidy(c.desk.mask)
		}
		take(tx, h, p, c.now)
		c.desk.tend(tx, "chat", c.now)
	})
	c.wait(while)
}

func (c *chat) wait(while time.Duration) {
	c.now = c.now.Add(while)
	c.do(func(tx *storage.Tx) { c.desk.tend(tx, "chat", c.now) })
}

// has checks each card's tally, and how many runs there were.
func (c *chat) has(runs int, want ...Tally) {
	c.Helper()
	var got []Tally
	for _, card := range c.cards {
		got = append(got, card.Tally())
	}
	if !cmp.Equal(got, want) || len(c.runs) != runs {
		c.Errorf("got the cards %v and %d runs, want %v and %d", got, len(c.runs), want, runs)
	}
}

func entry(status, name, pod, began string) string {
	return fmt.Sprintf(`{"status":%q,"labels":{"alertname":%q,"pod":%q},"startsAt":"2026-03-03T%s:00Z","endsAt":"0001-01-01T00:00:00Z"}`, status, name, pod, began)
}

func group(leftOut int, entries ...string) string {
	return fmt.Sprintf(`{"groupKey":"g","truncatedAlerts":%d,"alerts":[%s]}`, leftOut, strings.Join(entries, ","))
}

func TestEachMonitorsPayloadIsRead(t *testing.T) {
	began := time.Date(2026, 3, 3, 2, 5, 0, 0, time.UTC)
	for body, want := range map[string]alert{
		`{"version":"1","title":"[FIRING:1]","alerts":[{"status":"firing","labels":{"alertname":"Slow","instance":"db-1"},
			"annotations":{"description":"p95 is high"},"startsAt":"2026-03-03T03:05:00+01:00","values":{"B": 4.2}}]}`: {
			name: "Slow", summary: "p95 is high", where: "db-1", began: began,
			details: "alertname: Slow\ninstance: db-1\ndescription: p95 is high\nvalues: {\"B\":4.2}",
		},
		`{"msg":"[Shop] Down","monitor":{"name":"Shop","url":"https://shop.example","basic_auth_pass":"pw"},
			"heartbeat":{"monitorID":3,"status":0,"time":"2026-03-03 02:05:00.000","msg":"timeout"}}`: {
			name: "Shop", summary: "timeout", began: began, details: "msg: [Shop] Down\nurl: https://shop.example",
		},
		`{"msg":"Testing","monitor":null,"heartbeat":null}`: {oneOff: true, name: "Testing", details: `{"msg":"Testing","monitor":null,"heartbeat":null}`},
		`{"data": {"event": {"title": "KeyError"}}}`:        {oneOff: true, name: "KeyError", details: `{"data":{"event":{"title":"KeyError"}}}`},
		`[1, 2]`:                         {oneOff: true, summary: "[1,2]", details: "[1,2]"},
		"磁盘已满\r\n/data 100%":             {oneOff: true, name: "磁盘已满", summary: "/data 100%", details: "磁盘已满\r\n/data 100%"},
		`{"alerts":[{"labels":{"cut off`: {oneOff: true, name: `{"alerts":[{"labels":{"cut off`, details: `{"alerts":[{"labels":{"cut off`},
	} {
		got := parse(body).alerts[0].tidy(strings.TrimSpace)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(alert{}), cmpopts.IgnoreFields(alert{}, "key")); diff != "" {
			t.Errorf("%s:\n%s", body, diff)
		}
	}
}

func TestOnlyANewEpisodeIsNews(t *testing.T) {
	c := newChat(t)
	a, b := entry("firing", "Down", "a", "02:00"), entry("firing", "Down", "b", "02:00")
	c.post(group(0, a, a, b), time.Minute)
	c.post(group(0, a, b), time.Minute)
	c.has(1, Tally{Firing: 2})

	c.post(group(0, entry("resolved", "Down", "a", "02:00"), b), time.Minute)
	c.post(group(0, a, b), time.Minute)
	c.has(1, Tally{Firing: 1, Resolved: 1})

	c.post(group(0, entry("firing", "Down", "a", "02:30"), b), time.Minute)
	c.has(2, Tally{Firing: 1, Resolved: 1}, Tally{Firing: 1})

	c.post(group(0, entry("resolved", "Other", "a", "01:00")), time.Minute)
	c.post(group(0, entry("firing", "Other", "a", "01:00")), time.Minute)
	c.has(2, Tally{Firing: 1, Resolved: 1}, Tally{Firing: 1}, Tally{Resolved: 1})
}

func TestAKumaMonitorGoesDownUpAndDownAgain(t *testing.T) {
	c := newChat(t)
	beat := func(status int, clock string) {
		c.post(fmt.Sprintf(`{"monitor":{"name":"Shop"},"heartbeat":{"monitorID":3,"status":%d,"time":"2026-03-03 %s:00"}}`, status, clock), time.Minute)
	}
	beat(0, "02:00")
	beat(0, "02:10")
	beat(1, "02:15")
	beat(0, "02:10")
	c.has(1, Tally{Resolved: 1})
	beat(0, "02:30")
	beat(1, "02:15")
	c.has(2, Tally{Resolved: 1}, Tally{Firing: 1})
}

func TestAnAlertThatComesBackWithItsOldStartIsNews(t *testing.T) {
	c := newChat(t)
	firing, resolved := group(0, entry("firing", "Down", "a", "02:00")), group(0, entry("resolved", "Down", "a", "02:00"))
	c.post(firing, time.Minute)
	c.post(resolved, 5*time.Minute)
	c.post(firing, time.Hour)
	c.post(firing, time.Minute)
	c.has(2, Tally{Resolved: 1}, Tally{Firing: 1})
	c.post(resolved, time.Minute)
	c.has(2, Tally{Resolved: 1}, Tally{Resolved: 1})
}

func TestAKumaMonitorWhoseRecoveryWasMissedIsHeardAgain(t *testing.T) {
	c := newChat(t)
	down := func(clock string, isChange bool) {
		c.post(fmt.Sprintf(`{"monitor":{"name":"Shop"},"heartbeat":{"monitorID":3,"status":0,"time":"2026-03-03 %s:00","important":%t}}`, clock, isChange), time.Minute)
	}
	down("02:00", true)
	down("02:10", false)
	c.has(1, Tally{Firing: 1})
	down("09:00", true)
	down("09:00", true)
	c.has(2, Tally{Resolved: 1}, Tally{Firing: 1})
}

func TestAlertsThatComeAsANumberAreCountedOnce(t *testing.T) {
	c := newChat(t)
	for _, leftOut := range []int{40, 40, 55} {
		c.post(group(leftOut, entry("firing", "Down", "a", "02:00")), time.Minute)
	}
	if c.has(1, Tally{Firing: 1}); c.cards[0].LeftOut != 55 {
		t.Errorf("%d are said to be left out", c.cards[0].LeftOut)
	}
}

func TestAStormGetsARunAsItBeginsAndOneWhenItHasPassed(t *testing.T) {
	c := newChat(t)
	for n := range 200 {
		c.post(group(0, entry("firing", fmt.Sprint("Rule", n%30), fmt.Sprint(n), "02:00")), 290*time.Millisecond)
	}
	c.wait(editAllowance.interval)
	c.has(2, Tally{Firing: 200})
	if text := c.runs[1].Text; !strings.Contains(text, `"alerts_firing":200`) || len(text) > 2*briefBytes {
		t.Errorf("the second run was asked: %s", text)
	}
}

func TestASteadyStreamStaysWithinTheAllowancesAndLosesNothing(t *testing.T) {
	c := newChat(t)
	const alerts, gap = 110, 10 * time.Second
	for n := range alerts {
		c.post(group(0, entry("firing", "Down", fmt.Sprint(n), "02:00")), gap)
	}
	if last := c.cards[len(c.cards)-2]; last.Deferred.IsZero() {
		t.Errorf("a card that waits does not say so: %+v", last)
	}
	for range 20 {
		c.wait(time.Minute)
	}
	counted := 0
	for _, card := range c.cards {
		counted += card.Tally().Firing
		if !card.Investigated || !card.Deferred.IsZero() {
			t.Errorf("a card still waits: %+v", card)
		}
	}
	if counted != alerts || len(c.cards) > 5+20 || len(c.runs) > 5+3 {
		t.Errorf("%d alerts in %d cards, and %d runs", counted, len(c.cards), len(c.runs))
	}
}

func TestAMuteHoldsForOneNameAndForItsTime(t *testing.T) {
	c := newChat(t)
	c.post(group(0, entry("firing", "Flappy", "a", "02:00")), time.Minute)
	c.do(func(tx *storage.Tx) {
		if Mute(tx, "another chat", c.cards[0].ID, 0, time.Hour) || Mute(tx, "chat", c.cards[0].ID, 1, time.Hour) || !Mute(tx, "chat", c.cards[0].ID, 0, time.Hour) {
			t.Error("only the chat's own group can be muted")
		}
	})
	c.post(group(0, entry("firing", "Flappy", "a", "02:10")), time.Minute)
	c.has(1, Tally{Firing: 2})
	c.post(group(0, entry("firing", "Down", "a", "02:10")), time.Hour)
	c.post(group(0, entry("firing", "Flappy", "a", "03:20")), time.Minute)
	c.has(3, Tally{Firing: 2}, Tally{Firing: 1}, Tally{Firing: 1})
}
