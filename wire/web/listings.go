package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxListed is the number of rows on a page of the console's listings.
const MaxListed = 500

// listing is a list that the console shows.
type listing struct {
	query, order string
	// texts, for a query that cuts long texts short, selects each row's key and its whole text.
	texts string
}

// listings are read again and again, as the views of what is running cannot be subscribed to.
var listings = map[string]listing{
	"databases": {
		query: `
			SELECT datname AS name, session_user AS login, current_user AS role FROM pg_database
			WHERE datname = current_database() OR has_database_privilege(session_user, oid, 'CONNECT')`,
		order: "name <> current_database(), name",
	},
	"tables": {
		query: `
			SELECT c.oid::regclass::text AS name, relkind = 'v' AS is_view, pg_stat_get_live_tuples(c.oid) AS rows,
				pg_get_userbyid(relowner) AS owner,
				(SELECT string_agg(attname, ', ' ORDER BY attnum)
				 FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
				(SELECT json_agg(quote_ident(attname) ORDER BY array_position(conkey, attnum))
				 FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
				 WHERE conrelid = c.oid AND contype = 'p') AS key
			FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
			WHERE relkind IN ('r', 'v') AND nspname !~ '^(pg_.*|information_schema|eddy|eddy_internal)$'
				AND has_table_privilege(c.oid, 'SELECT')`,
		order: "name",
	},
	"subscriptions": {
		query: `
			SELECT id, name, owner, left(query, 2000) AS query, mode, seq, pending, bytes, last_error,
				round(extract(epoch FROM lag) * 1000) AS lag_ms
			FROM eddy.subscriptions`,
		order: "last_error IS NULL, coalesce(lag_ms, 0) DESC, pending DESC, id < 0, abs(id)",
		texts: "SELECT id::text AS key, query AS text FROM eddy.subscriptions",
	},
	"tasks": {
		query: `
			SELECT name, schedule, left(sql, 2000) AS sql, paused, next_run, last_run, run_count, last_error, runs,
				schedule LIKE 'ONCE %' AND next_run IS NULL AND NOT paused AS finished
			FROM eddy.tasks LEFT JOIN (
				SELECT name, json_agg(json_build_object('run', run, 'started_at', started_at, 'error', error) ORDER BY run) AS runs
				FROM eddy.task_runs JOIN eddy.tasks USING (name) WHERE run > run_count - 20 GROUP BY name
			) recent USING (name)`,
		order: "name",
		texts: "SELECT name AS key, sql AS text FROM eddy.tasks",
	},
	"sinks": {query: "TABLE eddy.sinks", order: "name"},
}

// statement selects the page at a request's offset, or the whole text of the row with its key.
func (l listing) statement(r *http.Request) (string, error) {
	if key := r.FormValue("key"); key != "" && l.texts != "" {
		sql := fmt.Sprintf("SELECT to_json(l), count(*) OVER () FROM (%s) l WHERE key = %s", l.texts, parser.QuoteLiteral(key))
		return sql, types.CheckText(key)
	}
	offset, err := strconv.ParseUint(cmp.Or(r.FormValue("offset"), "0"), 10, 31)
	if err != nil {
		return "", errMalformed("the offset must be a number of rows")
	}
	const page = "SELECT to_json(l), count(*) OVER () FROM (%s) l ORDER BY %s LIMIT %d OFFSET %d"
	return fmt.Sprintf(page, l.query, l.order, MaxListed, offset), nil
}

// serveListing runs one of listings as the request's role.
func (s *Server) serveListing(w http.ResponseWriter, r *http.Request) error {
	listing, found := listings[r.PathValue("name")]
	if !found {
		http.NotFound(w, r)
		return nil
	}
	statement, err := listing.statement(r)
	if err != nil {
		return err
	}
	page := &listingPage{Rows: []json.RawMessage{}}
	who, err := s.authenticate(r, credentials{})
	if err != nil {
		return err
	}
	if who.jwt != nil {
		return sqlerr.Denied("the console is not for the holders of JSON Web Tokens")
	}
	opened, err := s.openSession(r, activity.Console, who, r.FormValue("database"), page)
	if err != nil {
		return err
	}
	defer opened.Close()
	opened.ShowActive(statement)
	if err := opened.Query(statement); err != nil {
		return err
	}
	reply(w, http.StatusOK, page)
	return nil
}

// listingPage is the client of a listing's session.
type listingPage struct {
	engine.NoClient `json:"-"`
	Rows            []json.RawMessage `json:"rows"`
	Total           int64             `json:"total"`
}

func (p *listingPage) Row(_ *types.Env, _ []plan.ResultColumn, _ []bool, values []types.Value) error {
	p.Rows = append(p.Rows, json.RawMessage(values[0].Str()))
	p.Total = values[1].Int()
	return nil
}
