package schedule

import (
	"strings"
	"testing"
	"time"

	"nightjar/agent"
)

func TestADailyTimeFiresOnceOnDaysWhenClocksChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ cron, from, want string }{
		{"0 9 * * *", "2026-03-28", "28 08:00, 29 07:00, 30 07:00"},
		{"0 9 * * *", "2026-10-24", "24 07:00, 25 08:00, 26 08:00"},
		{"30 2 * * *", "2026-03-28", "28 01:30, 29 01:30, 30 00:30"}, // 02:30 is skipped on the 29th.
		{"30 2 * * *", "2026-10-24", "24 00:30, 25 01:30, 26 01:30"}, // It comes twice on the 25th.
	} {
		at, _ := time.Parse(time.DateOnly, c.from)
		var fired []string
		for range 3 {
			at, _ = Next(c.cron, at, berlin)
			fired = append(fired, at.UTC().Format("2 15:04"))
		}
		if got := strings.Join(fired, ", "); got != c.want {
			t.Errorf("%s from %s fires at %s UTC, want %s", c.cron, c.from, got, c.want)
		}
	}
}

func TestWhatCannotBeScheduledIsRefused(t *testing.T) {
	now := time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)
	for in, want := range map[input]string{
		{Text: "x"}: "exactly one", {Text: "x", In: "1h", Cron: "0 9 * * *"}: "exactly one", {In: "1h"}: "text takes",
		{Text: "x", In: "-1h"}: "has passed", {Text: "x", At: "2026-03-03 12:30", Zone: "Europe/Berlin"}: "it is now 2026-03-03 13:00",
		{Text: "x", Cron: "* * * * *"}: "once in 5m", {Text: "x", Cron: "@every 1s"}: "five fields", {Text: "x", Cron: "0 9 30 2 *"}: "never comes",
		{Text: "x", In: "1h", Zone: "Local"}: "not a time zone",
	} {
		if _, err := in.revise(Entry{}, "", now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", in, err, want)
		}
	}
	if err := (input{Text: "x", In: "1h"}).check(agent.Input{Task: agent.TaskScheduled}); err == nil {
		t.Error("a scheduled run could schedule another")
	}
}

func TestAChangeKeepsWhatItDoesNotName(t *testing.T) {
	now := time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)
	watch, _ := input{Text: "errors?", Cron: "0 9 * * *", Zone: "Asia/Tokyo", Quiet: new(true)}.revise(Entry{}, "", now)

	reworded, err := input{Text: "new errors?"}.revise(watch, "Europe/Berlin", now)
	if err != nil || reworded.when() != watch.when() || reworded.Input.Watch == nil {
		t.Errorf("a new text gave %+v, %v", reworded, err)
	}
	moved, err := input{At: "2026-03-04 10:00"}.revise(watch, "Europe/Berlin", now)
	if err != nil || moved.when() != "2026-03-04 10:00 Europe/Berlin" || moved.Input.Text != "errors?" || moved.Input.Watch == nil {
		t.Errorf("a new time gave %+v, %v", moved, err)
	}
	if loud, _ := (input{Quiet: new(false)}).revise(watch, "", now); loud.Input.Watch != nil {
		t.Error("it stayed quiet")
	}
}
