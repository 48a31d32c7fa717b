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
	"nightjar/internal/feature"
	"nightjar/storage"
)

const (
	// minInterval keeps a schedule from running up the bill.
	minInterval = 5 * time.Minute
	maxText     = 1000
	wallClock   = "2006-01-02 15:04"
)

type input struct {
	Text   string `json:"text,omitempty" jsonschema:"What you will be asked then: Remind me to call Kim."`
	In     string `json:"in,omitempty" jsonschema:"Once, after 20m or 1h30m."`
	At     string `json:"at,omitempty" jsonschema:"Once, at 2006-01-02 15:04."`
	Cron   string `json:"cron,omitempty" jsonschema:"Recurring: 0 9 * * 1-5."`
	Zone   string `json:"zone,omitempty" jsonschema:"IANA, only if not the user's own."`
	Quiet  *bool  `json:"quiet,omitempty" jsonschema:"Tell the user only if something is new."`
	ID     string `json:"id,omitempty"`
	Cancel bool   `json:"cancel,omitempty"`
}

// Chat is what the tool needs of the place where it is asked.
type Chat struct {
	// Origin returns what an entry keeps of its creator's.
	Origin func(asker agent.Input) json.RawMessage
	// Owns reports whether the asker may change what a user did.
	Owns func(tx *storage.Tx, asker agent.Input, user string) bool
	// Announce shows a change, in the commit that makes it.
	Announce func(tx *storage.Tx, asker agent.Input, change Change)
}

// Tool returns the schedule tool.
func Tool(chat Chat) agent.Tool {
	return agent.NewTool("schedule",
		"Set a reminder or recurring task that the user asks for: give text and one of in, at and cron. "+
			"To change or cancel a remembered schedule, give its id and only what changes.",
		func(ctx context.Context, scope agent.Scope, in input) (agent.Output, error) {
			asker := scope.Input
			asker.Origin = chat.Origin(asker)
			var change Change
			var refusal error
			err := runner.Commit(ctx, func(tx *storage.Tx) { change, refusal = chat.carryOut(tx, asker, in) })
			if err := errors.Join(refusal, err); err != nil {
				return agent.Output{}, err
			}
			if change.New == nil {
				return agent.Output{Model: "It is cancelled, and shown to the user.", User: "cancelled " + change.Old.handle()}, nil
			}
			when := fmt.Sprintf("set for %s, with the id %s", change.New.when(), change.New.handle())
			return agent.Output{Model: "It is " + when + ", and shown to the user.", User: when}, nil
		})
}

// carryOut makes the change that a call asks for, and announces it.
func (c Chat) carryOut(tx *storage.Tx, asker agent.Input, in input) (Change, error) {
	if err := in.check(asker); err != nil {
		return Change{}, err
	}
	change := Change{ID: rand.Text()}
	entry := Entry{Input: agent.Input{
		Task: agent.TaskScheduled, User: asker.User, Chat: asker.Chat, Speaker: asker.Speaker, Origin: asker.Origin,
	}}
	if in.ID != "" {
		old, err := find(Entries(tx, asker.Chat), in.ID)
		if err != nil {
			return Change{}, err
		}
		if !c.Owns(tx, asker, old.Input.User) {
			return Change{}, errors.New("someone else set that, so only they or the bot's owner can change it")
		}
		change.Old, entry = &old, old
	}
	if !in.Cancel {
		revised, err := in.revise(entry, asker.Zone, time.Now())
		if err != nil {
			return Change{}, err
		}
		change.New = &revised
	}
	if err := change.apply(tx, asker.Chat); err != nil {
		return Change{}, err
	}
	if change.Old != nil {
		changes.Put(tx, asker.Chat+":"+change.ID, change, feature.UndoLife)
	}
	c.Announce(tx, asker, change)
	return change, nil
}

func (in input) check(asker agent.Input) error {
	switch {
	case asker.Task == agent.TaskScheduled:
		return errors.New("this is the scheduled task itself: do it now, and set or change no other")
	case asker.Task == agent.TaskAlert:
		return errors.New("only the user can ask for that, and an alert cannot")
	case in.Cancel && in.ID == "":
		return errors.New("give the id of the schedule to cancel")
	}
	return nil
}

// revise returns an entry, which may be blank, with all that the call gives. It has a new
// id, so that no button which showed it as it was can act on it.
func (in input) revise(entry Entry, askersZone string, now time.Time) (Entry, error) {
	entry.ID = rand.Text()
	entry.Input.Text = cmp.Or(strings.TrimSpace(in.Text), entry.Input.Text)
	if entry.Input.Text == "" || len(entry.Input.Text) > maxText {
		return entry, fmt.Errorf("text takes 1 to %d bytes", maxText)
	}
	if in.Quiet != nil && *in.Quiet {
		entry.Input.Watch = cmp.Or(entry.Input.Watch, &agent.Watch{Since: now})
	} else if in.Quiet != nil {
		entry.Input.Watch = nil
	}
	if keepsItsTime := !entry.Next.IsZero() && in.In+in.At+in.Cron+in.Zone == ""; keepsItsTime {
		return entry, nil
	}
	entry.Input.Zone = cmp.Or(in.Zone, askersZone)
	return in.timed(entry, now)
}

// timed returns the entry with the call's time, read in the entry's zone.
func (in input) timed(entry Entry, now time.Time) (Entry, error) {
	entry.Cron = strings.TrimSpace(in.Cron)
	zone, err := time.LoadLocation(entry.Input.Zone)
	switch given := slices.DeleteFunc([]string{in.In, in.At, entry.Cron}, func(s string) bool { return s == "" }); {
	case err != nil || zone == time.Local:
		return entry, fmt.Errorf("%q is not a time zone; write one like Europe/Berlin", in.Zone)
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
