package outbox

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nightjar/bot/internal/telegram"
	"nightjar/internal/leader"
	tg "nightjar/internal/testkit/telegramtest"
	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

// post is an outbox between a real store and a fake Telegram.
type post struct {
	*testing.T
	records  storage.Records
	telegram *tg.Server
}

func newPost(t *testing.T) post {
	t.Parallel()
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = records.Close() })
	return post{t, records, tg.New(t)}
}

// chat returns that of a user who has written, since a bot cannot write first.
func (p post) chat(user int64) *tg.Chat {
	chat := p.telegram.Chat(user)
	chat.Say("hello")
	return chat
}

func (p post) push(chat int64, group ...Entry) {
	if err := storage.Do(p.Context(), p.records, func(tx *storage.Tx) { Push(tx, Address{Chat: chat}, group...) }); err != nil {
		p.Fatal(err)
	}
}

// send starts a sender, and returns what ends it.
func (p post) send(holder string) (stop func()) {
	client, err := telegram.New(p.telegram.Token, p.telegram.URL)
	if err != nil {
		p.Fatal(err)
	}
	sender := &Sender{Role: leader.Role{Records: p.records, Name: "sender", Holder: holder, Lease: 5 * time.Second}, Telegram: client}
	ctx, cancel := context.WithCancel(p.Context())
	var running sync.WaitGroup
	running.Go(func() { sender.Role.Serve(ctx, sender.Serve) })
	stop = func() {
		cancel()
		running.Wait()
	}
	p.Cleanup(stop)
	return stop
}

func (p post) expect(chat *tg.Chat, texts ...string) {
	p.Helper()
	for _, want := range texts {
		if got := chat.Next().Text; got != want {
			p.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestWhatWasCommittedIsSentOnceAndInOrderByWhoeverComesNext(t *testing.T) {
	p := newPost(t)
	chat := p.chat(1)
	p.push(1, Entry{Plain: "one"}, Entry{Plain: "two"})
	stop := p.send("first")
	p.expect(chat, "one", "two")
	stop()
	p.push(1, Entry{Plain: "three"})
	p.send("second")
	p.expect(chat, "three")
}

func TestAChatThatMustWaitKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	p := newPost(t)
	slow, other := p.chat(1), p.chat(2)
	var recovered atomic.Bool
	p.telegram.Intercept(func(call tg.Call) *tg.Fault {
		if call.ChatID == 1 && !recovered.Load() {
			return &tg.Fault{Code: 429, Description: "Too Many Requests", RetryAfter: 1}
		}
		return nil
	})
	p.push(1, Entry{Plain: "one"}, Entry{Plain: "two"})
	p.send("only")
	p.telegram.AwaitCall(func(call tg.Call) bool { return call.ChatID == 1 })
	p.push(2, Entry{Plain: "elsewhere"})
	p.expect(other, "elsewhere")
	recovered.Store(true)
	p.expect(slow, "one", "two")
}

func TestWhatTelegramRefusesIsSentInAPlainerForm(t *testing.T) {
	p := newPost(t)
	chat := p.chat(1)
	p.telegram.Intercept(func(call tg.Call) *tg.Fault {
		if call.Method == "sendDocument" || strings.Contains(call.Text, "marked") {
			return &tg.Fault{Code: 400, Description: "Bad Request: refused"}
		}
		return nil
	})
	p.push(1, Entry{HTML: "<b>marked</b>", Plain: "plain"}, Entry{FileName: "a.txt", Plain: "x", Instead: &Entry{Plain: "no file"}}, Entry{Plain: "last"})
	p.send("only")
	p.expect(chat, "plain", "no file", "last")
}
