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
	json      string
	confirmed bool
	forced    bool // redelivered: no offset confirms it before it has been handed out again
}

type queue struct {
	updates []*update // every one so far; an id is the position from 1
	allowed []string
	batches int // while one is open, polls see nothing
	webhook bool
	waiting *request // the long poll that no later one has ended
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
		s.queue.updates = append(s.queue.updates, &u)
		if message := gjson.Get(u.json, "message"); message.IsObject() {
			s.room(message.Get("chat.id").Int()).receive(message)
		}
	})
	if !json.Valid([]byte(u.json)) {
		s.t.Fatalf("the update is not JSON: %s", u.json)
	}
	return u.id
}

// Batch makes the updates that f queues visible all at once.
func (s *Server) Batch(f func()) {
	s.change(func() { s.queue.batches++ })
	defer s.change(func() { s.queue.batches-- })
	f()
}

// Redeliver hands an update out again, whatever the bot's offset, as if its confirmation had been lost.
func (s *Server) Redeliver(updateID int) {
	s.change(func() {
		u := s.queue.updates[updateID-1]
		u.confirmed, u.forced = false, true
	})
}

// Confirmed reports whether Telegram has let go of an update.
func (s *Server) Confirmed(updateID int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queue.updates[updateID-1].confirmed
}

// WaitConfirmed waits until a poll has confirmed an update.
func (s *Server) WaitConfirmed(updateID int) {
	s.t.Helper()
	s.await(fmt.Sprintf("update %d to be confirmed", updateID), func() bool { return s.queue.updates[updateID-1].confirmed })
}

func (s *Server) getUpdates(r *request) (string, *Fault) {
	q := &s.queue
	limit := int(min(max(cmp.Or(r.number("limit"), 100), 1), 100))
	timeout := time.Duration(min(r.number("timeout"), 50)) * time.Second
	var batch []string
	var refusal *Fault
	s.change(func() {
		if q.webhook {
			refusal = conflict("can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
			return
		}
		_ = json.Unmarshal([]byte(r.params["allowed_updates"]), &q.allowed) // absent or unreadable, the last list stays
		q.confirm(int(r.number("offset")))
		if batch = q.take(limit); batch == nil && timeout > 0 {
			q.waiting = r
		}
	})
	if refusal == nil && batch == nil && timeout > 0 {
		ctx, cancel := context.WithTimeout(r.ctx, timeout)
		defer cancel()
		s.until(ctx.Done(), func() bool {
			switch {
			case q.webhook:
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
	for _, u := range q.updates {
		u.confirmed = u.confirmed || u.id < offset && !u.forced
	}
}

func (q *queue) take(limit int) (batch []string) {
	for _, u := range q.updates {
		if u.confirmed || q.batches > 0 || len(batch) == limit || !q.allows(u.kind) {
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

// setWebhook serves deleteWebhook too, which is setWebhook with no URL. Nothing is posted to the URL.
func (s *Server) setWebhook(r *request) (string, *Fault) {
	url := r.params["url"]
	if url != "" && !strings.HasPrefix(url, "https://") {
		return "", badRequest("bad webhook: An HTTPS URL must be provided for webhook")
	}
	s.queue.webhook = url != ""
	if r.params["drop_pending_updates"] == "true" {
		s.queue.confirm(len(s.queue.updates) + 1)
	}
	return "true", nil
}

func conflict(why string) *Fault {
	return &Fault{Code: http.StatusConflict, Description: "Conflict: " + why}
}
