package e2e

import (
	"bytes"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of the process's files stands in for a full disk.
func TestAFullDiskIsAClearErrorThatDamagesNothing(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	limit := func(bytes uint64) func() {
		return func() {
			w.must(unix.Prlimit(process.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
		}
	}
	w.outage(process, "cannot be taken in.*disk", limit(1), limit(unix.RLIM_INFINITY))

	limit(8 << 20)()
	w.chat.Upload("big.log", bytes.Repeat(incident(), 1000), "what broke?")
	w.has(w.chat.Await("couldn't finish").Text, `"big.log" was not stored`, "full")
	w.lacks(w.stored(), "served order")
}
