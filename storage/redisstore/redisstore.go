// Package redisstore keeps records in Redis, as native types that redis-cli can
// read: a record is a hash, a list a list, and due times a sorted set.
package redisstore

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"nightjar/storage"
)

// versionField is also named in commit.lua.
const versionField = "_version"

//go:embed commit.lua
var commitSource string

var commitScript = redis.NewScript(commitSource)

// Store is a storage.Records.
type Store struct {
	client   redis.UniversalClient
	prefix   string
	replicas replicas
}

// Open connects and checks the data's format. Every key starts with
// "nightjar:{tag}:", so bots can share a server and a script's keys share a slot.
func Open(ctx context.Context, config Config) (*Store, error) {
	client, err := config.client(ctx)
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, prefix: "nightjar:{" + config.Tag + "}:"}
	if err := storage.CheckFormat(ctx, s); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Get implements storage.Records.
func (s *Store) Get(ctx context.Context, key string) (storage.Record, error) {
	hash, err := s.client.HGetAll(ctx, s.prefix+key).Result()
	if err != nil || len(hash) == 0 {
		return storage.Record{}, classify(err)
	}
	version := hash[versionField]
	delete(hash, versionField)
	value, err := fromHash(hash)
	return storage.Record{Value: value, Version: version}, err
}

// Range implements storage.Records.
func (s *Store) Range(ctx context.Context, key string, from, to int) ([][]byte, error) {
	texts, err := s.client.LRange(ctx, s.prefix+key, int64(from), int64(to)).Result() // ScanSlice would drop the error.
	var items [][]byte
	for _, text := range texts {
		items = append(items, []byte(text))
	}
	return items, classify(err)
}

// Due implements storage.Records.
func (s *Store) Due(ctx context.Context, key string, until time.Time, limit int) ([]string, error) {
	members, err := s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: s.prefix + key, ByScore: true, Start: "-inf", Stop: until.UnixMilli(), Count: int64(limit),
	}).Result()
	return members, classify(err)
}

// Commit implements storage.Records.
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	call := scriptCall{keys: []string{s.prefix + "commit:" + batch.ID}}
	call.args = []string{millis(storage.RepeatWindow), strconv.Itoa(len(batch.Expect))}
	for key, version := range batch.Expect {
		call.keys, call.args = append(call.keys, s.prefix+key), append(call.args, version)
	}
	for _, op := range opsOf(batch) {
		if err := call.add(s.prefix+op.Key, op, batch.ID); err != nil {
			return fmt.Errorf("%s: %w", op.Key, err)
		}
	}
	run := s.run
	if batch.Replicate {
		run = s.runReplicated
	}
	applied, err := run(ctx, call)
	switch {
	case redis.IsOOMError(err):
		return fmt.Errorf("redis is out of memory; raise its maxmemory, or shorten NIGHTJAR_SESSION_RETENTION: %w", err)
	case err == nil && !applied:
		return storage.ErrConflict
	}
	return classify(err)
}

func (s *Store) run(ctx context.Context, call scriptCall) (bool, error) {
	return commitScript.Run(ctx, s.client, call.keys, call.args).Bool()
}

// scriptCall holds the keys and arguments that commit.lua describes.
type scriptCall struct{ keys, args []string }

func (c *scriptCall) add(key string, op storage.Op, version string) error {
	write := func(words ...string) {
		c.keys = append(c.keys, key)
		c.args = append(append(c.args, strconv.Itoa(len(words))), words...)
	}
	keep := func() {
		if op.TTL > 0 {
			write("PEXPIRE", millis(op.TTL))
		} else {
			write("PERSIST")
		}
	}
	switch op.Kind {
	case storage.OpPut:
		fields, err := toHash(op.Value)
		if err != nil {
			return err
		}
		write("DEL")
		write(append([]string{"HSET", versionField, version}, fields...)...)
		keep()
	case storage.OpPush:
		write("RPUSH", string(op.Value))
		keep()
	case storage.OpTrim:
		write("LTRIM", strconv.Itoa(op.From), "-1")
	case storage.OpKeep:
		keep()
	case storage.OpDelete:
		write("DEL")
	case storage.OpSchedule:
		write("ZADD", strconv.FormatInt(op.At.UnixMilli(), 10), string(op.Value))
	case storage.OpUnschedule:
		write("ZREM", string(op.Value))
	case storage.OpPublish:
		write("PUBLISH", string(op.Value))
	default:
		return fmt.Errorf("unknown operation %q", op.Kind)
	}
	return nil
}

func millis(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// toHash spreads a JSON object over names and values. A string loses its quotes,
// unless it would then read as JSON.
func toHash(object []byte) ([]string, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	fields := make([]string, 0, 2*len(members))
	for name, raw := range members {
		value := string(raw)
		var bare string
		if raw[0] == '"' && json.Unmarshal(raw, &bare) == nil && !json.Valid([]byte(bare)) {
			value = bare
		}
		fields = append(fields, name, value)
	}
	return fields, nil
}

func fromHash(hash map[string]string) ([]byte, error) {
	members := make(map[string]json.RawMessage, len(hash))
	for name, value := range hash {
		if members[name] = json.RawMessage(value); !json.Valid(members[name]) {
			members[name], _ = json.Marshal(value) // A string always encodes.
		}
	}
	return json.Marshal(members)
}

// Subscribe implements storage.Records. The subscription outlives a lost connection.
func (s *Store) Subscribe(ctx context.Context, topic string) (<-chan string, error) {
	subscription := s.client.Subscribe(ctx, s.prefix+topic)
	if _, err := subscription.Receive(ctx); err != nil {
		_ = subscription.Close()
		return nil, classify(err)
	}
	context.AfterFunc(ctx, func() { _ = subscription.Close() })
	hints := make(chan string, storage.HintBacklog)
	go func() {
		defer close(hints)
		for message := range subscription.Channel() {
			select {
			case hints <- message.Payload:
			default:
			}
		}
	}()
	return hints, nil
}

// Close implements storage.Records.
func (s *Store) Close() error { return s.client.Close() }
