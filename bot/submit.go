package bot

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/storage"
)

const (
	// What arrives together waits this long after its last piece, and this long in all.
	joinGap, joinLimit = time.Second, 5 * time.Second
	// sentGap keeps apart messages that only arrive together, after an outage.
	sentGap = 2
	// fullLength is that of a message which a client cut in the middle of a line.
	fullLength = 4096

	// albums holds, by chat and album, the items in a group that came before any that addressed the bot.
	albums    storage.List[piece] = "album"
	albumLife                     = time.Minute
)

// units is the length of a text as Telegram's clients count it.
func units(text string) int { return len(utf16.Encode([]rune(text))) }

// input returns an empty input from the person.
func (in incoming) input() agent.Input {
	user, _ := people.Get(in.tx, idText(in.user))
	input := agent.Input{User: idText(in.user), Chat: in.home, Zone: user.Zone, Language: string(in.language), Origin: origin{Address: in.to, Language: in.language, Tag: in.tag}.encode()}
	if !in.private() {
		input.Speaker = in.name
	}
	return input
}

// submit makes a message a run, or part of the one that it arrives together with.
func (in incoming) submit(p piece) {
	if in.join(p) {
		return
	}
	pieces := []piece{p}
	if p.Album != "" && !in.private() {
		pieces = append(albums.All(in.tx, in.home+":"+p.Album), p)
	}
	input := compose(in.input(), origin{Address: in.to, Language: in.language, Tag: in.tag, Pieces: pieces, First: p.Seen})
	if p.Waits {
		input.Due = p.Seen.Add(joinGap)
	}
	in.enqueue(in.tx, input)
}

// overhear takes a group's message that is not for the bot, in case it belongs to one that is.
func (in incoming) overhear(p piece) {
	if !in.join(p) && p.Album != "" {
		albums.Push(in.tx, in.home+":"+p.Album, albumLife, p)
	}
}

// join adds a piece to the run that it arrives together with, and reports whether it did.
func (in incoming) join(p piece) bool {
	run, o, found := in.companion(p)
	if !found {
		return false
	}
	o.Pieces = append(o.Pieces, p)
	input := compose(run.Input, o)
	input.Due = p.Seen.Add(min(joinGap, o.First.Add(joinLimit).Sub(p.Seen)))
	return in.runner.Amend(in.tx, run, input)
}

// companion returns the sender's last run, if a piece arrives together with it.
func (in incoming) companion(p piece) (agent.Run, origin, bool) {
	for run := range in.runner.Work(in.tx, in.session()).Backward(in.tx) {
		o := originOf(run.Input)
		if run.Input.User != idText(in.user) || run.Input.Task != "" || len(o.Pieces) == 0 {
			continue
		}
		last, due := o.Pieces[len(o.Pieces)-1], run.Input.Due
		isGathering := p.Seen.Before(due)
		followsAtOnce := due.IsZero() && p.Waits && p.Seen.Sub(last.Seen) <= joinGap
		sentTogether := p.Sent-last.Sent <= sentGap
		sameAlbum := p.Album != "" && p.Album == last.Album
		return run, o, (isGathering || followsAtOnce) && sentTogether || sameAlbum
	}
	return agent.Run{}, origin{}, false
}

// endsPaste reports whether a piece is the rest of a text that the client split, whatever it opens with.
func (in incoming) endsPaste(p piece) bool {
	if _, stops := parseStop(p.Words); !stops {
		return false // It makes no difference.
	}
	_, o, found := in.companion(p)
	return found && units(o.Pieces[len(o.Pieces)-1].Text) >= splitLength
}

// edit changes the run that holds a message, if it is still queued.
func (in incoming) edit(message *models.Message) {
	edited := in.parse(message).piece
	for _, run := range in.runner.Work(in.tx, in.session()).Runs(in.tx) {
		o := originOf(run.Input)
		i := slices.IndexFunc(o.Pieces, func(p piece) bool { return p.ID == message.ID })
		if i < 0 || run.Status != agent.StatusQueued {
			continue
		}
		if in.stopPhrase(edited.Words) {
			return
		}
		held := &o.Pieces[i]
		held.Text, held.Words, held.Uploads = edited.Text, edited.Words, edited.Uploads
		in.runner.Amend(in.tx, run, compose(run.Input, o))
		return
	}
}

