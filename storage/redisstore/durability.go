package redisstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// replicaWait bounds one WAIT.
	replicaWait = time.Second
	// deposedFor is how long a primary that has lost its replicas is suspected
	// of having been replaced by one of them, which would discard its writes.
	deposedFor = 20 * time.Second
)

var errUnreplicated = errors.New("no Redis replica has confirmed the write")

// primary returns the server that holds the store's keys.
func (s *Store) primary(ctx context.Context) (redis.UniversalClient, error) {
	if cluster, ok := s.client.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, s.prefix)
	}
	return s.client, nil
}

// runReplicated runs the commit script and, if the primary has a replica, waits
// for one to have it. WAIT counts only the writes of its own connection.
func (s *Store) runReplicated(ctx context.Context, call scriptCall) (bool, error) {
	primary, err := s.primary(ctx)
	if err != nil {
		return false, err
	}
	info := primary.InfoMap(ctx, "replication")
	if mayNotAsk := errors.Is(classify(info.Err()), ErrRights) || redis.HasErrorPrefix(info.Err(), "unknown command"); mayNotAsk {
		return s.run(ctx, call) // Risks fails too, so the owner is warned.
	} else if info.Err() != nil {
		return false, info.Err()
	}
	if !s.replicas.expected(info.Item("Replication", "master_replid"), info.Item("Replication", "connected_slaves") != "0") {
		return s.run(ctx, call)
	}
	pipeline := primary.Pipeline()
	applied := commitScript.Eval(ctx, pipeline, call.keys, call.args)
	confirmed := pipeline.Do(ctx, "WAIT", 1, replicaWait.Milliseconds())
	if _, err := pipeline.Exec(ctx); err != nil {
		return false, err
	}
	if count, _ := confirmed.Int(); count == 0 {
		return false, errUnreplicated
	}
	return applied.Bool()
}

// replicas remembers which primary was last seen with a replica, and when.
type replicas struct {
	mu      sync.Mutex
	primary string
	seen    time.Time
}

func (r *replicas) expected(primary string, connected bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if connected {
		r.primary, r.seen = primary, time.Now()
	}
	return r.primary == primary && time.Since(r.seen) < deposedFor
}

// Risks names each of the server's settings under which data can be lost, with its fix.
func (s *Store) Risks(ctx context.Context) ([]string, error) {
	primary, err := s.primary(ctx)
	if err != nil {
		return nil, err
	}
	info := primary.InfoMap(ctx)
	var risks []string
	if info.Item("Persistence", "aof_enabled") == "0" {
		risks = append(risks, "Redis has no append-only file, so a crash of it loses messages and history. "+
			"Run CONFIG SET appendonly yes, then put that in its configuration")
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "" && policy != "noeviction" {
		risks = append(risks, "Redis evicts keys when it is full ("+policy+"), which loses queued messages. Set maxmemory-policy noeviction")
	}
	return risks, classify(info.Err())
}
