// Package logtest generates logs for tests and benchmarks.
package logtest

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// Kinds are the logs that Write can make. In "distinct", no two lines share a word.
var Kinds = []string{"text", "json", "access", "syslog", "distinct"}

var messages = []struct{ level, logger, format string }{
	{"INFO", "http.Server", "Request %x finished status=200 duration=%dms client=10.0.%d.7"},
	{"INFO", "http.Server", "Accepted connection %x from 192.168.%d.%d:44310"},
	{"DEBUG", "cache.Store", "Cache hit for key session:%x after %d probes, %d entries left"},
	{"INFO", "jobs.Runner", "Job %x succeeded in %d ms on attempt %d"},
	{"INFO", "db.Writer", "Flushed segment /var/data/%x.seg with %d rows and %d indexes"},
	{"DEBUG", "queue.Consumer", "Committed offset %x for partition %d of group billing-%d"},
	{"INFO", "auth.Sessions", "Token %x renewed for account %d, valid for %d minutes"},
	{"WARN", "db.Pool", "Slow query %x took %dms and scanned %d rows"},
	{"ERROR", "jobs.Runner", "Job %x failed with exit code %d on attempt %d"},
}

const trace = `java.lang.IllegalStateException: the job could not be stored
	at app.jobs.Runner.finish(Runner.java:204)
	at app.jobs.Runner.run(Runner.java:77)
Caused by: java.net.SocketTimeoutException: Read timed out
	at app.db.Writer.flush(Writer.java:131)
	... 2 more
`

// Write writes a log of at least size bytes. The same arguments always give the same log.
func Write(w io.Writer, kind string, size int64) error {
	out, random := bufio.NewWriter(w), rand.New(rand.NewPCG(1, 2))
	now := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	for size > 0 {
		now = now.Add(time.Duration(random.IntN(40)) * time.Millisecond)
		n, err := out.WriteString(entry(kind, now, random))
		if err != nil {
			return err
		}
		size -= int64(n)
	}
	return out.Flush()
}

func entry(kind string, now time.Time, random *rand.Rand) string {
	m := messages[min(random.IntN(len(messages)), random.IntN(len(messages)+3))]
	stamp, thread := now.Format("2006-01-02T15:04:05.000Z"), random.IntN(32)
	text := fmt.Sprintf(m.format, random.Uint64()|1<<60, random.IntN(250), random.IntN(250))
	switch kind {
	case "json":
		return fmt.Sprintf(`{"time":%q,"level":%q,"logger":"app.%s","thread":"worker-%d","msg":%q}`+"\n", stamp, strings.ToLower(m.level), m.logger, thread, text)
	case "access":
		status := [...]int{200, 200, 200, 200, 200, 200, 304, 404, 502}[random.IntN(9)]
		return fmt.Sprintf(`10.0.%d.%d - - [%s] "GET /api/%s/%d HTTP/1.1" %d %d "-" "Mozilla/5.0 (X11; Linux x86_64)"`+"\n",
			thread, random.IntN(250), now.Format("02/Jan/2006:15:04:05 -0700"), strings.ToLower(m.logger[:2]), random.IntN(1e5), status, random.IntN(9000))
	case "syslog":
		return fmt.Sprintf("%s web-%d %s[%d]: %s\n", now.Format(time.Stamp), thread%3, strings.ToLower(m.logger[:2]), 1000+random.IntN(60_000), text)
	case "distinct":
		words := make([]byte, 70)
		for i := range words {
			if words[i] = 'g' + byte(random.IntN(20)); i%9 == 8 {
				words[i] = ' '
			}
		}
		text = string(words)
	}
	line := fmt.Sprintf("%s %s [worker-%d] app.%s - %s\n", stamp, m.level, thread, m.logger, text)
	if m.level == "ERROR" && random.IntN(20) == 0 {
		line += trace
	}
	return line
}
