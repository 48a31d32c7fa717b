package source_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// scrolling serves pages as a scroll does, and returns its address and the requests that it has had.
func scrolling(t *testing.T, pages ...string) (address string, requests chan string) {
	requests = make(chan string, len(pages)+1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		page := len(requests)
		requests <- r.Method + " " + r.URL.RequestURI() + " " + gjson.GetBytes(body, "@ugly").Raw
		if user, password, _ := r.BasicAuth(); user != "reader" || password != "s3cret!" || !gjson.ValidBytes(body) {
			w.WriteHeader(http.StatusBadRequest)
		} else if r.Method == http.MethodPost {
			fmt.Fprintf(w, `{"_scroll_id":"scroll%d",%s}`, page, pages[page])
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestDocumentsKeepTheirServiceAndAPartialReplyIsStated(t *testing.T) {
	address, requests := scrolling(t,
		`"hits":{"hits":[
			{"_index":"logs-1","sort":[1772503201000],"_source":{"when":"03/03/26","message":"ERROR a","kubernetes":{"container_name":"cart"}}},
			{"_index":"logs-1","sort":[1772503202000000000],"_source":{"message":"b",
				"log":{"level":"warn"},"service":{"name":"pay"}}}]}`,
		`"timed_out":true,"_shards":{"total":3,"failed":1,"failures":[{"reason":{"reason":"node left"}}]},
			"hits":{"hits":[{"_index":"audit","sort":[1772503203000],"_source":{"message":"INFO c"}}]}`,
		`"hits":{"hits":[]}`)
	from := declared(t, `"kind": "opensearch", "url": %q, "index": "logs-*,audit", "time_field": "when", "username": "reader", "password": "s3cret!"`, address)
	got := pull(t, from, `message:"a\"}}"`)
	equal(t, got.events(t), []string{"02:00:01 cart error: a", "02:00:02 pay warn: b", "02:00:03 audit info: c"})
	equal(t, got.Gaps, []agent.Gap{{Kind: agent.GapPartial, Detail: "the search timed out"}, {Kind: agent.GapPartial, Detail: "1 of 3 shards failed (node left)"}})
	has(t, <-requests, "/_search?scroll=", `"query":"message:\"a\\\"}}\""`, `"when":{"gte":"2026-03-03T02:00:00.000Z","lt":"2026-03-03T03:00:00.000Z"`)
	has(t, <-requests, "POST /_search/scroll", "scroll0")
	has(t, <-requests, "POST /_search/scroll", "scroll1")
	has(t, <-requests, "DELETE /_search/scroll", "scroll2")
}

// NIGHTJAR_TEST_OPENSEARCH is the URL of a server to test against, in which this makes and deletes an index.
func TestARealOpenSearchIsPagedThroughTiedTimes(t *testing.T) {
	address := os.Getenv("NIGHTJAR_TEST_OPENSEARCH")
	if address == "" {
		t.Skip("set NIGHTJAR_TEST_OPENSEARCH to run this test")
	}
	call := func(method, path, body string) string {
		request, err := http.NewRequest(method, address+path, strings.NewReader(body))
		must(t, err)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		must(t, err)
		if response.StatusCode != http.StatusOK || gjson.GetBytes(reply, "errors").Bool() {
			t.Fatalf("%s %s: %.500s", method, path, reply)
		}
		return string(reply)
	}
	index := fmt.Sprint("nightjar-test-", time.Now().UnixNano())
	call(http.MethodPut, "/"+index, `{"settings":{"number_of_shards":3,"number_of_replicas":0}}`)
	defer call(http.MethodDelete, "/"+index, "")
	const documents = 25_000
	var bulk bytes.Buffer
	add := func(at time.Time, service string, n int) {
		fmt.Fprintf(&bulk, "{\"index\":{}}\n{\"@timestamp\":%q,\"service\":{\"name\":%q},\"message\":\"INFO n=%d.\"}\n", at.Format(time.RFC3339Nano), service, n)
	}
	for n := range documents {
		add(after(time.Duration(n%5)*time.Minute), []string{"cart", "pay"}[n%2], n)
	}
	add(after(-time.Millisecond), "cart", -1)
	add(after(time.Hour), "cart", -2)
	call(http.MethodPost, "/"+index+"/_bulk?refresh=true", bulk.String())

	from := declared(t, `"kind": "elasticsearch", "url": %q, "index": %q`, address, index+"*")
	pull(t, from, "").eachOnce(t, documents)
	pay := pull(t, from, "service.name:pay _index:nightjar-*")
	pay.eachOnce(t, documents/2)
	has(t, pay.events(t)[0], "02:00:00 pay info: n=")
	has(t, refusal(t, from, "message:(unclosed"), "400", "Failed to parse query")
	contents, err := from.Contents(t.Context(), window(""))
	must(t, err)
	has(t, contents, index, "service.name (text)")

	cut := pull(t, declared(t, `"kind": "elasticsearch", "url": %q, "index": %q, "max_size": "1MB"`, address, index), "")
	equal(t, cut.Gaps, []agent.Gap{{Kind: agent.GapSize, Count: 1_000_000, At: after(time.Minute)}})
	equal(t, gjson.Get(call(http.MethodGet, "/"+index+"/_stats/search", ""), "_all.total.search.scroll_current").Raw, "0")
	has(t, refusal(t, declared(t, `"kind": "elasticsearch", "url": %q, "index": %q`, address, index+"-absent"), ""), "404", "no such index")
}
