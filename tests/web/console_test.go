package web

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheConsoleIsServed(t *testing.T) {
	s := start(t, orders)
	equal(t, strings.Contains(s.get("/").Header.Get("Content-Security-Policy"), "default-src 'self'"), true)
	for path, kind := range map[string]string{
		"/": "text/html", "/eddy.js": "text/javascript", "/console/main.js": "text/javascript", "/console/console.css": "text/css",
	} {
		response := s.get(path)
		s.body(response, http.StatusOK)
		equal(t, response.Header.Get("Content-Type"), kind+"; charset=utf-8")
	}
	for _, path := range []string{"/console/", "/console/missing.js", "/console/listings/missing", "/v2/ws"} {
		s.body(s.get(path), http.StatusNotFound)
	}
}

func TestListingsAreReadAsTheRole(t *testing.T) {
	s := start(t, roles+`; CREATE TABLE secrets (); SCHEDULE 'tidy' ONCE AFTER 0 AS 'SELECT 1'; CREATE SINK out FOR secrets TO 'stdout'`)
	s.db.MustExec("SUBSCRIBE SELECT 1")
	for name, want := range map[string][2]int{
		"databases": {1, 1}, "tables": {2, 1}, "subscriptions": {1, 0}, "tasks": {1, 0}, "sinks": {1, -1},
	} {
		path := "/console/listings/" + name
		s.expectRefusal(s.get(path), http.StatusUnauthorized, "28P01")
		for i, login := range []string{basic("postgres", "secret"), basic("ann", "pä:ss")} {
			response := s.get(path, "Authorization", login)
			if want[i] < 0 {
				s.expectRefusal(response, http.StatusForbidden, "42501")
			} else if body := s.body(response, http.StatusOK); len(decode[struct{ Rows []object }](t, body).Rows) != want[i] {
				t.Errorf("%s: got %s, want %d rows", name, body, want[i])
			}
		}
	}
}
