package format

import (
	"fmt"
	"testing"

	"nightjar/internal/logs/unpack"
)

// FuzzParse checks, under every layout, that what a parser remembers of one line does not change the next.
func FuzzParse(f *testing.F) {
	for i, start := range []string{
		"", "[", `{"`, "2025-03-01T10:00:05Z stdout P ", "Mar  1 10:00:05 web sshd[41]: session opened",
		"2025-03-01 10:00:05.000 [main] WARN  c.shop.Pool - pool has", "2025-03-01 10:00:05|WARN|billing|card",
		"2025-03-01T10:00:05.000Z ERROR 71 --- [nio-8080-exec-1] c.shop.Web : no", "[2025-03-01 10:00:05] production.ERROR: no",
		"2025/03/01 10:00:05 [error] 7#7: upstream", "[2025-03-01 10:00:05,000: WARNING/ForkPoolWorker-2] disk",
	} {
		f.Add(start, " x", " | y] z", uint8(i*37))
	}
	f.Add("2025-03-01 10:00:05 INFO db", " up", " | up", uint8(0))
	f.Add("2025-03-01 10:00:05 INFO (db up", " now", " now) again", uint8(0))
	f.Add("Mar  1 10:00:05 shop.Web ERROR:", " no stock", " [main] no stock", uint8(64))
	f.Add("", "2025-03-01 10:00:05 INFO shop] db is up", "[2025-03-01 10:00:05 INFO shop] db is up", uint8(0))
	f.Fuzz(func(t *testing.T, start, earlierEnd, end string, bits uint8) {
		parsed := func(texts ...string) string {
			var p Parser
			var l Line
			p.Use(Layout{
				wordsBeforeTime: int(bits & 3), fieldsBeforeLevel: int(bits >> 2 & 3),
				plainLevels: bits&16 != 0, letterLevels: bits&32 != 0, syslog: bits&64 != 0, prefixed: bits&128 != 0, costly: true,
			})
			for _, text := range texts {
				p.Parse(unpack.Clean([]byte(text)), &l)
			}
			return fmt.Sprint(string(l.Message), string(l.Stream), l.Measures, l.Signature, l.Time, l.Level, l.Format.Name, l.Role, l.Dated, l.Sealed)
		}
		if got, want := parsed(start+earlierEnd, start+end), parsed(start+end); got != want {
			t.Errorf("got %s, but a new parser gives %s", got, want)
		}
	})
}
