package telegramtest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// kinds are the updates that allowed_updates filters. One of a kind not listed always arrives,
// so that a test can show the bot something it has never heard of.
var kinds = []string{
	"message", "edited_message", "channel_post", "edited_channel_post", "callback_query", "inline_query",
	"message_reaction", "my_chat_member", "chat_member", "stopped_message_generation",
}

type update struct {
	id        int
	kind      string
	lane      string // a webhook gets the updates of one lane in order
	json      string
	confirmed bool
	forced    bool // redelivered: no offset confirms it before it has been handed out again
	changed   signal
}

func (u *update) confirm() {
	u.confirmed = true
	u.changed.fire()
}

type queue struct {
	changed signal
	updates []*update // every one so far; an id is the position from 1
	pending []*update // by id: those that are neither confirmed nor in a webhook's lane
	allowed []string
	batches int // while one is open, the bot gets nothing
	webhook *webhook
	waiting *request // the long poll that no later one has ended
}

func (q *queue) sort() {
	slices.SortFunc(q.pending, func(a, b *update) int { return a.id - b.id })
}

// Raw queues an update with the given JSON fields, such as `"poll":{"id":"1"}`, and returns its id.
func (s *Server) Raw(fields string) int {
	s.t.Helper()
	return s.enqueue(func(int) string { return fields })
}

func (s *Server) enqueue(fields func(id int) string) int {
	s.t.Helper()
	var u update
	s.change(func() {
		u.id = len(s.queue.updates) + 1
		own := fields(u.id)
		u.kind = gjson.Get("{"+own+"}", "@keys.0").Str
		u.json = fmt.Sprintf(`{"update_id":%d,%s}`, u.id, own)
		u.lane = "chat " + gjson.Get(u.json, u.kind+".chat.id").Raw
		if u.kind == "callback_query" {
			u.lane = "taps " + gjson.Get(u.json, "callback_query.from.id").Raw
		}
		s.queue.updates, s.queue.pending = append(s.queue.updates, &u), append(s.queue.pending, &u)
		if message := gjson.Get(u.json, "message"); message.IsObject() {
			s.room(message.Get("chat.id").Int()).receive(message)
		}
		s.dispatch()
	})
	if !json.Valid([]byte(u.json)) {
		s.t.Fatalf("the update is not JSON: %s", u.json)
	}
	return u.id
}

// receive learns what it can from a message that may have been written by hand.
func (r *room) receive(message gjson.Result) {
	if id := int(message.Get("message_id").Int()); !r.has(id) {
		r.received[id] = nil
	}
	if message.Get("is_topic_message").Bool() {
		r.topics[int(message.Get("message_thread_id").Int())] = true
	}
}

// Batch makes the updates that f queues visible all at once.
func (s *Server) Batch(f func()) {
	s.change(func() { s.queue.batches++ })
	defer s.change(func() {
		s.queue.batches--
		s.dispatch()
	})
	f()
}

// Redeliver hands an update out again, whatever the bot's offset, as if its confirmation had been lost.
func (s *Server) Redeliver(updateID int) {
	s.change(func() {
		u := s.queue.updates[updateID-1]
		if u.confirmed {
			s.queue.pending = append(s.queue.pending, u)
			s.queue.sort()
		}
		u.confirmed, u.forced = false, true
		s.dispatch()
	})
}

// Confirmed reports whether Telegram has let go of an update.
func (s *Server) Confirmed(updateID int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queue.updates[updateID-1].confirmed
}

// WaitConfirmed waits until a poll has confirmed an update, or the webhook has accepted it.
func (s *Server) WaitConfirmed(updateID int) {
	s.t.Helper()
	var u *update
	s.change(func() { u = s.queue.updates[updateID-1] })
	s.await(&u.changed, fmt.Sprintf("update %d to be confirmed", updateID), func() bool { return u.confirmed })
}

func (s *Server) getUpdates(r *request) (string, *Fault) {
	q := &s.queue
	limit := int(min(max(cmp.Or(r.number("limit"), 100), 1), 100))
	timeout := time.Duration(min(r.number("timeout"), 50)) * time.Second
	var batch []string
	var refusal *Fault
	s.change(func() {
		if q.webhook != nil {
			refusal = conflict("can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
			return
		}
		_ = json.Unmarshal([]byte(r.params["allowed_updates"]), &q.allowed) // absent or unreadable, the last list stays
		q.confirm(int(r.number("offset")))
		if batch = q.take(limit); batch == nil && timeout > 0 {
			q.waiting = r
			q.changed.fire()
		}
	})
	if refusal == nil && batch == nil && timeout > 0 {
		ctx, cancel := context.WithTimeout(r.ctx, timeout)
		defer cancel()
		s.until(&q.changed, ctx.Done(), func() bool {
			switch {
			case q.webhook != nil:
				refusal = conflict("terminated by setWebhook request")
			case q.waiting != r:
				refusal = conflict("terminated by other getUpdates request; make sure that only one bot instance is running")
			default:
				batch = q.take(limit)
			}
			return refusal != nil || batch != nil
		})
	}
	return "[" + strings.Join(batch, ",") + "]", refusal
}

// confirm lets go of the updates below offset; a negative one counts from the end.
func (q *queue) confirm(offset int) {
	if offset < 0 {
		offset += len(q.updates) + 1
	}
	q.pending = slices.DeleteFunc(q.pending, func(u *update) bool {
		if u.id < offset && !u.forced {
			u.confirm()
		}
		return u.confirmed
	})
}

func (q *queue) take(limit int) (batch []string) {
	for _, u := range q.pending {
		if q.batches > 0 || len(batch) == limit {
			break
		}
		if !q.allows(u.kind) {
			continue
		}
		u.forced = false
		batch = append(batch, u.json)
	}
	return batch
}

func (q *queue) allows(kind string) bool {
	if len(q.allowed) == 0 {
		return kind != "chat_member" && kind != "message_reaction"
	}
	return slices.Contains(q.allowed, kind) || !slices.Contains(kinds, kind)
}

func conflict(why string) *Fault {
	return &Fault{Code: http.StatusConflict, Description: "Conflict: " + why}
}
