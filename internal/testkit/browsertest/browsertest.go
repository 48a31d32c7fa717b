// Package browsertest opens pages in headless Chromium, at the width of a phone.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"nightjar/internal/testkit/servertest"
)

// The screen of a phone, in CSS pixels.
const (
	Width  = 390
	Height = 844
)

// Injection is text that runs a script or makes a request wherever a page takes it for markup.
const Injection = `"'></pre></title><script>alert(1)</script><img src=http://outside.invalid/a onerror=alert(2)>`

// Page is a tab in a browser of its own, which ends with the test. Its methods fail the test on any error.
type Page struct {
	// Context is the tab's, for chromedp.
	Context context.Context

	t      testing.TB
	mu     sync.Mutex
	faults []string
}

// Open loads a page. The browser reaches no host but the page's own.
func Open(t testing.TB, address string) *Page {
	t.Helper()
	home, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	// chromedp turns the sandbox off for root alone, who cannot start with it.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(servertest.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(servertest.Patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE "+home.Hostname()))
	ctx, cancel := context.WithTimeout(context.Background(), 2*servertest.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	p := &Page{Context: ctx, t: t}
	err = chromedp.Listen(ctx, func(event any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if to := e.Request.URL; !strings.HasPrefix(to+"/", home.Scheme+"://"+home.Host+"/") && !strings.HasPrefix(to, "data:") {
				p.faults = append(p.faults, "it requested "+to)
			}
		case *page.EventJavascriptDialogOpening:
			p.faults = append(p.faults, "a script ran and said "+e.Message)
			go func() { _, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) }()
		}
	})
	if err != nil {
		t.Fatalf("start chromium: %v", err)
	}
	p.Do(chromedp.EmulateViewport(Width, Height), chromedp.Navigate(address))
	return p
}

// Do runs chromedp's actions, such as Click, SetUploadFiles and WaitVisible. Give them
// selectors as chromedp.CSS: a plain string is a text search, which may never match.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.Context, actions...); err != nil {
		p.t.Fatal(err)
	}
}

// Eval returns the value of a JavaScript expression, even on a page that may run no script.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.Context, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Text returns the visible text of the first element that a CSS selector matches.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return Eval[string](p, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// Faults says whether the page scrolls sideways or holds Injection as markup, and whether it has
// made a request to another origin or opened a dialog.
func (p *Page) Faults() []string {
	p.t.Helper()
	var faults []string
	if extra := Eval[int](p, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); extra > 0 {
		faults = append(faults, fmt.Sprintf("it scrolls sideways by %d px", extra))
	}
	if Eval[bool](p, `!!document.querySelector("img[onerror]")`) { // A security policy would hide this from the other checks.
		faults = append(faults, "text became markup")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return append(faults, p.faults...)
}

// Check fails the test if the page has Faults.
func (p *Page) Check() {
	p.t.Helper()
	for _, fault := range p.Faults() {
		p.t.Errorf("the page is at fault: %s", fault)
	}
}
