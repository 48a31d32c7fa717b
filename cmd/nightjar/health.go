package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"nightjar/bot"
	"nightjar/storage"
)

const healthTimeout = 2 * time.Second

// health answers 200 for as long as the process serves, and gives the age of the last good poll.
func (a *app) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
	defer cancel()
	var last time.Time
	fmt.Fprintln(w, "ok")
	if storage.Do(ctx, a.records, func(tx *storage.Tx) { last = bot.LastPoll(tx) }) == nil && !last.IsZero() {
		fmt.Fprintf(w, "last good poll: %s ago\n", time.Since(last).Round(time.Second))
	}
}
