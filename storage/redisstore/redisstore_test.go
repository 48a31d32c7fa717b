package redisstore_test

import (
	"bytes"
	"errors"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"nightjar/internal/testkit/servertest"
	"nightjar/storage"
	"nightjar/storage/redisstore"
	"nightjar/storage/storagetest"
)

func contract(t *testing.T, config redisstore.Config) {
	config.Tag = "test"
	storagetest.Records(t, func() (storage.Records, error) { return redisstore.Open(t.Context(), config) })
}

func TestContract(t *testing.T) {
	const password = `p@ss/w#rd "%`
	contract(t, redisstore.Config{URL: servertest.StartRedis(t, "--requirepass", password).URL, Password: password})
}

func TestContractThroughSentinel(t *testing.T) {
	t.Parallel()
	contract(t, redisstore.Config{URL: servertest.StartSentinel(t).URL})
}

func TestContractOnACluster(t *testing.T) {
	t.Parallel()
	var nodes []*servertest.Redis
	var bus string
	for _, slots := range [][2]string{{"0", "8191"}, {"8192", "16383"}} {
		bus = strconv.Itoa(servertest.FreePort(t))
		node := servertest.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", bus)
		node.CLI("CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1])
		nodes = append(nodes, node)
	}
	nodes[0].CLI("CLUSTER", "MEET", "127.0.0.1", strconv.Itoa(nodes[1].Port), bus)
	for _, node := range nodes {
		node.Await("Cluster state changed: ok")
	}
	// The tag's slot is on the first node, so the second must redirect.
	replicate(t, open(t, nodes[1].URL), "a", true)
	contract(t, redisstore.Config{URL: nodes[1].URL + "?addr=" + nodes[0].Addr})
}

func open(t *testing.T, url string) *redisstore.Store {
	t.Helper()
	store, err := redisstore.Open(t.Context(), redisstore.Config{URL: url, Tag: "test"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// replicate commits a batch that pushes its own id, and checks whether it is confirmed.
func replicate(t *testing.T, store storage.Records, id string, want bool) {
	t.Helper()
	err := store.Commit(t.Context(), storage.Batch{ID: id, Replicate: true, Ops: []storage.Op{{Kind: storage.OpPush, Key: "ids", Value: []byte(id)}}})
	if (err == nil) != want {
		t.Fatalf("batch %s gave %v, want success to be %v", id, err, want)
	}
}

func TestAReplicatedCommitNeedsTheReplica(t *testing.T) {
	t.Parallel()
	primary := servertest.StartRedis(t)
	store := open(t, primary.URL)
	replicate(t, store, "alone", true)

	replica := servertest.StartReplica(t, primary)
	primary.CLI("WAIT", "1", "0")
	replicate(t, store, "both", true)
	replica.Freeze()
	replicate(t, store, "held", false)
	replicate(t, store, "held", false) // A repeat writes nothing new, and must still wait.
	replica.Thaw()
	replicate(t, store, "held", true)
	if got := replica.CLI("LRANGE", "nightjar:{test}:ids", "0", "-1"); got != "alone\nboth\nheld" {
		t.Errorf("the replica has %q", got)
	}

	replica.CLI("REPLICAOF", "NO", "ONE")
	primary.Await("Connection with replica .* lost")
	replicate(t, store, "deposed", false)
}

// lossy drops the connection in place of the reply to each script, while it has losses left.
type lossy struct {
	net.Conn
	losses *atomic.Int32
	doomed atomic.Bool
}

func (l *lossy) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	l.doomed.Store(bytes.Contains(p[:n], []byte("evalsha")) && l.losses.Add(-1) >= 0)
	return n, err
}

func (l *lossy) Write(p []byte) (int, error) {
	if l.doomed.Load() {
		return 0, net.ErrClosed
	}
	return l.Conn.Write(p)
}

func TestALostReplyRepeatsNoWrite(t *testing.T) {
	t.Parallel()
	server, losses := servertest.StartRedis(t), new(atomic.Int32)
	store := open(t, "redis://"+servertest.Listen(t, func(conn net.Conn) { servertest.Relay(&lossy{Conn: conn, losses: losses}, server.Addr) }))
	const counters, log = storage.Table[struct{ N int }]("counter"), storage.List[int]("log")

	losses.Store(6) // More than the client library retries by itself.
	err := storage.Do(t.Context(), store, func(tx *storage.Tx) {
		counter, _ := counters.Get(tx, "")
		counter.N++
		counters.Put(tx, "", counter, 0)
		log.Push(tx, "", 0, counter.N)
	})
	if got := server.CLI("LRANGE", "nightjar:{test}:log:", "0", "-1"); err != nil || got != "1" || losses.Load() >= 0 {
		t.Errorf("%v; the list holds %q, with %d losses left", err, got, losses.Load())
	}
}

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{"redis://:hunter2%zz@127.0.0.1:1", "hunter2@127.0.0.1:1", "redis://:hunter2@127.0.0.1:1/x"} {
		_, err := redisstore.Open(t.Context(), redisstore.Config{URL: url})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "redis://HOST") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestAListThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	server := servertest.StartRedis(t)
	store, err := redisstore.Open(t.Context(), redisstore.Config{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	server.Kill()
	if _, err := store.Range(t.Context(), "list", 0, -1); err == nil {
		t.Error("no error from a server that is down")
	}
}

func TestARewriteIsAskedForOnceAfterDeletionsAndARefusalIsTold(t *testing.T) {
	server := servertest.StartRedis(t)
	store := open(t, server.URL)
	forget := func() {
		if err := storage.Do(t.Context(), store, func(tx *storage.Tx) { tx.Scrub(); storage.Key("a").Delete(tx) }); err != nil {
			t.Fatal(err)
		}
	}
	forget()
	forget()
	if err := errors.Join(store.Scrub(t.Context()), store.Scrub(t.Context())); err != nil {
		t.Error(err)
	}
	server.Await("AOF rewrite finished successfully")
	if calls := server.CLI("INFO", "commandstats"); !strings.Contains(calls, "bgrewriteaof:calls=1,") {
		t.Errorf("the calls were %s", calls)
	}

	server.CLI("ACL", "SETUSER", "default", "-bgrewriteaof")
	forget()
	if first, second := store.Scrub(t.Context()), store.Scrub(t.Context()); !errors.Is(first, redisstore.ErrNotScrubbed) || second != nil {
		t.Errorf("without the right, it gave %v and then %v", first, second)
	}
}
