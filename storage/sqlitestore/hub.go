package sqlitestore

import (
	"context"
	"sync"

	"nightjar/storage"
)

// hub carries published hints within one process.
type hub struct {
	mu     sync.Mutex
	topics map[chan string]string
}

func (h *hub) subscribe(ctx context.Context, topic string) <-chan string {
	hints := make(chan string, storage.HintBacklog)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics == nil {
		h.topics = map[chan string]string{}
	}
	h.topics[hints] = topic
	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.topics, hints)
		close(hints)
	})
	return hints
}

func (h *hub) publish(ops []storage.Op) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, op := range ops {
		for hints, topic := range h.topics {
			if op.Kind == storage.OpPublish && op.Key == topic {
				select {
				case hints <- string(op.Value):
				default:
				}
			}
		}
	}
}
