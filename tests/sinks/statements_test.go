package sinks

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestStatementsAreTransactional(t *testing.T) {
	w := start(t)
	create := "CREATE SINK s TO '" + w.URL + "' WITH (" + prompt + ")"
	w.MustExec("BEGIN; " + create)
	w.ExpectRows("SELECT name, paused, pending FROM eddy.sinks", "s|f|0")
	w.eddy.Connect(t).ExpectRows("SHOW SINKS")
	w.MustExec("ROLLBACK")
	w.insert(1)
	w.MustExec("INSERT INTO t VALUES (2); " + create + "; ALTER SINK s SET (table_filter = 't')")
	w.MustExec("BEGIN; ALTER SINK s PAUSE; DROP SINK s")
	w.eddy.Connect(t).MustExec("INSERT INTO t VALUES (3)")
	w.expect(inserted("2"), inserted("3"))
	w.MustExec("ROLLBACK")
	w.ExpectError("42710", create)
	w.MustExec("DROP SINK s; " + create + "; DROP SINK s")
	w.insert(4)
	w.ExpectRows("SELECT max(seq) FROM eddy.changes", "2")
	w.MustExec(create)
	w.insert(5)
	w.expect(inserted("2"), inserted("3"), inserted("5"))
}

func TestTagsAndParameters(t *testing.T) {
	w := start(t)
	for _, c := range []struct {
		tag, sql string
		args     []any
	}{
		{
			"CREATE SINK", "CREATE SINK sink FOR public.t TO $1 WITH (max_batch_size = $2, max_batch_delay = $3, row_ids_only = $4)",
			[]any{w.URL, 5, time.Second, true},
		},
		{"ALTER SINK", "ALTER SINK sink SET (transmit_timeout = INTERVAL '2 seconds', secret = none, accept_any_2xx)", nil},
		{"DROP SINK", "DROP SINK sink", nil},
		{"DROP SINK", "DROP SINK IF EXISTS sink", nil},
	} {
		if tag := w.MustExec(c.sql, c.args...); tag != c.tag {
			t.Errorf("%s: tag %q", c.sql, tag)
		}
	}
	w.ExpectError("42704", "DROP SINK sink")
	w.ExpectError("42704", "ALTER SINK sink PAUSE")
	w.ExpectError("42P01", "CREATE SINK s FOR missing TO 'stdout'")
	w.ExpectError("22004", "CREATE SINK s TO $1", nil)
	w.ExpectError("25006", "BEGIN READ ONLY; CREATE SINK s TO 'stdout'")
}

func TestPauseKeepsEvents(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE other (n int); ENABLE CDC")
	w.MustExec("CREATE SINK s FOR t TO $1 WITH ("+prompt+")", w.URL)
	w.MustExec("ALTER SINK s PAUSE")
	for n := 1; n <= 3; n++ {
		w.MustExec(fmt.Sprintf("INSERT INTO other VALUES (1); INSERT INTO t VALUES (%d); INSERT INTO other VALUES (1)", n))
		w.ExpectRows("SELECT paused, pending FROM eddy.sinks", fmt.Sprint("t|", n))
	}
	w.restart()
	w.ExpectRows("SELECT paused, pending FROM eddy.sinks", "t|3")
	w.MustExec("ALTER SINK s RESUME")
	w.expect(inserted("1"), inserted("2"), inserted("3"))
	w.AwaitRows("SELECT paused, pending FROM eddy.sinks", "f|0")
	w.restart()
	w.insert(4)
	if second := w.awaitRequests(2)[1]; len(second.groups) != 1 || string(second.groups[0].Events[0]) != inserted("4") {
		t.Fatalf("after a clean restart came %s", second.body)
	}
}

