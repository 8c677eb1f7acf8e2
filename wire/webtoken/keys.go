package webtoken

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/jonboulle/clockwork"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// MaxKeyAge is how long keys are used before they are read again.
	MaxKeyAge = 5 * time.Minute
	// MinReloadInterval is the least time between two readings, however many tokens name unknown keys.
	MinReloadInterval = 10 * time.Second
	// MaxKeySetBytes bounds the file or the response, and fetchTimeout the request.
	MaxKeySetBytes = 1 << 20
	fetchTimeout   = 5 * time.Second
	maxRedirects   = 5
)

var errNoKeys = sqlerr.New(sqlerr.CannotConnectNow, "the keys for tokens have yet to be fetched").WithHint("The server's log says why.")

// keySet holds a provider's public keys. If they cannot be read again, the last ones stay in use.
type keySet struct {
	source string
	clock  clockwork.Clock
	logger *slog.Logger
	loaded atomic.Pointer[loadedKeys]

	// mu is held while the keys are read.
	mu    sync.Mutex
	tried time.Time
}

type loadedKeys struct {
	keys keyfunc.Keyfunc
	at   time.Time
}

// openKeySet fails for a bad file, but not for a provider that is down: the database must start without it.
func openKeySet(source string, clock clockwork.Clock, logger *slog.Logger) (*keySet, error) {
	k := &keySet{source: source, clock: clock, logger: logger}
	if !k.isRemote() {
		return k, k.load()
	}
	address, err := url.Parse(source)
	if err != nil {
		return nil, err
	}
	if err := checkURL(address); err != nil {
		return nil, err
	}
	k.reload()
	return k, nil
}

func (k *keySet) isRemote() bool { return strings.Contains(k.source, "://") }

// checkURL refuses an address at which somebody on the way could replace the keys.
func checkURL(address *url.URL) error {
	host, err := netip.ParseAddr(address.Hostname())
	isLoopback := address.Hostname() == "localhost" || err == nil && host.IsLoopback()
	if address.Scheme != "https" && (address.Scheme != "http" || !isLoopback) {
		return fmt.Errorf("%s must be https, unless it is on loopback", address.Redacted())
	}
	return nil
}

// current returns the keys, or nil if they have never been read.
func (k *keySet) current() keyfunc.Keyfunc {
	keys := k.loaded.Load()
	if keys == nil {
		return nil
	}
	if k.clock.Since(keys.at) >= MaxKeyAge && k.mu.TryLock() { // only one login waits for a slow provider
		defer k.mu.Unlock()
		k.loadIfDue()
	}
	return k.loaded.Load().keys
}

// reload reports whether a key set, which may be nil, might have changed.
func (k *keySet) reload() bool {
	if k == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.loadIfDue()
	return true
}

func (k *keySet) loadIfDue() {
	if !k.tried.IsZero() && k.clock.Since(k.tried) < MinReloadInterval {
		return
	}
	if err := k.load(); err != nil {
		k.logger.Warn("cannot read the keys of --jwt-keys", "cause", err)
	}
	k.tried = k.clock.Now()
}

func (k *keySet) load() error {
	body, err := k.open()
	if err != nil {
		return err
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(body, unicode.BOMOverride(encoding.UTF8Validator)), MaxKeySetBytes+1))
	if err != nil {
		return err
	}
	if len(text) > MaxKeySetBytes {
		return fmt.Errorf("the key set is longer than %d bytes", MaxKeySetBytes)
	}
	keys, err := parseKeySet(text)
	if err != nil {
		return err
	}
	k.loaded.Store(&loadedKeys{keys, k.clock.Now()})
	return nil
}

func (k *keySet) open() (io.ReadCloser, error) {
	if !k.isRemote() {
		return os.Open(k.source)
	}
	client := http.Client{
		Timeout:   fetchTimeout,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if len(earlier) > maxRedirects {
				return errors.New("too many redirects")
			}
			return checkURL(next.URL)
		},
	}
	response, err := client.Get(k.source)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("the provider answered %s", response.Status), response.Body.Close())
	}
	return response.Body, nil
}

// parseKeySet keeps the public keys for signatures. As RFC 7517 asks, it skips those that it does not understand.
func parseKeySet(text []byte) (keyfunc.Keyfunc, error) {
	var set struct{ Keys []json.RawMessage }
	if err := json.Unmarshal(text, &set); err != nil {
		return nil, fmt.Errorf("not a JSON Web Key Set: %w", err)
	}
	usable := jwkset.NewMemoryStorage()
	var skipped []error
	for i, raw := range set.Keys {
		if err := addKey(usable, raw); err != nil {
			skipped = append(skipped, fmt.Errorf("key %d: %w", i+1, err))
		}
	}
	if len(skipped) == len(set.Keys) {
		return nil, errors.Join(errors.New(`the set has no public key for signatures under "keys"`), errors.Join(skipped...))
	}
	return keyfunc.New(keyfunc.Options{Storage: usable})
}

func addKey(to jwkset.Storage, raw json.RawMessage) error {
	key, err := jwkset.NewJWKFromRawJSON(raw, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err != nil {
		return err
	}
	if use := key.Marshal().USE; use != "" && use != jwkset.UseSig {
		return fmt.Errorf("its use is %q", use)
	}
	return to.KeyWrite(context.Background(), key)
}
