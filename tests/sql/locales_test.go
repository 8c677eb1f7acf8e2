package sql

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestDatabaseKeepsItsLocale(t *testing.T) {
	const ascii, unicode = "C|C|É|f", "C.UTF-8|C.UTF-8|é|t"
	databases := []struct{ name, options, want string }{
		{"plain", "", unicode},
		{"c", "TEMPLATE template0 LOCALE 'C'", ascii},
		{"posix", "TEMPLATE template0 LC_CTYPE 'POSIX'", ascii},
		{"mixed", "TEMPLATE template0 LC_CTYPE 'C.UTF-8' LOCALE 'C'", unicode},
		{"sorted", "TEMPLATE template0 LC_COLLATE 'C'", unicode},
	}
	server := harness.StartEddy(t)
	admin := server.Connect(t)
	for _, d := range databases {
		admin.MustExec("CREATE DATABASE " + d.name + " " + d.options)
		in(server.Endpoint, d.name).Connect(t).MustExec("CREATE TABLE t (s text, folded text GENERATED ALWAYS AS (lower(s)) STORED)")
	}
	server.Restart()
	for _, d := range databases {
		in(server.Endpoint, d.name).Connect(t).ExpectRows(`INSERT INTO t VALUES ('É') RETURNING current_setting('lc_ctype'),
			(SELECT datctype FROM pg_database WHERE datname = current_database()), folded, s ~ '\w'`, d.want)
	}
}

func TestMisspeltSettingOfEddyIsAnError(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	for _, sql := range []string{
		"SET eddy.rewritez = off", "SET LOCAL EDDY.a.b = 1", "RESET eddy.rewritez", "SELECT set_config('eddy.index', 'off', false)",
		"ALTER ROLE postgres SET eddy.rewritez = off", "ALTER DATABASE postgres SET eddy.rewritez = off",
	} {
		conn.ExpectError("42704", sql)
	}
	conn.MustExec("SET eddy.rewrites = off; SET eddystone.light = on")
}