// compose gives an input the text and files of its origin's pieces.
func compose(input agent.Input, o origin) agent.Input {
	captions := len(slices.DeleteFunc(slices.Clone(o.Pieces), func(p piece) bool { return p.File == "" || p.Text == "" }))
	var text strings.Builder
	input.Uploads, input.Question = nil, ""
	for _, p := range o.Pieces {
		for _, upload := range p.Uploads {
			if !slices.ContainsFunc(input.Uploads, func(u agent.Upload) bool { return u.Source == upload.Source }) {
				input.Uploads = append(input.Uploads, upload)
			}
		}
		input.Question = strings.TrimSpace(input.Question + "\n" + p.Words)
		text.WriteString(p.Text)
		if captions > 1 && p.File != "" && p.Text != "" {
			fmt.Fprintf(&text, " [with file %d, %q]", len(input.Uploads), p.File)
		}
		if p.Text != "" && units(p.Text) != fullLength {
			text.WriteString("\n")
		}
	}
	if len(input.Uploads) == 0 {
		input.Question = ""
	}
	input.Text, input.Origin = strings.TrimSpace(text.String()), o.encode()
	return input
}

// Submit starts a run for an input that no message brought, such as a schedule's or
// an upload link's, in the chat of its origin. It reports whether the queue had room.
func (b *Bot) Submit(tx *storage.Tx, input agent.Input) bool {
	if !b.enqueue(tx, input) {
		return false
	}
	sayUploaded(tx, input)
	return true
}

// Session returns the one that Submit would put an input's run in.
func (b *Bot) Session(tx *storage.Tx, input agent.Input) string {
	return b.runner.Continue(tx, placeOf(tx, input).conversation())
}

// enqueue submits an input where it came from, and says so if it must wait or is
// refused. It reports whether the queue had room.
func (b *Bot) enqueue(tx *storage.Tx, input agent.Input) bool {
	p := placeOf(tx, input)
	input.Model, input.Language = b.chosenModel(p), string(p.language)
	run, ahead, err := b.runner.Submit(tx, b.runner.Continue(tx, p.conversation()), input)
	switch {
	case err != nil && input.Task == agent.TaskScheduled:
		p.say(notices.ScheduleMiss.With(input.Text))
	case err != nil:
		sayRefused(p, input.User)
	case ahead.Active != nil && input.Watch == nil:
		b.sayQueued(p, run, ahead)
	}
	return err == nil
}

// chosenModel returns the chat's, or "" for the default.
func (b *Bot) chosenModel(p place) string {
	if len(b.config.Models) < 2 {
		return ""
	}
	chat, _ := chats.Get(p.tx, p.home)
	return chat.Model
}

// sayRefused has one notice stand for all of a user's refused messages that none has told of yet.
func sayRefused(p place, user string) {
	tally := "refused:" + p.conversation() + ":" + user
	earlier := outbox.Retract(p.tx, p.to, tally)
	group := p.text(notices.QueueFull)
	if earlier > 0 {
		group = p.text(notices.QueueFlooded.With(earlier))
	}
	group[0].Tally, group[0].Count = tally, earlier+1
	p.reply(group)
}

func (b *Bot) sayQueued(p place, run agent.Run, ahead runner.Work) {
	buttons := row(p.button(notices.Cancel, verbCancel, run.ID))
	if runner.Steers(run, *ahead.Active) {
		buttons = slices.Insert(buttons, 0, p.button(notices.SendNow, verbSteer, run.ID))
	}
	group := p.text(notices.Queued(ahead)).With(buttons)
	group[0].Silent, group[0].WhileQueued = true, run.ID
	if ahead.Active.Status == agent.StatusWaiting {
		group = append(group, b.approvalRequest(p, *ahead.Active)...)
	}
	p.reply(group)
}

// closeQueueNotice takes away the buttons of sayQueued once its run has started or been dropped.
func closeQueueNotice(tx *storage.Tx, run agent.Run) {
	if run.Status != agent.StatusQueued {
		outbox.LeftQueue(tx, run.ID)
	}
}
