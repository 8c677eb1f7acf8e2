package web

import (
	"net/http"
	"testing"
)

func TestTheServerSortsByAColumn(t *testing.T) {
	s := start(t, `CREATE TYPE size AS ENUM ('small', 'medium', 'large');
		CREATE TABLE t (id int PRIMARY KEY, size size, span interval, big bigint, doc json);
		INSERT INTO t VALUES (1, 'large', '10 days', 9007199254740993, '"b"'), (2, 'small', '1 year', 9007199254740992, '"c"'), (3,
			'medium', '9 hours', NULL, '"a"')`)
	for _, c := range [][3]string{
		{"SELECT id, size FROM t", "2", `[[2,"small"],[3,"medium"],[1,"large"]]`},
		{"SELECT id, span FROM t;", "-2", `[[2,"1 year"],[1,"10 days"],[3,"09:00:00"]]`},
		{"SELECT id, big FROM t -- the end", "2", `[[2,9007199254740992],[1,9007199254740993],[3,null]]`},
		{"/* ) */ SELECT id, doc FROM t; -- the end", "2", `[[3,"a"],[1,"b"],[2,"c"]]`},
		{`SELECT id AS c2, -id AS c2, 0 AS "a""b" FROM t`, "2", `[[3,-3,0],[2,-2,0],[1,-1,0]]`},
		{"WITH q AS (TABLE t) SELECT id FROM q ORDER BY span LIMIT 2", "1", `[[1],[3]]`},
		{"VALUES (1), (2)", "-1", `[[2],[1]]`},
	} {
		s.stream(subscribeURL("query", c[0], "sort", c[1])).expectDiff("snapshot +" + c[2] + " -[]")
	}

	ws := s.socket(nil)
	subscribed := ws.subscribe(1, object{"query": "SELECT id, size AS id FROM t WHERE id > $1", "params": []int{1}, "sort": -2})
	equal(t, string(subscribed.Columns), `[{"name":"id","type":"integer"},{"name":"id","type":"size"}]`)
	ws.expectDiffs(`1 snapshot +[[3,"medium"],[2,"small"]] -[]`)

	for _, sort := range []string{"0", "3", "-3", "--1", "id", ""} {
		s.expectRefusal(s.get(subscribeURL("query", "SELECT 1, 2", "sort", sort)), http.StatusBadRequest, "22023")
	}
	s.expectRefusal(s.get(subscribeURL("table", "t", "sort", "1")), http.StatusBadRequest, "0A000")
}

func TestTheTextFormatKeepsWhatJSONWouldLose(t *testing.T) {
	s := start(t, orders)
	const query = `SELECT 'null'::json, NULL::json, E'{"a": 1,\n "a": 9007199254740993}'::json, 1.50, ARRAY[true, NULL]`
	const want = `[["null",null,"{\"a\": 1,\n \"a\": 9007199254740993}","1.50","{t,NULL}"]]`
	s.stream(subscribeURL("query", query, "format", "text")).expectDiff("snapshot +" + want + " -[]")
	id := s.db.Value("SUBSCRIBE (format = 'text') " + query)
	equal(t, s.db.Rows("FETCH SUBSCRIPTION " + id)[0][3], want)
}
