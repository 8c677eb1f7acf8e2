package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// failure is an error as a client sees it.
type failure struct {
	Code    sqlerr.Code `json:"code"`
	Message string      `json:"message"`
	Detail  string      `json:"detail,omitempty"`
	Hint    string      `json:"hint,omitempty"`
	// Position counts the characters of a query, from 1.
	Position int `json:"position,omitempty"`
}

// failureOf takes a position to be in characters already, as subscribeRequest.place leaves it.
func failureOf(err error) *failure {
	e := sqlerr.From(err)
	return &failure{Code: e.Code, Message: e.Message, Detail: e.Detail, Hint: e.Hint, Position: e.Position}
}

type errorBody struct {
	Error *failure `json:"error"`
}

// closeReason returns the cause of a connection's end if that is something to tell the client, or nil.
func closeReason(cause error) *failure {
	if _, ok := errors.AsType[*sqlerr.Error](cause); !ok {
		return nil
	}
	return failureOf(cause)
}

// interrupts reports whether an error blames the node and not the request, which is then worth repeating.
func interrupts(err error) bool {
	code := sqlerr.From(err).Code
	return strings.HasPrefix(string(code), "57P") || code == sqlerr.TransactionResolutionUnknown
}

func refuse(w http.ResponseWriter, err error) { refuseWith(w, statusOf(sqlerr.From(err).Code), err) }

func refuseWith(w http.ResponseWriter, status int, err error) {
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	if status == http.StatusUnauthorized { // not Basic, at which a browser would put up a dialog
		w.Header().Set("WWW-Authenticate", `Bearer realm="eddy"`)
	}
	reply(w, status, errorBody{failureOf(err)})
}

func statusOf(code sqlerr.Code) int {
	switch class := code[:2]; {
	case class == "28":
		return http.StatusUnauthorized
	case code == sqlerr.InsufficientPrivilege:
		return http.StatusForbidden
	case code == sqlerr.ObjectNotInPrerequisiteState:
		return http.StatusConflict
	case code == sqlerr.ConfigurationLimitExceeded:
		return http.StatusTooManyRequests
	case class == "53", class == "57", code == sqlerr.TransactionResolutionUnknown:
		return http.StatusServiceUnavailable
	case class == "58", class == "XX":
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func errMalformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ProtocolViolation, format, args...)
}
