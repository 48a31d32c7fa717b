package telegramtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Message is something that the bot sent, as it stood at one moment.
type Message struct {
	ID       int
	Text     string   // as the user sees it; a document's caption
	Raw      string   // as sent
	Links    []string // the targets of the links that Telegram kept
	Entities int      // Telegram silently drops those past the hundredth
	ReplyTo  int      // a user's message has the id of the update that brought it
	ThreadID int
	FileName string
	File     []byte
	SentAs   string   // File's: document, photo, video or audio
	Buttons  []Button // row by row
	Silent   bool     // it came without a notification
	Edits    int      // of its text or its buttons, so far
	Deleted  bool
}

// progress reports whether the message is a line of progress: silent, and all in italics.
// Whether one is sent depends on the machine's speed, so only AwaitProgress and Progress see them.
func (m Message) progress() bool {
	return m.Silent && m.Entities == 1 && strings.HasPrefix(m.Raw, "<i>") && strings.HasSuffix(m.Raw, "</i>")
}

// post is a message of the bot's through time. Each text that it has had is a version.
type post struct {
	versions []Message
	read     int // how many versions
}

func (p *post) now() *Message { return &p.versions[len(p.versions)-1] }

// room is what Telegram knows of a chat.
type room struct {
	id          int64
	changed     signal
	received    map[int]*incoming // by message id; nil for one that came through Raw
	topics      map[int]bool
	posts       []*post // an id is firstSentID plus the position
	drafts      []Draft
	draftsRead  map[int]bool // by position
	liveDraft   *Draft       // as Android keeps it
	actions     int
	actionsRead int
	closed      *Fault // what the bot is told if it can no longer write here
	left        bool
}

func (s *Server) room(id int64) *room {
	if s.rooms[id] == nil {
		s.rooms[id] = &room{id: id, received: map[int]*incoming{}, topics: map[int]bool{}, draftsRead: map[int]bool{}}
	}
	return s.rooms[id]
}

// post returns nil unless id is that of a message of the bot's.
func (r *room) post(id int) *post {
	if id < firstSentID || id >= firstSentID+len(r.posts) {
		return nil
	}
	return r.posts[id-firstSentID]
}

func (r *room) has(id int) bool {
	if p := r.post(id); p != nil {
		return !p.now().Deleted
	}
	_, ok := r.received[id]
	return ok
}

func (r *room) json() string {
	switch {
	case r.id > 0:
		return fmt.Sprintf(`{"id":%d,"type":"private","first_name":"User %[1]d"}`, r.id)
	case r.closed != nil && r.closed.MigrateTo != 0:
		return fmt.Sprintf(`{"id":%d,"type":"group","title":"Group"}`, r.id)
	}
	return fmt.Sprintf(`{"id":%d,"type":"supergroup","title":"Group","is_forum":%t}`, r.id, len(r.topics) > 0)
}

// User is what Telegram tells a bot of a person. The name is "User <id>" and the language "en" if empty.
type User struct {
	ID       int64
	Name     string
	Username string
	Language string
}

// Introduce describes a user in all later updates.
func (s *Server) Introduce(user User) {
	s.change(func() { s.users[user.ID] = user })
}

func (s *Server) user(id int64) string {
	u := s.users[id]
	return fmt.Sprintf(`{"id":%d,"is_bot":false,"first_name":%s,"language_code":%q%s}`,
		id, quote(cmp.Or(u.Name, fmt.Sprint("User ", id))), cmp.Or(u.Language, "en"), optional("username", u.Username))
}

// General is the topic that every forum has. Its messages carry no topic id.
const General = 1

// Chat is one user's view of a chat, or of one topic in it. The users of a group share what has been read.
type Chat struct {
	s     *Server
	room  *room
	user  int64
	topic int // 0 writes to General and reads every topic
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

// As returns another user's view of the same chat and topic.
func (c *Chat) As(userID int64) *Chat {
	return &Chat{c.s, c.room, userID, c.topic}
}

// Topic makes the chat a forum, and returns a view that writes to one topic and reads only that.
func (c *Chat) Topic(id int) *Chat {
	c.s.change(func() { c.room.topics[id] = true })
	return &Chat{c.s, c.room, c.user, id}
}

func (c *Chat) sees(threadID int) bool {
	return c.topic == 0 || c.topic == cmp.Or(threadID, General)
}

func (c *Chat) await(what string, done func() bool) {
	c.s.t.Helper()
	c.s.await(&c.room.changed, fmt.Sprintf("%s in chat %d", what, c.room.id), done)
}

// Next waits for the bot's first unread message, and marks it read.
func (c *Chat) Next() Message {
	c.s.t.Helper()
	return c.Await("")
}

// Await waits for the bot's first unread message whose Text contains substring, and marks only that one read.
// A new text makes a message unread again. Of its unread texts the newest that matches is returned,
// so one that was soon replaced or deleted is still found.
func (c *Chat) Await(substring string) Message {
	c.s.t.Helper()
	return c.awaitText(substring, false)
}

// AwaitProgress is Await for a line of progress.
func (c *Chat) AwaitProgress(substring string) Message {
	c.s.t.Helper()
	return c.awaitText(substring, true)
}

func (c *Chat) awaitText(substring string, progress bool) (found Message) {
	c.s.t.Helper()
	c.await(fmt.Sprintf("a message with %q", substring), func() bool {
		for _, p := range c.room.posts {
			for i, m := range slices.Backward(p.versions[p.read:]) {
				if c.sees(m.ThreadID) && m.progress() == progress && strings.Contains(m.Text, substring) {
					found, p.read = m, p.read+i+1
					return true
				}
			}
		}
		return false
	})
	return found
}

// AwaitFile waits for the bot's first unread document of this name, and marks only that one read.
func (c *Chat) AwaitFile(name string) (found Message) {
	c.s.t.Helper()
	c.await("the file "+name, func() bool {
		for _, p := range c.room.posts {
			if found = *p.now(); p.read == 0 && c.sees(found.ThreadID) && found.FileName == name {
				p.read = len(p.versions)
				return true
			}
		}
		return false
	})
	return found
}

// AwaitChange waits until a message, as it now stands, satisfies done. done must not call the server.
func (c *Chat) AwaitChange(m Message, done func(now Message) bool) (now Message) {
	c.s.t.Helper()
	c.await(fmt.Sprintf("a change to %.80q", m.Text), func() bool {
		now = *c.room.post(m.ID).now()
		return done(now)
	})
	return now
}

// Messages returns all that the bot has sent here as it now stands: read or not, deleted or not.
func (c *Chat) Messages() []Message { return slices.DeleteFunc(c.posted(), Message.progress) }

// Progress is Messages for lines of progress.
func (c *Chat) Progress() []Message {
	return slices.DeleteFunc(c.posted(), func(m Message) bool { return !m.progress() })
}

func (c *Chat) posted() (messages []Message) {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	for _, p := range c.room.posts {
		if c.sees(p.now().ThreadID) {
			messages = append(messages, *p.now())
		}
	}
	return messages
}

// Actions counts the chat actions, such as typing, that the bot has sent here, in any topic.
func (c *Chat) Actions() int {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return c.room.actions
}

// AwaitAction waits for a chat action that no earlier call has waited for.
func (c *Chat) AwaitAction() {
	c.s.t.Helper()
	c.await("an action", func() bool {
		if c.room.actionsRead == c.room.actions {
			return false
		}
		c.room.actionsRead++
		return true
	})
}
