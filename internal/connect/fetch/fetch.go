// Package fetch gets what is at a URL that a model chose. It bounds size and time,
// stays on the URL's host, and by default reaches only the open internet.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"syscall"
	"time"
)

// The bounds on one fetch. Sizes count after a transfer's compression is undone.
const (
	MaxFileMB = 100
	MaxPageMB = 5
	Timeout   = 90 * time.Second

	maxRedirects = 10
)

var errPrivate = errors.New("the address is private or local, which is refused unless the owner sets NIGHTJAR_FETCH_PRIVATE=true")

// Client fetches. It keeps no cookies.
type Client struct {
	http                       http.Client
	maxFileBytes, maxPageBytes int64
}

// New returns a client. Unless it allows private addresses it uses no proxy,
// because a proxy would resolve names and connect out of the guard's sight.
func New(allowPrivate bool) *Client {
	if allowPrivate {
		return newClient(func(netip.Addr) bool { return true }, http.ProxyFromEnvironment)
	}
	return newClient(public, nil)
}

func newClient(allowed func(netip.Addr) bool, proxy func(*http.Request) (*url.URL, error)) *Client {
	// The check is on the socket's address, so no spelling of a host and no DNS answer gets past it.
	dialer := net.Dialer{Timeout: 15 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !allowed(to.Addr()) {
			return errPrivate
		}
		return nil
	}}
	transport := &http.Transport{Proxy: proxy, DialContext: dialer.DialContext, ForceAttemptHTTP2: true, DisableKeepAlives: true}
	return &Client{http.Client{Transport: transport, Timeout: Timeout, CheckRedirect: checkRedirect}, MaxFileMB * 1e6, MaxPageMB * 1e6}
}

// Moved is the error for a redirect that was not followed, because leave to fetch is given by host.
type Moved struct{ To string }

func (m *Moved) Error() string { return "redirected to " + m.To }

// Host returns the host, with any port, that Get would ask for an address.
func Host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Host)
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	from := via[len(via)-1].URL
	switch {
	case !strings.EqualFold(next.URL.Host, from.Host), next.URL.Scheme != from.Scheme && next.URL.Scheme != "https":
		return &Moved{next.URL.Redacted()}
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	}
	return nil
}

// Document is what a URL holds. The caller closes Body.
type Document struct {
	// URL is where it was found, without a password.
	URL  string
	Name string
	// Page says that Body is a web page's text, as Markdown. Otherwise it is a file, unaltered.
	Page bool
	// Body fails rather than end early if it meets a bound.
	Body io.ReadCloser
}

// Get fetches an http or https URL. Its errors are fit for the model and the user.
func (c *Client) Get(ctx context.Context, address string) (Document, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Hostname() == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return Document{}, errors.New("the URL must be whole, and start with http:// or https://")
	}
	request.Header.Set("User-Agent", "Nightjar")
	response, err := c.http.Do(request)
	if err != nil {
		return Document{}, plain(err)
	}
	document, err := c.read(response)
	if err != nil || document.Page {
		_ = response.Body.Close()
	}
	return document, err
}

func (c *Client) read(response *http.Response) (Document, error) {
	at, contentType := response.Request.URL, response.Header.Get("Content-Type")
	mediaType, _, _ := mime.ParseMediaType(contentType)
	_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	d := Document{
		URL:  at.Redacted(),
		Name: cmp.Or(disposition["filename"], strings.Trim(path.Base(at.Path), "./"), at.Hostname()),
		Page: mediaType == "text/html" || mediaType == "application/xhtml+xml",
	}
	limit := c.maxFileBytes
	if d.Page {
		limit = c.maxPageBytes
	}
	switch {
	case response.StatusCode/100 != 2:
		return d, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > limit:
		return d, plain(&http.MaxBytesError{Limit: limit})
	}
	d.Body = body{http.MaxBytesReader(nil, response.Body, limit)}
	if !d.Page {
		return d, nil
	}
	text, err := markdown(d.Body, contentType, at)
	d.Name, d.Body = strings.TrimSuffix(d.Name, ".html")+".md", io.NopCloser(strings.NewReader(text))
	return d, err
}

// body fails in plain words.
type body struct{ io.ReadCloser }

func (b body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = plain(err)
	}
	return n, err
}

// plain rewords an error, leaving out the addresses of the host's own network.
func plain(err error) error {
	if moved, ok := errors.AsType[*Moved](err); ok {
		return moved
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("it is larger than the limit of %g MB, so none of it was kept", float64(large.Limit)/1e6)
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return errors.New("the server took too long")
	}
	if errors.Is(err, errPrivate) {
		return errPrivate
	}
	text := err.Error()
	return errors.New("the download failed: " + strings.TrimSpace(text[strings.LastIndex(text, ": ")+1:]))
}
