package web

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/auth"
)

// ParseOrigins reads a list such as "https://app.example, http://localhost:3000", and
// returns each origin as a browser writes it.
func ParseOrigins(list string) (origins []string, err error) {
	defaultPorts := map[string]string{"http": ":80", "https": ":443"}
	for given := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		written := strings.ToLower(strings.TrimSuffix(given, "/"))
		u, err := url.Parse(written)
		if err != nil || u.Host == "" || written != u.Scheme+"://"+u.Host || strings.Contains(u.Host, "*") {
			return nil, fmt.Errorf("%q is not an origin: give a scheme and a host, without wildcards or a path, as in https://app.example",
				given)
		}
		origins = append(origins, strings.TrimSuffix(written, defaultPorts[u.Scheme]))
	}
	return origins, nil
}

// guard refuses the requests that another site has a browser make, and answers a listed one's preflight.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if err := s.checkSite(r, origin); err != nil {
			refuse(w, err)
			return
		}
		if origin != "" {
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Expose-Headers", "Retry-After, WWW-Authenticate")
		}
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Last-Event-ID")
		header.Set("Access-Control-Allow-Methods", "GET, POST")
		header.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) checkSite(r *http.Request, origin string) error {
	// Any site can point a name of its own at loopback, and its pages then count as ours.
	if !isLoopback(r.Host) && !auth.Protected(s.engine.Store.Catalog()) {
		return sqlerr.Denied("host \"%s\" is not served while the superuser has no password", r.Host).
			WithHint("Use localhost or 127.0.0.1, or set EDDY_PASSWORD.")
	}
	if forwardedFromAfar(r) && !auth.Protected(s.engine.Store.Catalog()) {
		return sqlerr.Denied("a proxy's clients on other hosts are not served while the superuser has no password").
			WithHint("Set EDDY_PASSWORD.")
	}
	if origin != "" && !isOwnOrigin(r, origin) && !slices.Contains(s.origins, origin) {
		return sqlerr.Denied("pages of origin \"%s\" are not allowed", origin).WithHint("List it in --http-origins.")
	}
	return nil
}

// forwardedFromAfar reports whether a proxy says that a request has come from beyond loopback.
func forwardedFromAfar(r *http.Request) bool {
	for _, list := range slices.Concat(r.Header.Values("X-Forwarded-For"), r.Header.Values("X-Real-IP")) {
		for client := range strings.SplitSeq(list, ",") {
			addr, err := netip.ParseAddr(strings.TrimSpace(client))
			if err != nil || !addr.Unmap().IsLoopback() {
				return true
			}
		}
	}
	return false
}

// isOwnOrigin reports whether a page has the scheme, host and port to which it has sent a request.
func isOwnOrigin(r *http.Request, origin string) bool {
	scheme, host, _ := strings.Cut(origin, "://")
	return strings.EqualFold(host, r.Host) && slices.Contains(schemesOf(r), scheme)
}

// schemesOf returns the schemes with which a browser may have made a request. A proxy that
// ends TLS hides the scheme, unless it sets X-Forwarded-Proto, which no page of another origin can.
func schemesOf(r *http.Request) []string {
	if r.TLS != nil {
		return []string{"https"}
	}
	if forwarded := r.Header.Get("X-Forwarded-Proto"); forwarded != "" {
		first, _, _ := strings.Cut(strings.ToLower(forwarded), ",")
		if first = strings.TrimSpace(first); first == "https" || first == "wss" {
			return []string{"https"}
		}
		return []string{"http"}
	}
	ownPort := socketOf(r.Context()).LocalAddr().(*net.TCPAddr).Port
	if strings.HasSuffix(r.Host, ":"+strconv.Itoa(ownPort)) { // so there is no proxy
		return []string{"http"}
	}
	return []string{"http", "https"}
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.Unmap().IsLoopback()
}

// handler returns an error only if it has not begun to answer.
type handler func(http.ResponseWriter, *http.Request) error

// api is for the routes that act as a role. Another site's link, image or frame names no origin,
// and cannot read the answer, but could still time a query.
func (s *Server) api(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				s.engine.Logger.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
				_ = socketOf(r.Context()).Close()
			}
		}()
		if site := r.Header.Get("Sec-Fetch-Site"); r.Header.Get("Origin") == "" && (site == "cross-site" || site == "same-site") {
			refuse(w, sqlerr.Denied("a request from another site must name its origin"))
		} else if err := serve(w, r); err != nil {
			refuse(w, err)
		}
	})
}
