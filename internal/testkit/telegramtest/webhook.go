package telegramtest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// webhook posts updates to the bot. It retries as Telegram does, but waits at most a second.
type webhook struct {
	url, secret string
	loopback    bool                 // nothing is posted to any other address
	lanes       map[string][]*update // each has a goroutine
	ctx         context.Context
	cancel      context.CancelFunc
}

var secretToken = regexp.MustCompile(`^[\w-]{0,256}$`)

// AwaitWebhook waits until the bot has set a webhook, and returns its URL and secret.
func (s *Server) AwaitWebhook() (url, secret string) {
	s.t.Helper()
	s.await(&s.queue.changed, "a webhook", func() bool {
		if hook := s.queue.webhook; hook != nil {
			url, secret = hook.url, hook.secret
		}
		return url != ""
	})
	return url, secret
}

// setWebhook serves deleteWebhook too, which is setWebhook with no URL.
// Unlike Telegram it takes plain HTTP and any port for a loopback address.
func (s *Server) setWebhook(r *request) (string, *Fault) {
	q, next := &s.queue, &webhook{url: r.params["url"], secret: r.params["secret_token"], lanes: map[string][]*update{}}
	if u, err := url.Parse(next.url); err == nil {
		address, _ := netip.ParseAddr(u.Hostname())
		next.loopback = address.IsLoopback() || u.Hostname() == "localhost"
	}
	switch {
	case next.url != "" && !next.loopback && !strings.HasPrefix(next.url, "https://"):
		return "", badRequest("bad webhook: An HTTPS URL must be provided for webhook")
	case !secretToken.MatchString(next.secret):
		return "", badRequest("secret token contains unallowed characters")
	}
	_ = json.Unmarshal([]byte(r.params["allowed_updates"]), &q.allowed) // absent or unreadable, the last list stays
	drop := r.params["drop_pending_updates"] == "true"
	if old := q.webhook; old != nil {
		if old.url == next.url && old.secret == next.secret && !drop {
			return "true", nil
		}
		old.cancel()
		for _, lane := range old.lanes {
			q.pending = append(q.pending, lane...)
		}
		q.sort()
	}
	if drop {
		q.confirm(len(q.updates) + 1)
	}
	if q.webhook = nil; next.url != "" {
		next.ctx, next.cancel = context.WithCancel(s.ctx)
		q.webhook = next
	}
	s.dispatch()
	return "true", nil
}

// dispatch hands the pending updates to whoever takes them: a waiting poll, or the webhook's lanes.
func (s *Server) dispatch() {
	q, hook := &s.queue, s.queue.webhook
	q.changed.fire()
	if hook == nil || !hook.loopback || q.batches > 0 {
		return
	}
	q.pending = slices.DeleteFunc(q.pending, func(u *update) bool {
		if !q.allows(u.kind) {
			return false
		}
		if hook.lanes[u.lane] = append(hook.lanes[u.lane], u); len(hook.lanes[u.lane]) == 1 {
			s.posting.Go(func() { s.drain(hook, u) })
		}
		return true
	})
}

// drain posts a lane's updates in order, from its first, each until the bot answers 2xx.
func (s *Server) drain(hook *webhook, u *update) {
	for u != nil {
		for wait := time.Duration(0); !s.push(hook, u); wait = min(2*wait+50*time.Millisecond, time.Second) {
			select {
			case <-time.After(wait):
			case <-hook.ctx.Done():
				return
			}
		}
		s.change(func() {
			done := u
			if u = nil; hook.ctx.Err() != nil {
				return // the lanes are pending again
			}
			done.confirm()
			if hook.lanes[done.lane] = hook.lanes[done.lane][1:]; len(hook.lanes[done.lane]) > 0 {
				u = hook.lanes[done.lane][0]
			}
		})
	}
}

func (s *Server) push(hook *webhook, u *update) (accepted bool) {
	request, err := http.NewRequestWithContext(hook.ctx, http.MethodPost, hook.url, strings.NewReader(u.json))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/json")
	if hook.secret != "" {
		request.Header.Set("X-Telegram-Bot-Api-Secret-Token", hook.secret)
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode/100 == 2
}
