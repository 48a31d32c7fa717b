package fetch

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyTheOpenInternetIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 172.32.0.1 100.128.0.1 ::ffff:8.8.8.8 2606:4700::1111 64:ff9b::808:808",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 " +
			"64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if public(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %t", address, want)
			}
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// expect checks a fetch's name and body, or its error.
func expect(t *testing.T, c *Client, address, want string) {
	t.Helper()
	var got []byte
	document, err := c.Get(t.Context(), address)
	if err == nil {
		defer document.Body.Close()
		got, err = io.ReadAll(document.Body)
	}
	outcome := document.Name + ": " + string(got)
	if err != nil {
		outcome = err.Error()
	}
	if outcome != want {
		t.Errorf("%s:\n got %.300q\nwant %q", address, outcome, want)
	}
}

func TestLoopbackIsRefusedBeforeAnyRequest(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	t.Setenv("HTTP_PROXY", address)
	c := New(false)
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		expect(t, c, strings.Replace(address, "127.0.0.1", host, 1), errPrivate.Error())
	}
	// Go never proxies loopback, so no request could show this.
	if c.http.Transport.(*http.Transport).Proxy != nil {
		t.Error("a proxy could connect past the guard")
	}
}

func TestARedirectMeetsTheGuardAgain(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/next", http.StatusFound) })
	var connections atomic.Int32
	expect(t, newClient(func(netip.Addr) bool { return connections.Add(1) == 1 }, nil), address, errPrivate.Error())
}

func TestWhatComesBack(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another host was reached") })
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/docs/page.html":
			w.Header().Set("Content-Type", "text/html; charset=windows-1251")
			fmt.Fprint(w, "<nav>Menu</nav><script>x()</script><h1>\xc4\xe0</h1><p>Set _pool_size_ <img src=a.png><a href=more>here</a>"+
				"<table><tr><th>a<tr><td>1</table><pre>a &lt; b</pre>")
		case "/empty":
			w.Header().Set("Content-Type", "text/html")
		case "/download":
			w.Header().Set("Content-Disposition", `attachment; filename="app.log"`)
			fmt.Fprint(w, "a\r\n\xff")
		case "/near":
			http.Redirect(w, r, "/download", http.StatusFound)
		case "/far":
			http.Redirect(w, r, other+"/x", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/large":
			fmt.Fprint(w, strings.Repeat("x", 1001))
		case "/packed":
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Content-Type", r.URL.RawQuery)
			packer := gzip.NewWriter(w)
			fmt.Fprint(packer, strings.Repeat("x", 5000))
			packer.Close()
		case "/cut":
			w.Header().Set("Content-Length", "9")
			fmt.Fprint(w, "abc")
		default:
			http.NotFound(w, r)
		}
	})
	c := New(true)
	c.maxFileBytes, c.maxPageBytes = 1000, 2000
	for path, want := range map[string]string{
		"/docs/page.html":    "page.md: # Да\n\nSet _pool_size_ [here](" + address + "/docs/more)\n\n| a |\n|---|\n| 1 |\n\n```\na < b\n```",
		"/empty":             "empty.md: ",
		"/near":              "app.log: a\r\n\xff",
		"/far":               "redirected to " + other + "/x",
		"/loop":              "the download failed: too many redirects",
		"/large":             "it is larger than the limit of 0.001 MB, so none of it was kept",
		"/packed?text/plain": "it is larger than the limit of 0.001 MB, so none of it was kept",
		"/packed?text/html":  "it is larger than the limit of 0.002 MB, so none of it was kept",
		"/cut":               "the download failed: unexpected EOF",
		"/missing":           "the server answered 404 Not Found",
	} {
		expect(t, c, address+path, want)
	}
	for _, address := range []string{"", "docs/page", "file:///app.log", "http://"} {
		expect(t, c, address, "the URL must be whole, and start with http:// or https://")
	}
}

func TestAStalledBodyEnds(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	c := New(true)
	c.http.Timeout = 50 * time.Millisecond
	expect(t, c, address, "the server took too long")
}
