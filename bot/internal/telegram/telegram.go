// Package telegram adds to the Bot API library the two calls that it lacks or
// gets wrong for us: polling and downloading.
package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

const (
	// pollWait is how long Telegram holds a poll; pollSlack is how much longer
	// it may take before the connection counts as stalled.
	pollWait  = 25 * time.Second
	pollSlack = 10 * time.Second
	// CallTimeout bounds an ordinary call.
	CallTimeout = 20 * time.Second

	officialURL = "https://api.telegram.org"
)

// Client is the library's client, for outgoing calls, with ours beside them.
// All go through one transport, which honours the usual proxy variables.
type Client struct {
	*api.Bot
	http    *http.Client
	baseURL string
}

// New returns a client. An empty baseURL means Telegram's.
func New(token, baseURL string) (*Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	// Without pings, a dead HTTP/2 connection would be used for every retry.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second}
	c := &Client{http: &http.Client{Transport: transport}, baseURL: cmp.Or(strings.TrimRight(baseURL, "/"), officialURL)}
	var err error
	c.Bot, err = api.New(token, api.WithServerURL(c.baseURL), api.WithHTTPClient(pollWait, c.http), api.WithSkipGetMe())
	return c, err
}

// Poll waits for updates, and confirms all those below offset. The library's own
// poller confirms updates before they are handled, so a crash would lose them.
func (c *Client) Poll(ctx context.Context, offset int64, kinds []string) ([]json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, pollWait+pollSlack)
	defer cancel()
	body, _ := json.Marshal(struct { // These types always encode.
		Offset  int64    `json:"offset,omitempty"`
		Timeout float64  `json:"timeout"`
		Kinds   []string `json:"allowed_updates"`
	}{offset, pollWait.Seconds(), kinds})
	response, err := c.do(ctx, http.MethodPost, c.baseURL+"/bot"+c.Token()+"/getUpdates", body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		OK          bool              `json:"ok"`
		Description string            `json:"description"`
		Result      []json.RawMessage `json:"result"`
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return nil, fmt.Errorf("HTTP %d: %w", response.StatusCode, err)
	}
	if !reply.OK {
		return nil, fmt.Errorf("HTTP %d: %s", response.StatusCode, reply.Description)
	}
	return reply.Result, nil
}

// Download opens a file that was sent to the bot. Its errors hold no token.
func (c *Client) Download(ctx context.Context, fileID string) (io.ReadCloser, error) {
	file, err := c.locate(ctx, fileID)
	if err != nil {
		return nil, err
	}
	if c.baseURL != officialURL && filepath.IsAbs(file.FilePath) { // A server in --local mode.
		content, err := os.Open(file.FilePath)
		if withPath, ok := errors.AsType[*os.PathError](err); ok { // The path holds the token.
			return nil, fmt.Errorf("open the Bot API server's file; Nightjar needs that server's folder at the same path: %w", withPath.Err)
		}
		return content, err
	}
	response, err := c.do(ctx, http.MethodGet, c.FileDownloadLink(file), nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return response.Body, nil
}

// locate asks where a file is. A local server answers only once it has fetched all of it, so ctx alone bounds that.
func (c *Client) locate(ctx context.Context, fileID string) (*models.File, error) {
	if c.baseURL == officialURL {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, CallTimeout)
		defer cancel()
	}
	return c.GetFile(ctx, &api.GetFileParams{FileID: fileID})
}

// do keeps the URL, which holds the token, out of its errors.
func (c *Client) do(ctx context.Context, method, address string, body []byte) (*http.Response, error) {
	var response *http.Response
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err == nil {
		if body != nil {
			request.Header.Set("Content-Type", "application/json")
		}
		response, err = c.http.Do(request)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return response, err
}
