package source_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/internal/connect/source"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/sourcetest"
)

const everything = `{app=~".+"}`

func lokiAt(t *testing.T, loki *sourcetest.Loki, more string) source.Source {
	return declared(t, `"kind": "loki", "url": %q, "token": %q, "headers": {"X-Scope-OrgID": %q}, %s`, loki.URL+"/", loki.Token, loki.Tenant, more)
}

// steady has a line each second.
func steady(lines int) (entries []sourcetest.Entry) {
	for n := range lines {
		entries = append(entries, sourcetest.Entry{At: after(time.Duration(n) * time.Second), Labels: map[string]string{"app": "web"}, Line: fmt.Sprintf("n=%d.", n)})
	}
	return entries
}

func TestLokiPagesThroughTiedTimesWithoutLossOrRepeat(t *testing.T) {
	for _, limit := range []int{5000, 100} {
		random := rand.New(rand.NewPCG(1, uint64(limit)))
		var entries []sourcetest.Entry
		for n := range 12_000 {
			at := after(time.Duration(random.IntN(600)) * time.Second)
			entries = append(entries, sourcetest.Entry{At: at, Labels: map[string]string{"app": fmt.Sprint("app", random.IntN(5))}, Line: fmt.Sprintf("n=%d.", n)})
		}
		outside := map[string]string{"app": "web"}
		loki := sourcetest.NewLoki(t, append(entries, sourcetest.Entry{At: after(-1), Labels: outside}, sourcetest.Entry{At: after(time.Hour), Labels: outside})...)
		loki.Limit(limit)
		pull(t, lokiAt(t, loki, ""), everything).eachOnce(t, len(entries))
	}
}

func TestLokiLinesKeepTheirServiceLevelAndTraces(t *testing.T) {
	shop, db := map[string]string{"app": "shop"}, map[string]string{"app": "x", "service_name": "db", "detected_level": "error"}
	loki := sourcetest.NewLoki(t,
		sourcetest.Entry{At: after(1 * time.Second), Labels: db, Line: `disk "data" is <full>`},
		sourcetest.Entry{At: after(2 * time.Second), Labels: shop, Line: "ERROR checkout failed"},
		sourcetest.Entry{At: after(2 * time.Second), Labels: shop, Line: "java.io.IOException: no space"},
		sourcetest.Entry{At: after(2 * time.Second), Labels: shop, Line: "\tat shop.Cart.save(Cart.java:7)"},
		sourcetest.Entry{At: after(3 * time.Second), Labels: shop, Line: `{"level":"warn","msg":"slow"}`},
		sourcetest.Entry{At: after(3 * time.Second), Labels: shop, Line: `{"level":"warn","msg":"slow"}`})
	from := lokiAt(t, loki, "")
	equal(t, pull(t, from, everything).events(t), []string{
		`02:00:01 db error: disk "data" is <full>`, "02:00:02 shop error: checkout failed", "02:00:03 shop warn: slow", "02:00:03 shop warn: slow",
	})
	contents, err := from.Contents(t.Context(), window(""))
	must(t, err)
	has(t, contents, "app: shop, x\n", "service_name: db")
}

func TestAnInstantThatFillsAPageIsStatedAndPassed(t *testing.T) {
	loki := sourcetest.NewLoki(t, steady(30)...)
	for range 100 {
		loki.Add(sourcetest.Entry{At: after(10 * time.Second), Labels: map[string]string{"app": "db"}, Line: "same"})
	}
	loki.Limit(40)
	got := pull(t, lokiAt(t, loki, ""), everything)
	equal(t, got.Gaps, []agent.Gap{{Kind: agent.GapCrowded, At: after(10 * time.Second), Count: 39}})
	has(t, string(got.content), "n=9.", "n=11.", "n=29.")
}

func TestAPullThatEndsEarlyKeepsItsLinesAndSaysHowFarItGot(t *testing.T) {
	failing := func(fail http.HandlerFunc) *sourcetest.Loki {
		loki := sourcetest.NewLoki(t, steady(3000)...)
		loki.Limit(1250)
		loki.Intercept(func(_ int, w http.ResponseWriter, r *http.Request) bool {
			isLaterPage := r.FormValue("start") != fmt.Sprint(start.UnixNano())
			if isLaterPage {
				fail(w, r)
			}
			return isLaterPage
		})
		return loki
	}
	endOfPage := after(1248 * time.Second)

	t.Run("at its size", func(t *testing.T) {
		got := pull(t, lokiAt(t, sourcetest.NewLoki(t, steady(3000)...), `"max_size": "10kB"`), everything)
		equal(t, got.Gaps, []agent.Gap{{Kind: agent.GapSize, Count: 10_000, At: after(time.Duration(got.Lines-1) * time.Second)}})
		equal(t, []bool{len(got.content) <= 10_000, len(got.content) > 9900, bytes.HasSuffix(got.content, []byte("}\n"))}, []bool{true, true, true})
	})
	t.Run("by a failure", func(t *testing.T) {
		loki := failing(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "ingester is gone", http.StatusInternalServerError)
		})
		equal(t, pull(t, lokiAt(t, loki, ""), everything).Result, source.Result{Lines: 1249, Gaps: []agent.Gap{
			{Kind: agent.GapFailed, At: endOfPage, Detail: "the source answered 500 Internal Server Error: ingester is gone"},
		}})
	})
	t.Run("at its time", func(t *testing.T) {
		loki := failing(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		result, err := lokiAt(t, loki, "").Pull(t.Context(), window(everything), 2*time.Second, new(bytes.Buffer))
		must(t, err)
		equal(t, result, source.Result{Lines: 1249, Gaps: []agent.Gap{{Kind: agent.GapTime, At: endOfPage, Count: 2}}})
	})
}

func TestABusyLokiIsAskedAgain(t *testing.T) {
	loki := sourcetest.NewLoki(t, steady(10)...)
	loki.Intercept(func(query int, w http.ResponseWriter, _ *http.Request) bool {
		if query == 1 {
			http.Error(w, "too many outstanding requests", http.StatusTooManyRequests)
		}
		return query == 1
	})
	pull(t, lokiAt(t, loki, ""), everything).eachOnce(t, 10)
}

func TestRefusalsNameTheCauseButNoAddressOrCredential(t *testing.T) {
	loki := sourcetest.NewLoki(t, steady(10)...)
	for query, want := range map[string]string{
		"": "needs a query", "errors": "syntax error", `{app=~".*"}`: "at least one regexp", `rate({app="web"}[1m])`: "numbers, not lines",
		`{app="web"}&limit=1#/../push`: "syntax error",
	} {
		has(t, refusal(t, lokiAt(t, loki, ""), query), want)
	}
	has(t, refusal(t, declared(t, `"kind": "loki", "url": %q, "token": "wrong-token"`, loki.URL), everything), "401", "Bearer [secret]")

	down := refusal(t, declared(t, `"kind": "loki", "url": "http://me:hunter22@127.0.0.1:%d"`, servertest.FreePort(t)), everything)
	has(t, down, "connection refused")
	lacks(t, down, "127.0.0.1", "hunter22")

	asked := loki.Requests()
	login := httptest.NewServer(http.RedirectHandler(loki.URL+"/loki/api/v1/labels", http.StatusFound))
	defer login.Close()
	has(t, refusal(t, declared(t, `"kind": "loki", "url": %q, "headers": {"X-Key": "k"}`, login.URL), everything), "302 Found")
	equal(t, loki.Requests(), asked)
}
