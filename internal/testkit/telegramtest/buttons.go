package telegramtest

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Button is one button of an inline keyboard. It has one of Data, URL and Copy.
type Button struct {
	Label string
	Row   int
	Data  string // callback_data
	URL   string
	Copy  string // what copy_text copies
}

// Labels returns the labels of the message's buttons.
func (m Message) Labels() (labels []string) {
	for _, button := range m.Buttons {
		labels = append(labels, button.Label)
	}
	return labels
}

// AwaitButtons waits until a message has other buttons than m has, or is deleted, and returns it.
func (c *Chat) AwaitButtons(m Message) Message {
	c.s.t.Helper()
	return c.AwaitChange(m, func(now Message) bool { return now.Deleted || !slices.Equal(now.Buttons, m.Buttons) })
}

// Tap presses a button and waits for the text, often empty, with which the bot answers.
func (c *Chat) Tap(m Message, label string) string {
	c.s.t.Helper()
	return c.AwaitAnswer(c.Press(m, label))
}

// Press presses a button and returns the update's id. The button is taken from m, not from the
// message as it now stands, so an old or altered m is a stale or forged tap.
func (c *Chat) Press(m Message, label string) int {
	c.s.t.Helper()
	at := slices.IndexFunc(m.Buttons, func(b Button) bool { return b.Label == label && b.Data != "" })
	if at < 0 {
		c.s.t.Fatalf("no callback button %q among %q under %.200q", label, m.Labels(), m.Text)
	}
	return c.s.enqueue(func(id int) string {
		c.s.taps[id] = &tap{room: c.room}
		return fmt.Sprintf(`"callback_query":{"id":"%d","from":%s,"message":{%s},"chat_instance":"%d","data":%s}`,
			id, c.s.user(c.user), c.s.describeSent(c.room, m), c.room.id, quote(m.Buttons[at].Data))
	})
}

// AwaitAnswer waits for the bot's answer to a Press, and returns its text.
func (c *Chat) AwaitAnswer(updateID int) (text string) {
	c.s.t.Helper()
	c.await("the answer to a tap", func() bool {
		text = c.s.taps[updateID].answer
		return c.s.taps[updateID].answered
	})
	return text
}

type tap struct {
	room     *room
	answered bool
	answer   string
}

func (s *Server) answerCallbackQuery(r *request) (string, *Fault) {
	tap := s.taps[int(r.number("callback_query_id"))]
	switch {
	case tap == nil || tap.answered:
		return "", badRequest("query is too old and response timeout expired or query ID is invalid")
	case utf8.RuneCountInString(r.params["text"]) > 200:
		return "", badRequest("MESSAGE_TOO_LONG")
	}
	tap.answered, tap.answer = true, r.params["text"]
	tap.room.changed.fire()
	return "true", nil
}

func parseButtons(raw string) (buttons []Button, refusal *Fault) {
	markup := gjson.Parse(raw)
	keyboard := markup.Get("inline_keyboard")
	if raw != "" && !markup.IsObject() {
		return nil, badRequest("object expected as reply markup")
	}
	if keyboard.Exists() && !keyboard.IsArray() {
		return nil, badRequest(`field "inline_keyboard" must be of type Array`)
	}
	for i, row := range keyboard.Array() {
		if !row.IsArray() {
			return nil, badRequest(`field "inline_keyboard" of the InlineKeyboardMarkup must be an Array of Arrays`)
		}
		for _, key := range row.Array() {
			b := Button{key.Get("text").Str, i, key.Get("callback_data").Str, key.Get("url").Str, key.Get("copy_text.text").Str}
			switch {
			case b.Label == "" || b.Data+b.URL+b.Copy == "":
				return nil, badRequest("can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard")
			case b.URL != "" && !linkable(b.URL):
				return nil, badRequest("inline keyboard button URL '" + b.URL + "' is invalid: Wrong HTTP URL")
			case len(b.Data) > 64:
				return nil, badRequest("BUTTON_DATA_INVALID")
			case utf8.RuneCountInString(b.Copy) > 256:
				return nil, badRequest("BUTTON_COPY_TEXT_INVALID")
			}
			buttons = append(buttons, b)
		}
	}
	return buttons, nil
}
