package sinks

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
)

// MaxResponseBytes bounds what is read of a response's header, and of its body.
const MaxResponseBytes = 64 << 10

// MaxRetryAfter bounds the wait that a receiver can ask for.
const MaxRetryAfter = time.Hour

const (
	idleConnectionTimeout = 30 * time.Second
	// maxTimeout keeps a multiple of transmit_timeout from overflowing.
	maxTimeout = 365 * 24 * time.Hour
)

// webhook posts to one receiver. It uses a bare transport, which takes no proxy from
// the environment, follows no redirect, and does not put the URL in its errors.
type webhook struct{ transport *http.Transport }

// disconnect makes the next request read the TLS files again.
func (h *webhook) disconnect() {
	if h.transport != nil {
		h.transport.CloseIdleConnections()
		h.transport = nil
	}
}

// post returns nil if the receiver acknowledges a message.
func (h *webhook) post(ctx context.Context, clock clockwork.Clock, c *config, m *message) error {
	if h.transport == nil {
		tlsConfig, err := c.tls.load()
		if err != nil {
			return err
		}
		h.transport = &http.Transport{
			TLSClientConfig: tlsConfig, DisableCompression: true,
			MaxResponseHeaderBytes: MaxResponseBytes, IdleConnTimeout: idleConnectionTimeout,
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// A transaction cannot be split, so a fixed time would stop a large one for ever.
	portions := 1 + m.length/MaxHeldBytes
	timeout := time.Duration(portions * min(c.timeout.Nanoseconds(), maxTimeout.Nanoseconds()/portions))
	timer := clock.AfterFunc(timeout, func() { cancel(fmt.Errorf("no answer in %s: see transmit_timeout", timeout)) })
	defer timer.Stop()
	request := &http.Request{
		Method:        http.MethodPost,
		URL:           c.endpoint,
		Header:        m.header,
		Body:          io.NopCloser(m.body),
		ContentLength: m.length,
	}
	if user := c.endpoint.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := h.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		h.disconnect()
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, MaxResponseBytes) // only so that the connection can be used again
	return c.checkAnswer(response, clock.Now())
}

// rejection is an answer that does not acknowledge.
type rejection struct {
	status int
	// retryAfter is how long the receiver asks to be left alone.
	retryAfter time.Duration
}

func (r rejection) Error() string {
	answer := strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", r.status, http.StatusText(r.status)))
	switch r.status / 100 {
	case 2:
		return answer + ": only 200 and 202 acknowledge, since accept_any_2xx is off"
	case 3:
		return answer + ": redirects are not followed"
	}
	return answer
}

func (c *config) checkAnswer(response *http.Response, now time.Time) error {
	status := response.StatusCode
	if status == http.StatusOK || status == http.StatusAccepted || status/100 == 2 && c.acceptAny2xx {
		return nil
	}
	return rejection{status: status, retryAfter: retryAfter(response.Header.Get("Retry-After"), now)}
}

// retryAfter reads seconds or a date. It returns 0 for anything else.
func retryAfter(header string, now time.Time) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), MaxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // too many digits give the largest number
	return min(time.Duration(seconds)*time.Second, MaxRetryAfter)
}
