package sinks

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"
)

// reservedHeaders frame, route or sign a request, so they are Eddy's alone to set.
var reservedHeaders = []string{
	"Connection", "Content-Encoding", "Content-Length", "Expect", "Host", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	"Webhook-Id", "Webhook-Signature", "Webhook-Timestamp",
}

// setHeaders reads the value of the key "headers". An error quotes neither a value nor a bad name, which may be a whole header line.
func (c *config) setHeaders(text string) error {
	var given map[string]*string
	if err := json.Unmarshal([]byte(text), &given); err != nil || given == nil {
		return errors.New("must be a JSON object of names and strings")
	}
	c.headers = http.Header{}
	for _, spelling := range slices.Sorted(maps.Keys(given)) {
		name := http.CanonicalHeaderKey(spelling)
		value := given[spelling]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return errors.New("has a name that is empty, or has a space, a colon or another character that HTTP forbids")
		case slices.Contains(reservedHeaders, name):
			return fmt.Errorf("cannot set %s", name)
		case c.headers[name] != nil:
			return fmt.Errorf("gives %s more than once", name)
		case value == nil || !httpguts.ValidHeaderFieldValue(*value):
			return fmt.Errorf("must give %s a string without line breaks or other control characters", name)
		}
		c.headers.Set(name, *value)
	}
	return nil
}

// checkHeaders refuses headers that the endpoint would leave unsent.
func (c *config) checkHeaders() error {
	switch {
	case len(c.headers) == 0:
	case c.endpoint == nil:
		return errors.New("must be none if the endpoint is stdout")
	case c.endpoint.User != nil && c.headers["Authorization"] != nil:
		return errors.New("cannot set Authorization if the endpoint has a user")
	}
	return nil
}

// newHeader returns the header of a request that has yet to be signed.
func (c *config) newHeader() http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"eddy"}}
	maps.Copy(header, c.headers)
	return header
}
