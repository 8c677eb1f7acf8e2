package web

import (
	"net/http"
	"testing"
)

// A reader has had event 1, and is away while row 2 may go uncaptured.
func TestResumingNeedsCaptureThroughout(t *testing.T) {
	const away = "INSERT INTO t VALUES (2)"
	for name, c := range map[string]struct {
		before string
		then   []string
		exact  bool
	}{
		"another reader has come":       {then: []string{away, "SUBSCRIBE TO t"}},
		"enabled late":                  {then: []string{away, "ENABLE CDC ON t"}},
		"all enabled late":              {before: "ENABLE CDC ON other", then: []string{away, "ENABLE CDC"}},
		"enabled again":                 {before: "ENABLE CDC ON t", then: []string{"DISABLE CDC ON t", away, "ENABLE CDC ON t"}},
		"excepted for a while":          {before: "ENABLE CDC", then: []string{"DISABLE CDC ON t", away, "ENABLE CDC"}},
		"another table enabled":         {before: "ENABLE CDC ON t", then: []string{away, "ENABLE CDC ON other"}, exact: true},
		"widened":                       {before: "ENABLE CDC ON t", then: []string{away, "ENABLE CDC", "ENABLE CDC ON t"}, exact: true},
		"another excepted and included": {before: "ENABLE CDC", then: []string{away, "DISABLE CDC ON other", "ENABLE CDC"}, exact: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE other ();"+c.before)
			path := subscribeURL("table", "t")
			events := s.stream(path)
			events.block()
			places := map[string][]string{events.lastID: {`insert t {"id":1}`, `insert t {"id":2}`}, "1": {`insert t {"id":2}`}}
			s.db.MustExec("INSERT INTO t VALUES (1)")
			events.expectChanges(`insert t {"id":1}`)
			s.restart()
			s.db.MustExec("ENABLE CDC ON other WITH (capacity = 100)") // which drops the old shared capture at once
			for _, statement := range c.then {
				s.db.MustExec(statement)
			}
			for place, want := range places {
				if c.exact {
					s.stream(path, "Last-Event-ID", place).expectChanges(want...)
				} else {
					s.expectRefusal(s.get(path, "Last-Event-ID", place), http.StatusConflict, "55000")
				}
			}
		})
	}
}

func TestStartingFromTheLatestSeq(t *testing.T) {
	s := start(t, "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY)")
	for _, table := range []string{"a", "b"} { // on an empty log, and after another table's event
		s.db.MustExec("ENABLE CDC ON " + table)
		latest := s.db.Value("SELECT eddy.cdc_latest_seq()")
		s.db.MustExec("INSERT INTO " + table + " VALUES (1)")
		s.stream(subscribeURL("table", table, "after", latest)).expectChanges("insert " + table + ` {"id":1}`)
	}
}
