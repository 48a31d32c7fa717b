package explore

import (
	"context"
	"net/url"

	"nightjar/agent/runner"
	"nightjar/storage"
)

// linksTopic announces the token of each new link.
const linksTopic = "explore:links"

// preparation is the work on a link that no reader has asked for yet.
type preparation struct {
	token string
	done  chan struct{}
}

// Serve renders each new link's first view while the link is on its way to its reader, until ctx ends.
// That leaves the analysis and the index, which take a pass each. It takes one link at a time, and so
// one log job at most. A link that it misses is prepared by its first reader.
func (x *Explorer) Serve(ctx context.Context) error {
	tokens, err := x.records.Subscribe(ctx, linksTopic)
	if err != nil {
		return err
	}
	for token := range tokens {
		p := &preparation{token, make(chan struct{})}
		x.preparing.Store(p)
		if x.claim(ctx, token) {
			x.prepare(ctx, token)
		}
		close(p.done)
	}
	return nil
}

// prepare outlives a panic, as the web server does for a view. A reader who meets the same fault is told.
func (x *Explorer) prepare(ctx context.Context, token string) {
	_ = runner.Contain(func() error {
		_, err := x.view(ctx, token, url.Values{})
		return err
	})
}

// claim is true for one of the replicas.
func (x *Explorer) claim(ctx context.Context, token string) (isOurs bool) {
	err := storage.Do(ctx, x.records, func(tx *storage.Tx) {
		held, found := passes.Get(tx, token)
		isOurs = found && !held.Claimed
		if isOurs {
			held.Claimed = true
			passes.Put(tx, token, held, life)
		}
	})
	return isOurs && err == nil
}

// awaitPreparation keeps an early reader from doing the same work again.
func (x *Explorer) awaitPreparation(ctx context.Context, token string) {
	if p := x.preparing.Load(); p != nil && p.token == token {
		select {
		case <-p.done:
		case <-ctx.Done():
		}
	}
}
