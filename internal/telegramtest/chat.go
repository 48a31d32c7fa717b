package telegramtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

// Message is something that the bot sent.
type Message struct {
	Text     string   // as the user sees it; a document's caption
	Raw      string   // as sent
	Links    []string // the targets of the links that Telegram kept
	Entities int      // Telegram silently drops those past the hundredth
	ReplyTo  int      // a user's message has the id of the update that brought it
	ThreadID int
	FileName string
	File     []byte
}

// room is what Telegram knows of a chat.
type room struct {
	id          int64
	messages    map[int64]bool // the ids that can be replied to
	topics      map[int64]bool
	sent        []Message
	read        map[int]bool // by position in sent
	actions     int
	actionsRead int
}

func (s *Server) room(id int64) *room {
	if s.rooms[id] == nil {
		s.rooms[id] = &room{id: id, messages: map[int64]bool{}, topics: map[int64]bool{}, read: map[int]bool{}}
	}
	return s.rooms[id]
}

func (r *room) receive(message gjson.Result) {
	r.messages[message.Get("message_id").Int()] = true
	if message.Get("is_topic_message").Bool() {
		r.topics[message.Get("message_thread_id").Int()] = true
	}
}

func (r *room) json() string {
	if r.id < 0 {
		return fmt.Sprintf(`{"id":%d,"type":"supergroup","title":"Group"}`, r.id)
	}
	return fmt.Sprintf(`{"id":%d,"type":"private","first_name":"User %[1]d"}`, r.id)
}

// Chat is one user's view of a chat. The users of a group share what has been read.
type Chat struct {
	s    *Server
	room *room
	user int64
}

// Chat returns a user's private chat with the bot, which cannot write there until the user has.
func (s *Server) Chat(userID int64) *Chat {
	return s.Group(userID, userID)
}

// Group returns a user's view of a supergroup, whose id is negative.
func (s *Server) Group(chatID, userID int64) *Chat {
	c := &Chat{s: s, user: userID}
	s.change(func() { c.room = s.room(chatID) })
	return c
}

// Say sends a text and returns the update's id.
func (c *Chat) Say(text string) int {
	return c.Send(textFields("text", "entities", text))
}

// Upload sends a document and returns the update's id.
func (c *Chat) Upload(name string, data []byte, caption string) int {
	var id string
	c.s.change(func() {
		id = fmt.Sprintf("file_%d", len(c.s.files))
		c.s.files[id] = data
	})
	fields := fmt.Sprintf(`"document":{"file_id":%q,"file_unique_id":"unique_%[1]s","file_name":%[2]s,"file_size":%d}`,
		id, quote(name), len(data))
	if caption != "" {
		fields += "," + textFields("caption", "caption_entities", caption)
	}
	return c.Send(fields)
}

// Send sends a message with the given JSON fields, such as `"dice":{"value":6}`, and returns the update's id.
func (c *Chat) Send(fields string) int {
	c.s.t.Helper()
	return c.s.enqueue(func(id int) string {
		from := fmt.Sprintf(`{"id":%d,"is_bot":false,"first_name":"User %[1]d","language_code":"en"}`, c.user)
		return fmt.Sprintf(`"message":{"message_id":%d,"date":%d,"from":%s,"chat":%s,%s}`,
			id, time.Now().Unix(), from, c.room.json(), fields)
	})
}

var command = regexp.MustCompile(`(?:^|[^\pL\pN_/<>])(/\w{1,64}(?:@\w{3,32})?)\b(/?)`)

// textFields marks the commands in a text, in UTF-16 units. A path such as /var/log is none.
func textFields(name, entitiesName, text string) string {
	var entities []string
	for _, at := range command.FindAllStringSubmatchIndex(text, -1) {
		if start, end := at[2], at[3]; end == at[1] {
			offset := len(utf16.Encode([]rune(text[:start])))
			entities = append(entities, fmt.Sprintf(`{"type":"bot_command","offset":%d,"length":%d}`, offset, end-start))
		}
	}
	fields := fmt.Sprintf(`%q:%s`, name, quote(text))
	if entities != nil {
		fields += fmt.Sprintf(`,%q:[%s]`, entitiesName, strings.Join(entities, ","))
	}
	return fields
}

// Next waits for the bot's first unread message, and marks it read.
func (c *Chat) Next() Message {
	c.s.t.Helper()
	return c.Await("")
}

// Await waits for the bot's first unread message whose Text contains substring, and marks only that one read.
func (c *Chat) Await(substring string) (found Message) {
	c.s.t.Helper()
	c.s.await(fmt.Sprintf("a message with %q in chat %d", substring, c.room.id), func() bool {
		for i, m := range c.room.sent {
			if !c.room.read[i] && strings.Contains(m.Text, substring) {
				found, c.room.read[i] = m, true
				return true
			}
		}
		return false
	})
	return found
}

// Messages returns all that the bot has sent here, read or not.
func (c *Chat) Messages() []Message {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return slices.Clone(c.room.sent)
}

// Actions counts the chat actions, such as typing, that the bot has sent here.
func (c *Chat) Actions() int {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return c.room.actions
}

// AwaitAction waits for a chat action that no earlier call has waited for.
func (c *Chat) AwaitAction() {
	c.s.t.Helper()
	c.s.await(fmt.Sprintf("an action in chat %d", c.room.id), func() bool {
		if c.room.actionsRead == c.room.actions {
			return false
		}
		c.room.actionsRead++
		return true
	})
}
