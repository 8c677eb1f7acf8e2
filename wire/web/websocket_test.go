package web

import (
	"errors"
	"net/http"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire"
)

func TestAFaultOfTheNodeEndsTheSocketAndIsWorthRetrying(t *testing.T) {
	for _, cause := range []error{
		wire.ErrShutdown, sqlerr.New(sqlerr.CannotConnectNow, "no leader"), sqlerr.New(sqlerr.TransactionResolutionUnknown,
			"the leader has gone"),
	} {
		if err := new(webSocket).Ended(1, cause); !errors.Is(err, cause) {
			t.Errorf("%v: the socket ends with %v", cause, err)
		}
		if status := statusOf(failureOf(cause).Code); status != http.StatusServiceUnavailable {
			t.Errorf("%v: got status %d", cause, status)
		}
	}
}
