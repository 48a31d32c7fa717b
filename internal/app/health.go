package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"nightjar/bot"
	"nightjar/storage"
)

const (
	healthTimeout = 2 * time.Second
	healthy       = "ok\n"
)

func (a *App) lastPoll(ctx context.Context) (last time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	err = storage.Do(ctx, a.Records, func(tx *storage.Tx) { last = bot.LastPoll(tx) })
	return last, err
}

func pollLine(last time.Time) string {
	if last.IsZero() {
		return "last good poll: none yet\n"
	}
	return fmt.Sprintf("last good poll: %s ago\n", time.Since(last).Round(time.Second))
}

// health answers 200 for as long as the process serves, and gives the age of the last good poll.
func (a *App) health(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, healthy)
	if last, _ := a.lastPoll(r.Context()); !last.IsZero() { // The store is no part of this process's health.
		fmt.Fprint(w, pollLine(last))
	}
}

// readiness answers 200 while the stores answer, polls succeed and serving has
// not ended. The page is public, so causes go to the log.
func (a *App) readiness(serving context.Context) http.HandlerFunc {
	started := time.Now()
	return func(w http.ResponseWriter, r *http.Request) {
		var lines strings.Builder
		ready := serving.Err() == nil
		report := func(part string, err error) {
			state := "ok"
			if err != nil {
				ready, state = false, "unavailable"
				slog.Warn("not ready", "part", part, "error", err)
			}
			fmt.Fprintf(&lines, "%s: %s\n", part, state)
		}
		last, err := a.lastPoll(r.Context())
		if err == nil {
			err = takesWrites(r.Context(), a.Records)
		}
		report("records", err)
		report("attachments", reach(r.Context(), a.Files.Attachments.Blobs))
		report("artifacts", reach(r.Context(), a.Files.Artifacts.Blobs))
		if err == nil && a.Config.WebhookURL == nil {
			lines.WriteString(pollLine(last))
			// Telegram holds a poll that has no news, so a new process has none answered for a while.
			ready = ready && min(time.Since(last).Abs(), time.Since(started)) <= a.Config.MaxPollAge
		}
		if !ready {
			w.WriteHeader(http.StatusServiceUnavailable)
			fmt.Fprint(w, "not ")
		}
		fmt.Fprint(w, "ready\n", lines.String())
	}
}

// probes has one record, which expires within a minute.
const probes storage.Table[struct{}] = "readyz"

func takesWrites(ctx context.Context, records storage.Records) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	return storage.Do(ctx, records, func(tx *storage.Tx) {
		tx.Publish(string(probes), "")
		probes.Put(tx, "probe", struct{}{}, time.Minute)
	})
}

// reach asks a bucket for a file that it does not have.
func reach(ctx context.Context, blobs storage.Blobs) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	blob, err := blobs.Open(ctx, "readyz")
	if err == nil {
		return blob.Close()
	} else if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return err
}
