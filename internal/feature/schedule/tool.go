package schedule

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/storage"
)

const (
	// minInterval keeps a schedule from running up the bill.
	minInterval = 5 * time.Minute
	maxText     = 1000
	wallClock   = "2006-01-02 15:04"
)

type input struct {
	Text  string `json:"text" jsonschema:"What you will be asked then, such as: Remind me to check the error rate."`
	In    string `json:"in,omitempty" jsonschema:"Once, after this long: 20m, 1h30m."`
	At    string `json:"at,omitempty" jsonschema:"Once, at this time: 2006-01-02 15:04."`
	Cron  string `json:"cron,omitempty" jsonschema:"Recurring, as five cron fields: 0 9 * * 1-5."`
	Zone  string `json:"zone,omitempty" jsonschema:"An IANA zone, only if the user names one that is not their own."`
	Quiet bool   `json:"quiet,omitempty" jsonschema:"A check that tells the user only if something is new."`
}

// Tool returns the schedule tool. It keeps what origin gives of the asker's, and
// hands announce the commit that saves an entry.
func Tool(origin func(agent.Input) json.RawMessage, announce func(*storage.Tx, Entry)) agent.Tool {
	return agent.NewTool("schedule",
		"Set a reminder or a recurring task that the user asks for. Give one of in, at and cron.",
		func(ctx context.Context, scope agent.Scope, in input) (agent.Output, error) {
			scope.Input.Origin = origin(scope.Input)
			entry, err := in.entry(scope.Input, time.Now())
			if err != nil {
				return agent.Output{}, err
			}
			var refusal error
			err = runner.Commit(ctx, func(tx *storage.Tx) {
				entries := Entries(tx, entry.Input.Chat)
				if len(entries) >= maxEntries {
					refusal = fmt.Errorf("%d schedules are set already; the user can cancel some with /schedules", maxEntries)
					return
				}
				put(tx, entry.Input.Chat, append(entries, entry))
				announce(tx, entry)
			})
			when := "set for " + entry.Next.Format(wallClock) + " " + entry.Input.Location().String()
			return agent.Output{Model: "It is " + when + ", and shown to the user.", User: when}, errors.Join(refusal, err)
		})
}

func (in input) entry(asker agent.Input, now time.Time) (Entry, error) {
	entry := Entry{ID: rand.Text(), Cron: strings.TrimSpace(in.Cron), Input: agent.Input{
		Text: strings.TrimSpace(in.Text), Task: agent.TaskScheduled, Zone: cmp.Or(in.Zone, asker.Zone),
		User: asker.User, Chat: asker.Chat, Speaker: asker.Speaker, Origin: asker.Origin,
	}}
	if in.Quiet {
		entry.Input.Watch = &agent.Watch{Since: now}
	}
	zone, err := time.LoadLocation(entry.Input.Zone)
	switch given := slices.DeleteFunc([]string{in.In, in.At, entry.Cron}, func(s string) bool { return s == "" }); {
	case asker.Task == agent.TaskScheduled:
		return entry, errors.New("this is the scheduled task itself: do it now, and set no other")
	case asker.Task == agent.TaskAlert:
		return entry, errors.New("only the user can ask for that, and an alert cannot")
	case err != nil || zone == time.Local:
		return entry, fmt.Errorf("%q is not a time zone; write one like Europe/Berlin", in.Zone)
	case entry.Input.Text == "" || len(entry.Input.Text) > maxText:
		return entry, fmt.Errorf("text takes 1 to %d bytes", maxText)
	case len(given) != 1:
		return entry, errors.New("give exactly one of in, at and cron")
	case in.In != "":
		var wait time.Duration
		wait, err = time.ParseDuration(in.In)
		entry.Next = now.Add(wait).In(zone)
	case in.At != "":
		entry.Next, err = time.ParseInLocation(wallClock, in.At, zone)
	default:
		entry.Next, err = Next(entry.Cron, now, zone)
		if second, _ := Next(entry.Cron, entry.Next, zone); err == nil && second.Sub(entry.Next) < minInterval {
			err = fmt.Errorf("it may fire once in %s at most", minInterval)
		}
	}
	if err == nil && !entry.Next.After(now) {
		err = errors.New("that time has passed; it is now " + now.In(zone).Format(wallClock))
	}
	return entry, err
}

// Next returns when a cron expression first fires after a time. It goes by the
// wall clock, so that a time which a clock change skips or repeats fires once.
func Next(expression string, after time.Time, zone *time.Location) (time.Time, error) {
	if len(strings.Fields(expression)) != 5 || strings.Contains(expression, "=") {
		return time.Time{}, errors.New("cron takes five fields: minute, hour, day, month and weekday")
	}
	rule, err := cron.ParseStandard(expression)
	if err != nil {
		return time.Time{}, err
	}
	rezone := func(t time.Time, to *time.Location) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, to)
	}
	for wall := rule.Next(rezone(after.In(zone), time.UTC)); !wall.IsZero(); wall = rule.Next(wall) {
		if next := rezone(wall, zone); next.After(after) {
			return next, nil
		}
	}
	return time.Time{}, errors.New("that date never comes")
}
