package outbox

import (
	"strings"

	"nightjar/agent"
	"nightjar/bot/internal/markup"
)

// Address is where a message goes.
type Address struct {
	Chat int64 `json:"chat"`
	// Thread is the topic, if any. General is none.
	Thread int `json:"thread,omitempty"`
	// ReplyTo is the message that it answers, if any.
	ReplyTo int `json:"reply_to,omitempty"`
}

// Entry is one call to Telegram: a text, unless a field says otherwise.
type Entry struct {
	ID string  `json:"id"`
	To Address `json:"to"`
	// HTML is the text, and Plain what is sent if Telegram refuses its markup.
	HTML    string     `json:"html,omitempty"`
	Plain   string     `json:"plain,omitempty"`
	Buttons [][]Button `json:"buttons,omitempty"`
	Silent  bool       `json:"silent,omitempty"`

	// Artifact is sent as a document, and so is Plain if there is a FileName.
	// Instead is sent if the document does not go through.
	Artifact *agent.Artifact `json:"artifact,omitempty"`
	FileName string          `json:"file_name,omitempty"`
	Instead  *Entry          `json:"instead,omitempty"`
	// Shown has the Artifact sent as a photo, a video or audio, by its kind.
	Shown bool `json:"photo,omitempty"`

	// Edit is the message that gets this entry's buttons, and its text if it has any.
	Edit int `json:"edit,omitempty"`
	// Name is that of a message which is edited once it has been sent; see Put.
	Name string `json:"name,omitempty"`
	// Tap is the callback query that Plain answers.
	Tap string `json:"tap,omitempty"`
	// Ends is the run whose preview this entry replaces.
	Ends string `json:"ends,omitempty"`

	// Urgent goes ahead of the entries that wait, and does not wait for the chat's pace.
	Urgent bool `json:"urgent,omitempty"`
	// WhileQueued names a run. The entry is dropped if that has left the queue by its turn; see also LeftQueue.
	WhileQueued string `json:"while_queued,omitempty"`
	// Tally, if set, marks an entry that stands for Count events of one kind; see Retract.
	Tally string `json:"tally,omitempty"`
	Count int    `json:"count,omitempty"`
}

// Button is one that sends Data when it is tapped.
type Button struct {
	Label string `json:"label"`
	Data  string `json:"data"`
}

// Group is entries that belong together.
type Group []Entry

// Markdown returns the entries for a model's text.
func Markdown(source string) Group { return fromParts(markup.Markdown(source)) }

// Notice returns the entries for a notice, which arrives exactly as written.
func Notice(notice agent.Notice) Group { return fromParts(markup.Text(string(notice))) }

// Code returns the entries for text that is shown, and copied, unaltered.
func Code(text string) Group {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return Markdown(fence + "\n" + text + "\n" + fence)
}

func fromParts(parts []markup.Part) Group {
	made := make(Group, len(parts))
	for i, part := range parts {
		made[i] = Entry{HTML: part.HTML, Plain: part.Plain}
	}
	return made
}

// Then adds more text, in the same message where that surely fits.
func (g Group) Then(more Group) Group {
	const maxBytes, maxTags = 4000, 2 * 90
	if len(g) > 0 && len(more) > 0 {
		last := &g[len(g)-1]
		if joined := last.HTML + "\n\n" + more[0].HTML; last.HTML != "" && last.Buttons == nil && len(joined) < maxBytes && strings.Count(joined, "<") < maxTags {
			last.HTML, last.Plain, more = joined, last.Plain+"\n\n"+more[0].Plain, more[1:]
		}
	}
	return append(g, more...)
}

// With puts rows of buttons under the last message. Empty rows are left out.
func (g Group) With(rows ...[]Button) Group {
	for _, row := range rows {
		if len(row) > 0 {
			g[len(g)-1].Buttons = append(g[len(g)-1].Buttons, row)
		}
	}
	return g
}

// Ending makes the group replace a run's preview.
func (g Group) Ending(runID string) Group {
	g[0].Ends = runID
	return g
}
