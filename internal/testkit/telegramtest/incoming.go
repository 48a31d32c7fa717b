package telegramtest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"
)

// Option adds something to a user's message.
type Option func(*incoming)

// incoming is a user's message.
type incoming struct {
	id        int
	date      int64
	user      int64
	threadID  int // of its topic
	text      string
	rich      bool
	anonymous bool
	replyTo   int
	file      *file
	size      int
	fields    string // more JSON, each field after a comma
}

// Document attaches a file. With any file, the message's text is its caption.
func Document(name string, data []byte) Option { return attach("document", name, data) }

// Photo attaches a picture. It comes in two sizes, of which the larger has the data.
func Photo(data []byte) Option { return attach("photo", "", data) }

// Voice attaches a voice note, whose path ends in .oga.
func Voice(data []byte) Option { return attach("voice", "", data) }

func attach(kind, name string, data []byte) Option {
	return func(m *incoming) { m.file = &file{kind: kind, name: name, data: data} }
}

// Size has the attached file count as this many bytes, whatever its data.
func Size(bytes int) Option { return func(m *incoming) { m.size = bytes } }

// Album makes the message one item of the album with this id.
func Album(id string) Option { return Fields(`"media_group_id":` + quote(id)) }

// Forwarded makes the message a forward of something by the named sender.
func Forwarded(sender string) Option {
	return Fields(fmt.Sprintf(`"forward_origin":{"type":"user","date":%d,"sender_user":{"id":999,"is_bot":false,"first_name":%s}}`,
		time.Now().Unix(), quote(sender)))
}

// ReplyTo makes the message a reply: to the bot's Message.ID, or to the id that Say returned.
func ReplyTo(messageID int) Option { return func(m *incoming) { m.replyTo = messageID } }

// Quote is the part of the replied-to message that the user selected.
func Quote(text string) Option {
	return Fields(`"quote":{"position":0,"is_manual":true,"text":` + quote(text) + `}`)
}

// Rich sends the text as a rich_message, a paragraph a line, with no text field.
func Rich() Option { return func(m *incoming) { m.rich = true } }

// Anonymous sends the message in the group's name, as an anonymous admin does.
func Anonymous() Option { return func(m *incoming) { m.anonymous = true } }

// Fields adds JSON fields, such as `"dice":{"value":6}`.
func Fields(json string) Option { return func(m *incoming) { m.fields += "," + json } }

// Say sends a message, and returns the id of both it and its update. The text may be empty.
func (c *Chat) Say(text string, options ...Option) int {
	c.s.t.Helper()
	m := &incoming{date: time.Now().Unix(), user: c.user, text: text}
	if c.topic != General {
		m.threadID = c.topic
	}
	for _, option := range options {
		option(m)
	}
	return c.s.enqueue(func(id int) string {
		m.id, c.room.received[id] = id, m
		if m.file != nil {
			c.s.store(m.file, cmp.Or(m.size, len(m.file.data)))
		}
		return `"message":{` + c.s.describe(c.room, m) + c.s.replied(c.room, m) + `}`
	})
}

// Upload is Say with a Document.
func (c *Chat) Upload(name string, data []byte, caption string, options ...Option) int {
	return c.Say(caption, append([]Option{Document(name, data)}, options...)...)
}

// Send is Say with nothing but Fields.
func (c *Chat) Send(fields string) int {
	c.s.t.Helper()
	return c.Say("", Fields(fields))
}

// Edit changes the text or caption of a message that Say sent, and returns the new update's id.
func (c *Chat) Edit(messageID int, text string) int {
	return c.s.enqueue(func(int) string {
		m := c.room.received[messageID]
		m.text = text
		return fmt.Sprintf(`"edited_message":{%s%s,"edit_date":%d}`, c.s.describe(c.room, m), c.s.replied(c.room, m), time.Now().Unix())
	})
}

// describe returns a message's JSON fields, but for what it replies to.
func (s *Server) describe(room *room, m *incoming) string {
	from := s.user(m.user)
	if m.anonymous {
		from = `{"id":1087968824,"is_bot":true,"first_name":"Group","username":"GroupAnonymousBot"},"sender_chat":` + room.json()
	}
	fields := envelope(room, m.id, m.date, from, m.threadID) + m.fields
	switch {
	case m.file != nil:
		return fields + m.file.json() + textFields("caption", "caption_entities", m.text)
	case m.rich:
		var blocks []string
		for line := range strings.SplitSeq(m.text, "\n") {
			blocks = append(blocks, `{"type":"paragraph","text":`+quote(line)+`}`)
		}
		return fields + `,"rich_message":{"blocks":[` + strings.Join(blocks, ",") + `]}`
	}
	return fields + textFields("text", "entities", m.text)
}

func envelope(room *room, id int, date int64, from string, threadID int) string {
	fields := fmt.Sprintf(`"message_id":%d,"date":%d,"from":%s,"chat":%s`, id, date, from, room.json())
	if threadID != 0 {
		fields += fmt.Sprintf(`,"message_thread_id":%d,"is_topic_message":true`, threadID)
	}
	return fields
}

// replied returns the fields for what a message replies to. In a topic that is by default the topic's
// creation; outside one, a reply in a group has a thread id that names no topic.
func (s *Server) replied(room *room, m *incoming) string {
	var target string
	switch p, earlier := room.post(m.replyTo), room.received[m.replyTo]; {
	case p != nil:
		target = s.describeSent(room, *p.now())
	case earlier != nil:
		target = s.describe(room, earlier)
	case m.replyTo != 0:
		s.t.Errorf("chat %d has no message %d to reply to", room.id, m.replyTo)
		return ""
	case m.threadID != 0:
		target = envelope(room, m.threadID, m.date, s.user(m.user), m.threadID) + `,"forum_topic_created":{"name":"Topic","icon_color":7322096}`
	default:
		return ""
	}
	fields := `,"reply_to_message":{` + target + `}`
	if room.id < 0 && m.threadID == 0 {
		fields += fmt.Sprintf(`,"message_thread_id":%d`, m.replyTo)
	}
	return fields
}

var marked = regexp.MustCompile(`(?:^|[^\pL\pN_/<>])(/\w{1,64}(?:@\w{3,32})?|@\w{3,32})\b(/?)`)

// textFields marks the commands and mentions in a text, in UTF-16 units. A path such as /var/log is none.
func textFields(name, entitiesName, text string) string {
	var entities []string
	for _, at := range marked.FindAllStringSubmatchIndex(text, -1) {
		if start, end := at[2], at[3]; end == at[1] {
			kind := "bot_command"
			if text[start] == '@' {
				kind = "mention"
			}
			offset := len(utf16.Encode([]rune(text[:start])))
			entities = append(entities, fmt.Sprintf(`{"type":%q,"offset":%d,"length":%d}`, kind, offset, end-start))
		}
	}
	fields := optional(name, text)
	if entities != nil {
		fields += fmt.Sprintf(`,%q:[%s]`, entitiesName, strings.Join(entities, ","))
	}
	return fields
}

// optional returns a JSON field after a comma, or nothing for an empty value.
func optional(name, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(`,%q:%s`, name, quote(value))
}
