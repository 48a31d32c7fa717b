package telegramtest

import (
	"fmt"
	"slices"
	"strings"
)

// Draft is one call of sendMessageDraft.
type Draft struct {
	ID       int
	Text     string // as the user sees it; empty shows a placeholder
	Raw      string // as sent
	ThreadID int
	CanStop  bool
}

// RefuseDrafts has every later draft refused, which does not fail the test.
func (s *Server) RefuseDrafts() {
	s.change(func() { s.noDrafts = true })
}

// Drafts returns all the drafts that the bot has shown here.
func (c *Chat) Drafts() []Draft {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.room.drafts), func(d Draft) bool { return !c.sees(d.ThreadID) })
}

// AwaitDraft waits for the first unread draft whose Text contains substring, and marks only that one read.
func (c *Chat) AwaitDraft(substring string) (found Draft) {
	c.s.t.Helper()
	c.await(fmt.Sprintf("a draft with %q", substring), func() bool {
		for i, d := range c.room.drafts {
			if !c.room.draftsRead[i] && c.sees(d.ThreadID) && strings.Contains(d.Text, substring) {
				found, c.room.draftsRead[i] = d, true
				return true
			}
		}
		return false
	})
	return found
}

// CanSend reports whether a user on Android could send a message. There, a draft
// disables the button until a message arrives that starts with the draft's text.
func (c *Chat) CanSend() bool {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return c.room.liveDraft == nil
}

// StopDraft presses a draft's stop button, and returns the update's id.
func (c *Chat) StopDraft(d Draft) int {
	c.s.t.Helper()
	if !d.CanStop {
		c.s.t.Fatalf("the draft %.200q has no stop button", d.Text)
	}
	var thread string
	if d.ThreadID != 0 {
		thread = fmt.Sprintf(`,"message_thread_id":%d`, d.ThreadID)
	}
	return c.s.enqueue(func(int) string {
		return fmt.Sprintf(`"stopped_message_generation":{"chat":%s,"draft_id":"%d"%s}`, c.room.json(), d.ID, thread)
	})
}

func (s *Server) sendMessageDraft(r *request) (string, *Fault) {
	room, refusal := s.destination(r)
	switch {
	case refusal != nil:
		return "", refusal
	case room.id < 0:
		return "", badRequest("TEXTDRAFT_PEER_INVALID")
	case s.noDrafts:
		return "", badRequest("TEXTDRAFT_PEER_INVALID").expect()
	case r.number("draft_id") == 0:
		return "", badRequest("RANDOM_ID_INVALID")
	}
	var m Message
	if r.params["text"] != "" {
		if m, refusal = parseMessage(r.params["text"], r.params["parse_mode"]); refusal != nil {
			return "", refusal
		}
	}
	room.drafts = append(room.drafts, Draft{int(r.number("draft_id")), m.Text, m.Raw, r.threadID(), r.params["can_stop"] == "true"})
	room.liveDraft = new(room.drafts[len(room.drafts)-1])
	return "true", nil
}
