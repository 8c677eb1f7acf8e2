package sinks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
)

// MaxResponseBytes bounds what is read of a response's header, and of its body.
const MaxResponseBytes = 64 << 10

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
	request := &http.Request{Method: http.MethodPost, URL: c.endpoint, Header: m.header, Body: io.NopCloser(m.body), ContentLength: m.length}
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
	return c.checkStatus(response.StatusCode)
}

func (c *config) checkStatus(status int) error {
	answer := strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", status, http.StatusText(status)))
	switch class := status / 100; {
	case status == http.StatusOK, status == http.StatusAccepted, class == 2 && c.acceptAny2xx:
		return nil
	case class == 2:
		return fmt.Errorf("%s: only 200 and 202 acknowledge, unless accept_any_2xx is set", answer)
	case class == 3:
		return fmt.Errorf("%s: redirects are not followed", answer)
	}
	return errors.New(answer)
}
