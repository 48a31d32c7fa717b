package telegramtest

import (
	"fmt"
	"net/http"
	"time"
)

// AddBot has the user add the bot to a group, and returns the id of the my_chat_member update.
func (c *Chat) AddBot() int {
	return c.s.enqueue(func(int) string {
		c.room.closed, c.room.left = nil, false
		return c.membership("left", "member")
	})
}

// Block has the user block the bot, or remove it from a group, and returns the id of the my_chat_member update.
func (c *Chat) Block() int {
	return c.s.enqueue(func(int) string {
		c.room.closed = forbidden("bot was blocked by the user").expect()
		if c.room.id < 0 {
			c.room.closed = forbidden("bot was kicked from the supergroup chat").expect()
		}
		return c.membership("member", "kicked")
	})
}

func (c *Chat) membership(from, to string) string {
	return fmt.Sprintf(`"my_chat_member":{"chat":%s,"from":%s,"date":%d,"old_chat_member":{"user":%s,"status":%q},"new_chat_member":{"user":%[4]s,"status":%[6]q}}`,
		c.room.json(), c.s.user(c.user), time.Now().Unix(), c.s.me(), from, to)
}

// Migrate upgrades a group, says so in the old chat and the new, and returns the view of the new.
// From then on a send to the old id is refused with the new one.
func (c *Chat) Migrate(newID int64) *Chat {
	next := c.s.Group(newID, c.user)
	c.s.change(func() {
		c.room.closed = badRequest("group chat was upgraded to a supergroup chat").expect()
		c.room.closed.MigrateTo = newID
	})
	c.Send(fmt.Sprintf(`"migrate_to_chat_id":%d`, newID))
	next.Send(fmt.Sprintf(`"migrate_from_chat_id":%d`, c.room.id))
	return next
}

// AwaitLeave waits until the bot has left the group.
func (c *Chat) AwaitLeave() {
	c.s.t.Helper()
	c.await("the bot to leave", func() bool { return c.room.left })
}

func (s *Server) leaveChat(r *request) (string, *Fault) {
	room, refusal := s.destination(r)
	switch {
	case refusal != nil:
		return "", refusal
	case room.id > 0:
		return "", badRequest("chat member status can't be changed in private chats")
	}
	room.closed, room.left = forbidden("bot is not a member of the supergroup chat"), true
	return "true", nil
}

func forbidden(why string) *Fault {
	return &Fault{Code: http.StatusForbidden, Description: "Forbidden: " + why}
}