func TestTableFilter(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE shop_orders (id int PRIMARY KEY); ENABLE CDC WITH (capacity = 1)")
	w.createSink(prompt + ", table_filter = 'ord'")
	w.MustExec("INSERT INTO t VALUES (1); INSERT INTO shop_orders VALUES (1)")
	w.insert(2, 3)
	w.AwaitRows("SELECT seq FROM eddy.changes", "4")
	w.MustExec("ALTER SINK s SET (table_filter = '^t$')")
	w.MustExec("INSERT INTO t VALUES (4); INSERT INTO shop_orders VALUES (2)")
	w.expect(`{"op":"INSERT","table":"shop_orders","new_row_id":1,"after":{"id":1}}`, inserted("4"))
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	w := start(t)
	w.createSink(prompt)
	for code, options := range map[string][]string{
		"22023": {
			"table_filter = '('", "row_ids_only = 2", "max_batch_size = 0", "max_batch_size = 1.5", "max_batch_delay = -1",
			"max_batch_delay = 'soon'", "max_batch_delay = 1.5", "max_batch_delay = ''", "transmit_timeout = 5",
			"transmit_retry_policy = 2",
			"transmit_min_backoff = 0", "transmit_max_backoff = '1ms', transmit_min_backoff = '1s', transmit_retry_policy = 1",
			"transmit_max_retries = 0", "high_watermark_interval = '0s'", "accept_any_2xx = maybe", "secret = ''", "secret = 'whsec_!'",
			"tls = on", `tls = '{"ca":"x"}'`, `tls = '{"cert_file":"x"}'`, `tls = '{"ca_cert_file":"missing.pem"}'`,
			`tls = '{"ca_cert_file":"doc.go"}'`,
		},
		"42601": {"colour = 'red'", "service_id", "service_id = 'a', service_id = 'b'", "secret = whsec_AAAA"},
		"54000": {"service_id = '" + strings.Repeat("x", 20_000) + "'"},
	} {
		for _, option := range options {
			for _, statement := range []string{"CREATE SINK n TO 'stdout' WITH (%s)", "ALTER SINK s SET (%s)"} {
				err := w.ExpectError(code, fmt.Sprintf(statement, option))
				if !strings.Contains(err.Message, `"`+strings.Fields(option)[0]+`"`) {
					t.Errorf("%.80s: %s", option, err.Message)
				}
			}
		}
	}
	w.ExpectRows("SELECT name FROM eddy.sinks", "s")
}

func TestPasswordsAndSecretsAreNeverShown(t *testing.T) {
	w := start(t)
	var shown string
	for _, endpoint := range []string{
		"ftp://u:hunter2@127.0.0.1", "http://u:hunter2@127.0.0.1:x", "http://u:hunter2@127.0.0.1:70000", "http://u:hunter2@",
		"u:hunter2@127.0.0.1",
	} {
		err := w.ExpectError("22023", "CREATE SINK s TO $1", endpoint)
		shown += fmt.Sprintf("%+v", *err)
		if !strings.Contains(err.Message, "endpoint") {
			t.Errorf("%s: %s", endpoint, err.Message)
		}
	}
	shown += fmt.Sprintf("%+v", *w.ExpectError("42601", "CREATE SINK s 'http://u:hunter2@127.0.0.1'"))
	shown += fmt.Sprintf("%+v", *w.ExpectError("22023", "CREATE SINK s TO 'stdout' WITH (secret = 'hunter2!')"))
	w.MustExec("CREATE SINK s TO $1 WITH (secret = $2, "+prompt+")", strings.Replace(w.URL, "//", "//u:hunter2@", 1), secret)
	w.insert(1)
	if user, password, _ := (&http.Request{Header: w.awaitRequests(1)[0].header}).BasicAuth(); user != "u" || password != "hunter2" {
		t.Errorf("the receiver got user %q and password %q", user, password)
	}
	w.receiver.Close()
	w.insert(2)
	w.awaitError("refused")
	shown += fmt.Sprint(w.Rows("SHOW SINKS")) + w.log.String()
	if strings.Contains(shown, "hunter2") || strings.Contains(shown, secret[6:]) || !strings.Contains(w.log.String(), "cannot deliver") {
		t.Fatal(shown)
	}
	w.ExpectError("42P01", "SELECT * FROM eddy_internal.sinks")
}
