package sinks

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxOptionBytes bounds the value of a sink's option.
const MaxOptionBytes = 16 << 10

const (
	stdoutEndpoint = "stdout"
	// none takes back an option that has no default.
	none = "none"
)

// Options has the text of each key that was given. It is stored.
type Options map[string]string

// config is what Options mean.
type config struct {
	endpoint    *url.URL // nil for standard output
	serviceID   string
	tableFilter string
	rowIDsOnly  bool

	maxBatchSize  int64
	maxBatchDelay time.Duration

	timeout                time.Duration
	exponential            bool
	minBackoff, maxBackoff time.Duration
	maxAttempts            int64 // 0 for no limit
	watermarkInterval      time.Duration

	tls          tlsOptions
	headers      http.Header
	acceptAny2xx bool
	signingKey   []byte
}

// keys reads each option. An error completes the sentence "option ... ", without the value.
var keys = map[string]func(c *config, text string) error{
	"endpoint":                (*config).setEndpoint,
	"service_id":              func(c *config, s string) error { c.serviceID = s; return nil },
	"table_filter":            (*config).setTableFilter,
	"row_ids_only":            func(c *config, s string) error { return readBool(&c.rowIDsOnly, s) },
	"max_batch_size":          func(c *config, s string) error { return readCount(&c.maxBatchSize, s) },
	"max_batch_delay":         func(c *config, s string) error { return readDuration(&c.maxBatchDelay, s, 0) },
	"transmit_timeout":        func(c *config, s string) error { return readDuration(&c.timeout, s, time.Millisecond) },
	"transmit_retry_policy":   (*config).setRetryPolicy,
	"transmit_min_backoff":    func(c *config, s string) error { return readDuration(&c.minBackoff, s, time.Millisecond) },
	"transmit_max_backoff":    func(c *config, s string) error { return readDuration(&c.maxBackoff, s, time.Millisecond) },
	"transmit_max_retries":    orNone(func(c *config, s string) error { return readCount(&c.maxAttempts, s) }),
	"high_watermark_interval": func(c *config, s string) error { return readDuration(&c.watermarkInterval, s, time.Millisecond) },
	"tls":                     orNone(func(c *config, s string) error { return c.tls.read(s) }),
	"headers":                 orNone((*config).setHeaders),
	"accept_any_2xx":          func(c *config, s string) error { return readBool(&c.acceptAny2xx, s) },
	"secret":                  orNone((*config).setSecret),
}

func (o Options) parse() (*config, error) {
	c := &config{
		maxBatchSize: 10, maxBatchDelay: 200 * time.Millisecond, timeout: 20 * time.Second,
		minBackoff: time.Second, watermarkInterval: time.Second, acceptAny2xx: true,
	}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		read := keys[key]
		if read == nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "unrecognized sink option \"%s\"", key).
				WithHint("The options are %s.", strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
		}
		if len(o[key]) > MaxOptionBytes {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "sink option \"%s\" is longer than %d bytes", key, MaxOptionBytes)
		}
		if err := cmp.Or(checkText(o[key]), read(c, o[key])); err != nil {
			return nil, badOption(key, err)
		}
	}
	if err := c.checkHeaders(); err != nil {
		return nil, badOption("headers", err)
	}
	c.maxBackoff = cmp.Or(c.maxBackoff, max(30*time.Second, c.minBackoff))
	if c.exponential && c.maxBackoff < c.minBackoff {
		return nil, badOption("transmit_max_backoff", fmt.Errorf("must be at least transmit_min_backoff, which is %s", c.minBackoff))
	}
	return c, nil
}

// checkFiles refuses options that name files which cannot be used now.
func (o Options) checkFiles() error {
	c, err := Options{"tls": cmp.Or(o["tls"], none)}.parse()
	if err != nil {
		return err
	}
	if _, err := c.tls.load(); err != nil {
		return badOption("tls", fmt.Errorf("has an unusable %w", err))
	}
	return nil
}

func badOption(key string, fault error) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "sink option \"%s\" %v", key, fault)
}

func checkText(text string) error {
	if types.CheckText(text) != nil {
		return errors.New("must be UTF-8 without NUL")
	}
	return nil
}

func orNone(read func(*config, string) error) func(*config, string) error {
	return func(c *config, text string) error {
		if strings.EqualFold(text, none) {
			return nil
		}
		return read(c, text)
	}
}

func (c *config) setEndpoint(text string) error {
	if text == stdoutEndpoint {
		return nil
	}
	u, err := url.Parse(text) // its error is not passed on, as it quotes the password
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return errors.New("must be stdout or a valid http:// or https:// URL")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || port == 0 {
		return errors.New("must have a port from 1 to 65535")
	}
	c.endpoint = u
	return nil
}

// shownEndpoint is the endpoint without its password.
func (c *config) shownEndpoint() string {
	if c.endpoint == nil {
		return stdoutEndpoint
	}
	return c.endpoint.Redacted()
}

func (c *config) setTableFilter(text string) error {
	if _, err := regexp.Compile(text); err != nil {
		return fmt.Errorf("must be a regular expression: %w", err)
	}
	c.tableFilter = text
	return nil
}

func (c *config) setRetryPolicy(text string) error {
	switch strings.ToLower(text) {
	case "linear", "0", "linearretrypolicy":
	case "exponential", "1", "exponentialretrypolicy":
		c.exponential = true
	default:
		return errors.New("must be linear or exponential")
	}
	return nil
}

// setSecret reads a secret as the Standard Webhooks libraries do.
func (c *config) setSecret(text string) (err error) {
	c.signingKey, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(text, "whsec_"), "="))
	if err != nil || len(c.signingKey) == 0 {
		return errors.New("must be whsec_ followed by a key in base64")
	}
	return nil
}

func readBool(into *bool, text string) error {
	v, err := types.Bool.Parse(nil, text)
	if err != nil {
		return errors.New("must be true or false")
	}
	*into = v.Bool()
	return nil
}

func readCount(into *int64, text string) (err error) {
	*into, err = strconv.ParseInt(text, 10, 64)
	if err != nil || *into < 1 {
		return errors.New("must be a whole number, at least 1")
	}
	return nil
}

// readDuration reads nanoseconds, a duration as Go writes it, or an SQL interval.
func readDuration(into *time.Duration, text string, least time.Duration) error {
	duration, err := parseDuration(text)
	if err != nil {
		return errors.New("must be whole nanoseconds or a duration such as \"250ms\"")
	}
	if duration < least {
		return fmt.Errorf("must be at least %s (a plain number is nanoseconds)", least)
	}
	*into = duration
	return nil
}

func parseDuration(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil { // an interval would take a number for seconds
		nanoseconds, err := strconv.ParseInt(text, 10, 64)
		return time.Duration(nanoseconds), err
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return duration, nil
	}
	interval, err := types.Interval.Parse(&types.Env{}, text)
	if err != nil {
		return 0, err
	}
	return interval.Interval().Span(), nil
}

// nextBackoff returns the wait that follows another, or the first if that is zero.
func (c *config) nextBackoff(previous time.Duration) time.Duration {
	if !c.exponential || previous == 0 {
		return c.minBackoff
	}
	return previous + min(previous, c.maxBackoff-previous)
}
