//go:build unix

package explore

import (
	"bytes"
	"html"
	"net/url"
	"regexp"
	"syscall"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/files"
	"nightjar/internal/mask"
	"nightjar/internal/testkit/logtest"
)

// site is an explorer with one large log on disk.
type site struct {
	*Explorer
	entries []files.Entry
}

func newSite(b *testing.B, size int64) *site {
	var log bytes.Buffer
	must(0, logtest.Write(&log, "text", size))
	store := newStore(b)
	session := agent.Session{ID: "session"}
	session.Attachments = []agent.Attachment{must(store.Attach(b.Context(), session, "app.log", &log))}
	reader := &analysis.Reader{Files: store, Mask: mask.New().Masker([]byte("key"))}
	return &site{New(nil, reader, nil), must(store.FindAll(session, []string{"app.log"}))}
}

// forget drops the counts of earlier views, and the stored work whose name has a prefix.
func (s *site) forget(b *testing.B, prefix string) {
	b.StopTimer()
	defer b.StartTimer()
	s.overviews.Purge()
	must(0, s.reader.Files.Attachments.Blobs.DeletePrefix(b.Context(), "session/analysis-"+prefix))
}

func (s *site) show(b *testing.B, query string) []byte {
	return must(s.render(b.Context(), pass{}, s.entries, must(url.ParseQuery(query))))
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// runTimed also reports a step's CPU time, which other work on the machine disturbs less than its time by the clock.
func runTimed(b *testing.B, name string, step func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		before := cpuSeconds()
		for b.Loop() {
			step(b)
		}
		b.ReportMetric((cpuSeconds()-before)/float64(b.N), "cpu-s/op")
	})
}

var nextLink = regexp.MustCompile(`rel="next" href="\?([^#]+)`)

// BenchmarkExplore times whole pages of a 200 MB log. An "unprepared" one must write the index first.
func BenchmarkExplore(b *testing.B) {
	s := newSite(b, 200e6)
	runTimed(b, "analysis", func(b *testing.B) {
		s.forget(b, "")
		must(s.reader.Analyze(b.Context(), s.entries...))
	})
	for _, view := range []struct{ name, query string }{
		{"all", ""}, {"rare", "q=7771"}, {"million", "q=info"}, {"minute", "from=04:00&to=04:01"},
	} {
		next := html.UnescapeString(string(nextLink.FindSubmatch(s.show(b, view.query))[1]))
		runTimed(b, view.name+"/unprepared", func(b *testing.B) {
			s.forget(b, "index-")
			s.show(b, view.query)
		})
		runTimed(b, view.name+"/first", func(b *testing.B) {
			s.overviews.Purge()
			s.show(b, view.query)
		})
		runTimed(b, view.name+"/next", func(b *testing.B) {
			s.show(b, next)
		})
	}
}
