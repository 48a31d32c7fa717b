// Package bot is Nightjar's Telegram channel. It turns updates into runs and
// commands, and the endings of runs into messages.
package bot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	api "github.com/go-telegram/bot"
	"golang.org/x/sync/errgroup"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/access"
	"nightjar/bot/internal/outbox"
	"nightjar/bot/internal/telegram"
	"nightjar/internal/feature/usage"
	"nightjar/internal/files"
	"nightjar/internal/leader"
	"nightjar/internal/observe/trace"
	"nightjar/storage"
)

// ErrToken says that Telegram does not know the bot's token.
var ErrToken = errors.New("telegram refused the token")

// flushTime is how long a shutdown waits for the last answers to leave.
const flushTime = 3 * time.Second

// Config is what a Bot needs.
type Config struct {
	Token string
	// APIURL is Telegram's if empty.
	APIURL string
	// WebhookURL, if set, is where Telegram sends updates in place of being polled.
	WebhookURL    *url.URL
	WebhookSecret string
	// Allowed holds the ids of users, the owner first, and of groups. With no user, see PairingLink.
	Allowed []int64
	// NoDrafts shows an answer in the making as an edited message, which never blocks the send button.
	NoDrafts bool

	// Runner configures the runner of the bot's sessions.
	Runner runner.Config
	// Holder names this process among those that share the records.
	Holder string
	// Models names those that a chat can choose, the default first.
	Models []string
	Meter  usage.Meter
	Traces trace.Store

	Files     *files.Store
	MaxUpload int64
	// PublicURL is the start of links. Without one, Presign makes them; if
	// it returns no address, the file itself is sent.
	PublicURL *url.URL
	Presign   func(agent.Artifact) (address string, expires time.Time)
	// HTTPAddr is where alerts come in without a PublicURL.
	HTTPAddr string
}

// Bot serves one Telegram bot. Any number of them can share their stores.
type Bot struct {
	config   Config
	records  storage.Records
	telegram *telegram.Client
	access   access.List
	runner   *runner.Runner
	username string
}

// New checks the token with Telegram.
func New(ctx context.Context, config Config) (*Bot, error) {
	client, err := telegram.New(config.Token, config.APIURL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, telegram.CallTimeout)
	defer cancel()
	me, err := client.GetMe(ctx)
	if errors.Is(err, api.ErrorUnauthorized) || errors.Is(err, api.ErrorNotFound) {
		return nil, ErrToken
	}
	if err != nil {
		return nil, fmt.Errorf("reach Telegram: %w", err)
	}
	b := &Bot{config: config, records: config.Runner.Records, telegram: client, access: config.Allowed, username: me.Username}
	config.Runner.Features = append([]runner.Feature{{Admit: channel{b}.admit, Changed: closeQueueNotice}}, config.Runner.Features...)
	b.runner = runner.New(config.Runner, channel{b})
	return b, nil
}

// Username is the bot's name in Telegram, without the @.
func (b *Bot) Username() string { return b.username }

// PairingLink returns a link that makes whoever opens it the owner, once and
// within a day. It returns "" if the bot has an owner.
func (b *Bot) PairingLink(ctx context.Context) (link string, err error) {
	err = storage.Do(ctx, b.records, func(tx *storage.Tx) {
		link = ""
		if b.access.Owner(tx) == 0 {
			link = b.invitation(tx)
		}
	})
	return link, err
}

func (b *Bot) invitation(tx *storage.Tx) string {
	return "https://t.me/" + b.username + "?start=" + b.access.Invite(tx)
}

// IsUnused reports whether a pairing link has been neither used nor lost, and has not expired.
func IsUnused(tx *storage.Tx, link string) bool {
	_, code, _ := strings.Cut(link, "?start=")
	return access.Unused(tx, code)
}

// Owner returns the id of the bot's owner, or zero if it has none.
func (b *Bot) Owner(tx *storage.Tx) int64 { return b.access.Owner(tx) }

// Mount adds the webhook, if there is one. It takes updates until ctx ends.
func (b *Bot) Mount(ctx context.Context, mux *http.ServeMux) {
	if b.config.WebhookURL != nil { // At any path, since a proxy may rewrite it.
		mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(b.hook(ctx, w, r)) })
	}
}

// Serve runs the bot until ctx ends. Then intake stops, runs finish or are
// handed over, and what they said is sent.
func (b *Bot) Serve(ctx context.Context) error {
	duties, ctx := errgroup.WithContext(ctx)
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSending()

	// Two roles, so that a process that is shutting down can give up polling at
	// once and still send.
	sender := &outbox.Sender{Role: b.role("sender"), Telegram: b.telegram, Open: b.config.Files.OpenArtifact, Allows: b.allows, NoDrafts: b.config.NoDrafts}
	duties.Go(func() error { sender.Role.Serve(sending, sender.Serve); return nil })
	duties.Go(func() error { b.role("poller").Serve(ctx, b.listen); return nil })
	duties.Go(func() error {
		defer stopSending()
		err := b.runner.Serve(ctx)
		flush, cancel := context.WithTimeout(sending, flushTime)
		defer cancel()
		sender.Flush(flush)
		return err
	})
	return duties.Wait()
}

func (b *Bot) role(name string) leader.Role {
	return leader.Role{Records: b.records, Name: name, Holder: b.config.Holder, Lease: b.config.Runner.Lease}
}
