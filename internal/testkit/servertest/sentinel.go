package servertest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// Sentinel is a Redis primary, its replica, and one sentinel that watches them.
type Sentinel struct {
	*Process
	Primary, Replica *Redis
	// URL reaches whichever server is the primary.
	URL string
}

// StartReplica starts a replica of a server, and waits until it follows.
func StartReplica(t testing.TB, primary *Redis) *Redis {
	t.Helper()
	replica := StartRedis(t, "--replicaof", "127.0.0.1", strconv.Itoa(primary.Port))
	replica.AwaitSync(0)
	return replica
}

// AwaitSync waits until a replica says, past so many bytes of its output, that it follows its primary.
func (r *Redis) AwaitSync(skip int) {
	r.t.Helper()
	r.AwaitAfter(skip, "sync: Finished with success|accepted a Partial Resynchronization")
}

// StartSentinel starts all three, and waits until a failover could succeed.
func StartSentinel(t testing.TB) *Sentinel {
	t.Helper()
	s, port, config := &Sentinel{Primary: StartRedis(t)}, FreePort(t), filepath.Join(t.TempDir(), "sentinel.conf")
	s.Replica, s.URL = StartReplica(t, s.Primary), fmt.Sprintf("redis://127.0.0.1:%d?master_name=main", port)
	if err := os.WriteFile(config, fmt.Appendf(nil, "bind 127.0.0.1\nport %d\nsentinel monitor main 127.0.0.1 %d 1\n"+
		"sentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 3000\n", port, s.Primary.Port), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Process = Start(t, exec.Command(Program(t, "redis-server"), config, "--sentinel"))
	s.Await(`\+slave slave`)
	return s
}

// FailOver kills the primary, waits for the replica to be promoted, and brings
// the old primary back as its replica.
func (s *Sentinel) FailOver() {
	s.t.Helper()
	before := len(s.Output())
	s.Primary.Kill()
	s.AwaitAfter(before, `\+switch-master`)
	s.Primary, s.Replica = s.Replica, s.Primary
	s.Primary.args = s.Primary.args[:redisArgs]
	s.Replica.args = append(s.Replica.args[:redisArgs], "--replicaof", "127.0.0.1", strconv.Itoa(s.Primary.Port))
	s.Replica.Restart()
	s.Replica.AwaitSync(0)
}
