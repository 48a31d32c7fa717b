package alert

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	maxBody = 4_000_000
	// bodyTime is how long a sender may take over its body.
	bodyTime = 30 * time.Second
	route    = "alerts"
)

// Address returns where alerts are posted. With no token in it, one goes in the Authorization header.
func Address(base *url.URL, token string) string { return base.JoinPath(route, token).String() }

// Mount takes alerts at POST /alerts/{token}, and at POST /alerts with the token as a bearer's or as a password.
func (d *Desk) Mount(mux *http.ServeMux) {
	for _, path := range []string{"", "/{$}", "/{token}", "/{token}/{$}"} {
		mux.HandleFunc("POST /"+route+path, func(w http.ResponseWriter, r *http.Request) {
			status, text := d.receive(w, r)
			http.Error(w, text, status)
		})
	}
}

func tokenOf(r *http.Request) string {
	_, password, _ := r.BasicAuth()
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return cmp.Or(r.PathValue("token"), password, strings.TrimSpace(bearer))
}

// receive gives a 2xx only once the alerts are stored. Senders repeat a request after a 5xx.
func (d *Desk) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	token := tokenOf(r)
	var isOpen bool
	open := func(tx *storage.Tx) (h hook) {
		h, isOpen = hookOf(tx, token)
		isOpen = isOpen && d.chats.Allowed(tx, h.Input)
		return h
	}
	if err := storage.Do(r.Context(), d.records, func(tx *storage.Tx) { open(tx) }); err != nil || !isOpen {
		return refusal(err)
	}

	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTime)) // Without one, the read just waits.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		slog.Warn("an alert was refused for its size", "limit", maxBody)
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("The limit is %s. In Alertmanager and Grafana, set max_alerts.", i18n.Size(maxBody))
	}
	content := strings.TrimSpace(strings.TrimPrefix(strings.ToValidUTF8(string(body), "\ufffd"), "\ufeff"))
	if err != nil || content == "" {
		return http.StatusBadRequest, "Send the alert as the request's body, in JSON or as text."
	}
	p := parse(content)
	for i, a := range p.alerts {
		p.alerts[i] = a.tidy(func(text string) string { return d.mask(strings.ReplaceAll(text, token, "[secret]")) })
	}

	if err := d.change(r.Context(), func(tx *storage.Tx) {
		if h := open(tx); isOpen {
			tx.Replicate()
			take(tx, h, p, time.Now())
		}
	}); err != nil || !isOpen {
		return refusal(err)
	}
	return http.StatusOK, "Received."
}

// refusal neither shows nor logs the store's error, which may hold the token.
func refusal(err error) (status int, text string) {
	if err != nil {
		return http.StatusServiceUnavailable, "Nightjar cannot reach its storage. Try again shortly."
	}
	return http.StatusUnauthorized, "The secret is missing, wrong or revoked. Send /alerts in the chat for the right one."
}
