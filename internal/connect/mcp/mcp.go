// Package mcp offers the tools of Model Context Protocol servers to the agent,
// over stdio and streamable HTTP. No state of a server is ever an error to Nightjar:
// one that is down fails its own calls, and is reconnected.
package mcp

import (
	"context"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/files"
	"nightjar/internal/mask"
)

// Servers is the set of running servers.
type Servers struct {
	servers []*server
	stop    context.CancelFunc
	work    sync.WaitGroup
}

// Start connects to all servers at once, and returns when each has listed its tools or failed,
// or when ctx ends: give it a deadline. Slow and dead servers are pursued until Close.
// The files that their tools return go into store.
func Start(ctx context.Context, settings config.MCP, store *files.Store) *Servers {
	life, stop := context.WithCancel(context.Background())
	all := &Servers{stop: stop}
	var first []*link
	for _, e := range settings.Servers {
		s := &server{MCPServer: e, life: life, work: &all.work, files: store, mask: mask.New(settings.Secrets...)}
		l := s.link()
		all.servers, first = append(all.servers, s), append(first, l)
		all.work.Go(func() { s.pursue(l) })
	}
	for _, l := range first {
		select {
		case <-l.ready:
		case <-ctx.Done():
		}
	}
	return all
}

// pursue tries again, ever more rarely, until the server has listed its tools.
// Until then no call could make it reconnect.
func (s *server) pursue(l *link) {
	for wait := time.Second; ; wait = min(2*wait, 5*time.Minute) {
		if <-l.ready; l.err == nil {
			return
		}
		select {
		case <-time.After(wait):
			l = s.link()
		case <-s.life.Done():
			return
		}
	}
}

// Tools returns the tools known now, by server and name, at little cost. A server that
// comes up late adds its own, so ask for each run. One that dies keeps them.
func (all *Servers) Tools() (tools []agent.Tool) {
	for _, s := range all.servers {
		s.mu.Lock()
		tools = append(tools, s.tools...)
		s.mu.Unlock()
	}
	return tools
}

// Close ends all calls, connections and processes, and waits for that.
func (all *Servers) Close() {
	all.stop()
	for _, s := range all.servers {
		<-s.link().ready // No link begins after this one.
	}
	all.work.Wait()
}
