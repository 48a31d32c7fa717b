// Package sourcetest has strict fakes of log sources. Each refuses what the real service refuses.
package sourcetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Entry is a line in Loki.
type Entry struct {
	At     time.Time
	Labels map[string]string
	Line   string
}

// Loki serves queries that are a stream selector, for one tenant.
type Loki struct {
	URL, Tenant, Token string

	mu       sync.Mutex
	entries  []Entry
	maxLimit int
	fault    func(query int, w http.ResponseWriter, r *http.Request) bool
	queries  int
}

// NewLoki starts one that holds some entries.
func NewLoki(t testing.TB, entries ...Entry) *Loki {
	l := &Loki{Tenant: "acme", Token: "glc_4f7Qz9-loki-token", maxLimit: 5000}
	l.Add(entries...)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /loki/api/v1/query_range", l.guarded(l.queryRange))
	mux.HandleFunc("GET /loki/api/v1/labels", l.guarded(l.labels))
	mux.HandleFunc("GET /loki/api/v1/label/{name}/values", l.guarded(l.labels))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	l.URL = server.URL
	return l
}

// Add takes in more entries.
func (l *Loki) Add(entries ...Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = slices.Concat(l.entries, entries)
	slices.SortStableFunc(l.entries, func(a, b Entry) int { return a.At.Compare(b.At) })
}

// Limit sets max_entries_limit_per_query.
func (l *Loki) Limit(entries int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.maxLimit = entries
}

// Intercept offers fault each request, counted from 1. It reports whether it has answered.
func (l *Loki) Intercept(fault func(query int, w http.ResponseWriter, r *http.Request) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = fault
}

// Requests counts those so far.
func (l *Loki) Requests() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queries
}

// guarded hands serve the entries of a request's window, once that has passed the checks that all share.
func (l *Loki) guarded(serve func(w http.ResponseWriter, r *http.Request, window []Entry, maxLimit int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		l.queries++
		entries, maxLimit, fault, number := l.entries, l.maxLimit, l.fault, l.queries
		l.mu.Unlock()
		start, startErr := strconv.ParseInt(r.FormValue("start"), 10, 64)
		end, endErr := strconv.ParseInt(r.FormValue("end"), 10, 64)
		index := func(nanos int64) int {
			i, _ := slices.BinarySearchFunc(entries, time.Unix(0, nanos), func(e Entry, t time.Time) int { return e.At.Compare(t) })
			return i
		}
		switch {
		case fault != nil && fault(number, w, r):
		case r.Header.Get("Authorization") != "Bearer "+l.Token:
			http.Error(w, "invalid credentials: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		case r.Header.Get("X-Scope-OrgID") != l.Tenant:
			http.Error(w, "no org id", http.StatusUnauthorized)
		case startErr != nil || endErr != nil || end <= start:
			http.Error(w, "end timestamp must not be before or equal to start time", http.StatusBadRequest)
		case time.Duration(end-start) > 721*time.Hour:
			http.Error(w, "the query time range exceeds the limit", http.StatusBadRequest)
		default:
			serve(w, r, entries[index(start):index(end)], maxLimit)
		}
	}
}

func (l *Loki) labels(w http.ResponseWriter, r *http.Request, window []Entry, _ int) {
	found := map[string]bool{}
	for _, e := range window {
		for name, value := range e.Labels {
			if wanted := r.PathValue("name"); wanted == "" {
				found[name] = true
			} else if name == wanted {
				found[value] = true
			}
		}
	}
	_ = json.NewEncoder(w).Encode(struct {
		Data []string `json:"data"`
	}{slices.Sorted(maps.Keys(found))})
}

type stream struct {
	Labels map[string]string `json:"stream"`
	Values [][2]string       `json:"values"`
}

func (l *Loki) queryRange(w http.ResponseWriter, r *http.Request, window []Entry, maxLimit int) {
	query := r.FormValue("query")
	limit, err := strconv.Atoi(r.FormValue("limit"))
	if err != nil {
		limit = 100
	}
	selects, problem := parseSelector(query)
	switch {
	case limit > maxLimit:
		http.Error(w, fmt.Sprintf("max entries limit per query exceeded, limit > max_entries_limit (%d > %d)", limit, maxLimit), http.StatusBadRequest)
		return
	case strings.HasPrefix(query, "rate("):
		fmt.Fprint(w, `{"status":"success","data":{"resultType":"matrix","result":[{"metric":{},"values":[[1740823205,"1"]]}]}}`)
		return
	case problem != "":
		http.Error(w, problem, http.StatusBadRequest)
		return
	}
	order := slices.Backward(window)
	if r.FormValue("direction") == "forward" {
		order = slices.All(window)
	}
	streams := map[string]*stream{} // Sorted within each only.
	for _, e := range order {
		if limit == 0 {
			break
		}
		if !selects(e.Labels) {
			continue
		}
		limit--
		key := fmt.Sprint(e.Labels)
		if streams[key] == nil {
			streams[key] = &stream{Labels: e.Labels}
		}
		streams[key].Values = append(streams[key].Values, [2]string{strconv.FormatInt(e.At.UnixNano(), 10), e.Line})
	}
	result, _ := json.Marshal(slices.AppendSeq([]*stream{}, maps.Values(streams)))
	fmt.Fprintf(w, `{"status":"success","data":{"resultType":"streams","result":%s,"stats":{}}}`, result)
}

var (
	selector = regexp.MustCompile(`^\{(?:\s*\w+=~?"[^"]*"\s*,?)+\}$`)
	matcher  = regexp.MustCompile(`(\w+)=(~?)"([^"]*)"`)
)

func parseSelector(query string) (selects func(labels map[string]string) bool, problem string) {
	if !selector.MatchString(query) {
		return nil, "parse error at line 1, col 1: syntax error: unexpected IDENTIFIER"
	}
	patterns, acceptsEmpty := map[string]*regexp.Regexp{}, true
	for _, m := range matcher.FindAllStringSubmatch(query, -1) {
		if m[2] == "" {
			m[3] = regexp.QuoteMeta(m[3])
		}
		patterns[m[1]] = regexp.MustCompile("^(?:" + m[3] + ")$")
		acceptsEmpty = acceptsEmpty && patterns[m[1]].MatchString("")
	}
	if acceptsEmpty {
		return nil, "queries require at least one regexp or equality matcher that does not have an empty-compatible value"
	}
	return func(labels map[string]string) bool {
		for name, pattern := range patterns {
			if !pattern.MatchString(labels[name]) {
				return false
			}
		}
		return true
	}, ""
}
