package web

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/eddydb/eddy/clients/js"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/wire/session"
)

//go:embed console/*.html console/*.css console/*.js console/*.svg
var consoleFiles embed.FS

// consolePolicy lets the page load nothing from elsewhere, and make no markup or script of any text.
const consolePolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func (s *Server) addConsole(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", consolePolicy)
		http.ServeFileFS(w, r, consoleFiles, "console/index.html")
	})
	routes.Handle("GET /console/{file}", http.FileServerFS(consoleFiles))
	routes.Handle("GET /console/listings/{name}", s.api(s.serveListing))
	routes.HandleFunc("GET /eddy.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = io.WriteString(w, js.Module)
	})
}

// MaxListed bounds the rows of one of the console's listings.
const MaxListed = 500

// listings are read again and again, as the views of what is running cannot be subscribed to.
var listings = map[string]struct{ query, order string }{
	"databases": {`
		SELECT datname AS name, current_user AS role FROM pg_database WHERE has_database_privilege(oid, 'CONNECT')`,
		"name <> current_database(), name"},
	"tables": {`
		SELECT c.oid::regclass::text AS name, relkind = 'v' AS is_view, pg_stat_get_live_tuples(c.oid) AS rows, pg_get_userbyid(relowner) AS owner,
			(SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
			(SELECT json_agg(quote_ident(attname) ORDER BY array_position(conkey, attnum))
			 FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey) WHERE conrelid = c.oid AND contype = 'p') AS key
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'v') AND nspname !~ '^(pg_.*|information_schema|eddy|eddy_internal)$' AND has_table_privilege(c.oid, 'SELECT')`,
		"name"},
	"subscriptions": {`
		SELECT id, name, owner, left(query, 2000) AS query, mode, seq, pending, bytes, last_error, round(extract(epoch FROM lag) * 1000) AS lag_ms
		FROM eddy.subscriptions`,
		"last_error IS NULL, coalesce(lag_ms, 0) DESC, pending DESC, id < 0, abs(id)"},
	"tasks": {`
		SELECT name, schedule, left(sql, 2000) AS sql, paused, next_run, last_run, run_count, last_error, runs
		FROM eddy.tasks LEFT JOIN (
			SELECT name, json_agg(json_build_object('run', run, 'started_at', started_at, 'error', error) ORDER BY run) AS runs
			FROM eddy.task_runs JOIN eddy.tasks USING (name) WHERE run > run_count - 20 GROUP BY name
		) recent USING (name)`,
		"name"},
	"sinks": {"TABLE eddy.sinks", "name"},
}

// serveListing runs one of listings as the request's role.
func (s *Server) serveListing(w http.ResponseWriter, r *http.Request) error {
	listing, found := listings[r.PathValue("name")]
	if !found {
		http.NotFound(w, r)
		return nil
	}
	page := &listingPage{Rows: []json.RawMessage{}}
	opened, err := s.openSession(r, session.Console, login{Database: r.FormValue("database")}, page)
	if err != nil {
		return err
	}
	defer opened.Close()
	query := fmt.Sprintf("SELECT to_json(l), count(*) OVER () FROM (%s) l ORDER BY %s LIMIT %d", listing.query, listing.order, MaxListed)
	opened.ShowActive(query)
	if err := opened.Query(query); err != nil {
		return err
	}
	reply(w, http.StatusOK, page)
	return nil
}

// listingPage is the client of a listing's session.
type listingPage struct {
	session.NoClient `json:"-"`
	Rows             []json.RawMessage `json:"rows"`
	Total            int64             `json:"total"`
}

func (p *listingPage) Row(_ *types.Env, _ []plan.ResultColumn, _ []bool, values []types.Value) error {
	p.Rows, p.Total = append(p.Rows, json.RawMessage(values[0].Str())), values[1].Int()
	return nil
}
