// Package bot is Nightjar's Telegram channel. It turns updates into runs and
// commands, and the endings of runs into messages.
package bot

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	api "github.com/go-telegram/bot"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/access"
	"nightjar/bot/internal/outbox"
	"nightjar/bot/internal/telegram"
	"nightjar/internal/leader"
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
	// AllowedUsers starts with the owner. If it is empty, see PairingLink.
	AllowedUsers []int64

	// Runner configures the runner of the bot's sessions.
	Runner runner.Config
	// Holder names this process among those that share the records.
	Holder string

	// Link adds a link for an artifact to a transaction. If it returns
	// no address, the file itself is sent, from Open.
	Link func(*storage.Tx, agent.Artifact) (address string, expires time.Time)
	Open func(context.Context, agent.Artifact) (storage.Blob, error)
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
	b := &Bot{config: config, records: config.Runner.Records, telegram: client, access: config.AllowedUsers, username: me.Username}
	b.runner = runner.New(config.Runner, channel{b})
	return b, nil
}

// Username is the bot's name in Telegram, without the @.
func (b *Bot) Username() string { return b.username }

// PairingLink returns a link that makes whoever opens it the owner, once and
// within a day. It returns "" if the bot has an owner.
func (b *Bot) PairingLink(ctx context.Context) (link string, err error) {
	err = storage.Update(ctx, b.records, func(tx *storage.Tx) error {
		if link = b.access.Invite(tx); link != "" {
			link = "https://t.me/" + b.username + "?start=" + link
		}
		return nil
	})
	return link, err
}

// Serve runs the bot until ctx ends. Then intake stops, runs finish or are
// handed over, and what they said is sent.
func (b *Bot) Serve(ctx context.Context) error {
	var duties sync.WaitGroup
	defer duties.Wait()
	ctx, stopIntake := context.WithCancel(ctx)
	defer stopIntake()
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSending()

	// Two roles, so that a process that is shutting down can give up polling at
	// once and still send.
	sender := &outbox.Sender{Role: b.role("sender"), Telegram: b.telegram, Open: b.config.Open}
	duties.Go(func() { sender.Role.Serve(sending, sender.Serve) })
	duties.Go(func() { b.role("poller").Serve(ctx, b.poll) })

	err := b.runner.Serve(ctx)
	flush, cancel := context.WithTimeout(sending, flushTime)
	defer cancel()
	sender.Flush(flush)
	return err
}

func (b *Bot) role(name string) leader.Role {
	return leader.Role{Records: b.records, Name: name, Holder: b.config.Holder, Lease: b.config.Runner.Lease}
}
