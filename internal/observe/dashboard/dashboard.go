// Package dashboard shows runs and usage to the bot's owner, at a short-lived link.
// Its pages have no script, and make no request.
package dashboard

import (
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/quote"
	"nightjar/internal/observe/trace"
	"nightjar/internal/web"
	"nightjar/storage"
)

const (
	// LinkLife is how long a link opens the dashboard.
	LinkLife = 15 * time.Minute
	// passes is keyed by a link's token, and expires with it.
	passes storage.Table[pass] = "dashboard"

	policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

	days        = 14
	recentRuns  = 15
	failedRuns  = 5
	runsPerPage = 50
)

type pass struct {
	Owner int64 `json:"owner"`
	// Zone is the name of the time zone in which the owner reads.
	Zone    string    `json:"zone"`
	Expires time.Time `json:"expires,omitzero"`
}

//go:embed *.html *.css
var sources embed.FS

// pages are parsed on first use, since most processes never show one.
var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"number": i18n.Number, "span": i18n.Duration, "money": i18n.Money, "expiry": i18n.Expiry, "line": trace.OneLine,
		"text":  quote.Printable[string],
		"whole": func(f float64) string { return i18n.Number(int(f)) },
	}).ParseFS(sources, "*.html", "*.css"))
})

// Link adds a link to the transaction. It works on any replica, while its user is the owner.
func Link(tx *storage.Tx, publicURL *url.URL, owner int64, zone *time.Location) (address string, expires time.Time) {
	token, expires := rand.Text(), time.Now().Add(LinkLife)
	passes.Put(tx, token, pass{owner, zone.String(), expires}, LinkLife)
	return publicURL.JoinPath("d", token).String(), expires
}

// Mount serves GET /d/{token}. The pages differ in their query alone, so their
// links hold no token, and work under any prefix.
func Mount(mux *http.ServeMux, traces trace.Store, owner func(*storage.Tx) int64) {
	web.MountLink(mux, "/d/", "/dashboard", func(w http.ResponseWriter, r *http.Request) {
		web.Guard(w, policy)
		var p page
		err := storage.Update(r.Context(), traces.Records, func(tx *storage.Tx) error {
			held, found := passes.Get(tx, r.PathValue("token"))
			if !found || held.Owner != owner(tx) {
				return files.ErrGone
			}
			p.Zone, p.Expires = agent.Input{Zone: held.Zone}.Location(), held.Expires
			return nil
		})
		if err == nil {
			err = p.load(r.Context(), traces, r.URL.Query())
		}
		var body bytes.Buffer
		if err == nil {
			err = pages().ExecuteTemplate(&body, "page.html", p)
		}
		if err != nil {
			web.Refuse(w, r, err, "/dashboard")
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if p.Missing {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = body.WriteTo(w)
	})
}

// page is one run's Trace, the overview with its Stats, or else a list of Runs.
type page struct {
	Zone         *time.Location
	Expires      time.Time
	Trace        *trace.Trace
	Missing      bool
	Stats        *trace.Stats
	Filter       trace.Filter
	Runs, Failed []trace.Summary
	// Newer and Older are the numbers of the list's neighbouring pages, or zero.
	Newer, Older int
}

func (p *page) load(ctx context.Context, traces trace.Store, query url.Values) (err error) {
	switch {
	case query.Has("run"):
		found, err := traces.Find(ctx, query.Get("run"), nil)
		p.Missing = errors.Is(err, trace.ErrNoRun) || errors.Is(err, trace.ErrAmbiguous)
		if p.Missing {
			return nil
		}
		p.Trace = &found
		return err
	case query.Has("status") || query.Has("user"):
		p.Filter = trace.Filter{Status: agent.Status(query.Get("status")), User: query.Get("user")}
		number, _ := strconv.ParseUint(query.Get("page"), 10, 8) // Anything else means the first page.
		return p.list(ctx, traces, max(1, int(number)))
	}
	stats, err := traces.Stats(ctx, days)
	p.Stats = &stats
	if err == nil {
		p.Runs, err = traces.Runs(ctx, trace.Filter{}, recentRuns)
	}
	if err == nil {
		p.Failed, err = traces.Runs(ctx, trace.Filter{Status: agent.StatusFailed}, failedRuns)
	}
	return err
}

// list loads one page of the runs that the filter selects.
func (p *page) list(ctx context.Context, traces trace.Store, number int) error {
	end := number * runsPerPage
	runs, err := traces.Runs(ctx, p.Filter, end+1)
	p.Runs, p.Newer = runs[min(len(runs), end-runsPerPage):min(len(runs), end)], number-1
	if len(runs) > end {
		p.Older = number + 1
	}
	return err
}

func (page) Statuses() []agent.Status { return trace.Statuses }

// With returns the page with other runs to list.
func (p page) With(runs []trace.Summary) page {
	p.Runs = runs
	return p
}

// column is a day of the chart, with its height in percent.
type column struct {
	trace.Day
	Height float64
}

func (p page) Chart() (columns []column) {
	peak := float64(max(p.Peak(), 1))
	for _, day := range p.Stats.Days {
		columns = append(columns, column{day, 100 * float64(day.Tokens()) / peak})
	}
	return columns
}

func (p page) Peak() int {
	return slices.MaxFunc(p.Stats.Days, func(a, b trace.Day) int { return a.Tokens() - b.Tokens() }).Tokens()
}

func (p page) Tokens() (sum int) {
	for _, day := range p.Stats.Days {
		sum += day.Tokens()
	}
	return sum
}

// bar is a line of the waterfall, with its place in percent.
type bar struct {
	trace.Line
	Left, Width float64
}

// Minor reports whether the line is bookkeeping, which needs no bar.
func (b bar) Minor() bool {
	return b.Duration == 0 && b.Code == "" && b.Tool == "" && b.Kind != agent.FactAnswer && len(b.Detail) < 80
}

// Waterfall draws a call that has not ended up to now.
func (p page) Waterfall() (bars []bar) {
	lines, whole := p.Trace.Timeline(), max(p.Trace.Duration, 1)
	for _, line := range lines {
		whole = max(whole, line.Offset+line.Duration)
	}
	for i, line := range lines {
		if i == len(lines)-1 && p.Trace.Waiting != nil {
			line.Duration = whole - line.Offset
		} else if i < len(lines)-1 && line.Kind == agent.FactApprovalAsked {
			line.Duration = lines[i+1].Offset - line.Offset
		}
		bars = append(bars, bar{line, 100 * float64(line.Offset) / float64(whole), 100 * float64(line.Duration) / float64(whole)})
	}
	return bars
}
