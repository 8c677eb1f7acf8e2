package sinks

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/tests/harness"
)

func TestNothingIsLostAtRestart(t *testing.T) {
	r := newReceiver(t)
	r.answerWith(http.StatusServiceUnavailable)
	t.Setenv("EDDY_CDC_CONFIG", r.URL)
	p := harness.StartProcess(t)
	c := p.Connect(t)
	c.MustExec(createT)
	for id := range 3 {
		c.MustExec("INSERT INTO t VALUES ($1)", id)
	}
	p.Kill()
	r.answerWith(http.StatusOK)
	p.Restart()
	r.expect(inserted("0"), inserted("1"), inserted("2"))
}

func TestHighWatermarkBoundsWhatACrashRepeats(t *testing.T) {
	often, seldom, p := newReceiver(t), newReceiver(t), harness.StartProcess(t)
	c := p.Connect(t)
	c.MustExec(createT + "; CREATE TABLE witness (n int); ENABLE CDC WITH (capacity = 1)")
	c.MustExec("CREATE SINK often FOR t TO $1 WITH (high_watermark_interval = '1ms', "+prompt+")", often.URL)
	c.MustExec("CREATE SINK seldom FOR witness TO $1 WITH (high_watermark_interval = '1h', "+prompt+")", seldom.URL)
	c.MustExec("INSERT INTO t VALUES (1)")
	c.MustExec("INSERT INTO witness VALUES (1)")
	c.AwaitRows("SELECT seq FROM eddy.changes", "2") // only a stored position lets the log be trimmed
	c.AwaitRows("SELECT sum(pending) FROM eddy.sinks", "0")
	p.Restart()
	p.Connect(t).AwaitRows("SELECT pending, delivered_index > 0 FROM eddy.sinks", "0|t", "0|t")
	if len(often.all()) != 1 || len(seldom.all()) != 2 {
		t.Fatalf("got %d and %d requests, want 1 and 2", len(often.all()), len(seldom.all()))
	}
}

// randomTransaction has savepoints, and may fail or roll back.
func randomTransaction(random *rand.Rand) (statements []string) {
	statements = []string{"BEGIN", "SAVEPOINT p"}
	for range 1 + random.IntN(8) {
		table, id, n := []string{"by_id", "by_name", "keyless"}[random.IntN(3)], random.IntN(30), random.IntN(1000)
		switch choice := random.IntN(100); {
		case choice < 45:
			statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES (%d, 'n%d', %d), (%d, 'm', NULL)", table, id, id, n, 100+n))
		case choice < 60:
			statements = append(statements, fmt.Sprintf("UPDATE %s SET n = %d WHERE id %% 5 = %d", table, n, id%5))
		case choice < 68:
			statements = append(statements, fmt.Sprintf("UPDATE %s SET id = %d WHERE id = %d", table, n, id))
		case choice < 80:
			statements = append(statements, fmt.Sprintf("DELETE FROM %s WHERE id %% 15 = %d", table, id%15))
		case choice < 81:
			statements = append(statements, "TRUNCATE "+table)
		case choice < 91:
			statements = append(statements, "SAVEPOINT p")
		default:
			statements = append(statements, "ROLLBACK TO p")
		}
	}
	return append(statements, []string{"COMMIT", "COMMIT", "COMMIT", "ROLLBACK"}[random.IntN(4)])
}

func TestMirror(t *testing.T) {
	const seed, crashes = 3, 8
	random := rand.New(rand.NewPCG(seed, 1))
	r, p := newReceiver(t), harness.StartProcess(t)
	r.answerBy(failAThird(seed))
	c := p.Connect(t)
	c.MustExec(`CREATE TABLE by_id (id int PRIMARY KEY, name text, n int); CREATE TABLE keyless (id int, name text, n int);
		CREATE TABLE by_name (id int, name text, n int, PRIMARY KEY (name, id))`)
	c.MustExec("CREATE SINK mirror TO $1 WITH (high_watermark_interval = '20ms', max_batch_size = 4, "+prompt+")", r.URL)
	for range crashes {
		killed := make(chan struct{})
		delay := time.Duration(random.IntN(5000)) * time.Microsecond
		for i, alive := 0, true; alive; i++ {
			if i == 60 { // the transactions go on, so that one is cut short
				time.AfterFunc(delay, func() {
					p.Kill()
					close(killed)
				})
			}
			for _, statement := range randomTransaction(random) {
				_, err := c.Try(statement)
				if harness.SQLState(err) == "23505" {
					_, err = c.Try("ROLLBACK TO p")
				}
				if alive = err == nil; harness.SQLState(err) != "" || !alive && i < 60 {
					t.Fatalf("%s: %v", statement, err)
				}
			}
		}
		<-killed
		p.Restart()
		c = p.Connect(t)
	}
	c.AwaitRows("SELECT pending, dropped FROM eddy.sinks", "0|0")
	copies := replay(t, r.accepted())
	for _, table := range []string{"by_id", "by_name", "keyless"} {
		var want []string
		for _, row := range c.Rows("SELECT id, name, n FROM " + table) {
			want = append(want, fmt.Sprintf(`{"id":%s,"name":%q,"n":%s}`, row[0], row[1], strings.ToLower(row[2])))
		}
		slices.Sort(want)
		slices.Sort(copies[table])
		if !slices.Equal(copies[table], want) {
			t.Errorf("%s: the copy has\n%q\nand the table\n%q", table, copies[table], want)
		}
	}
	if n := len(r.accepted()); n < 20*crashes {
		t.Errorf("only %d transactions arrived", n)
	}
}

// replay builds each table's bag of rows, and checks that every old row was there.
func replay(t *testing.T, groups []group) map[string][]string {
	tables := map[string][]string{}
	for i, g := range groups {
		if i > 0 && g.Index <= groups[i-1].Index {
			t.Fatalf("index %d was first seen after %d", g.Index, groups[i-1].Index)
		}
		for _, raw := range g.Events {
			var e struct {
				Op, Table     string
				Before, After json.RawMessage
			}
			if err := json.Unmarshal(raw, &e); err != nil {
				t.Fatal(err)
			}
			rows := tables[e.Table]
			if at := slices.Index(rows, string(e.Before)); at >= 0 {
				rows = slices.Delete(rows, at, at+1)
			} else if e.Before != nil {
				t.Fatalf("index %d: the copy lacks the old row of %s", g.Index, raw)
			}
			if e.After != nil {
				rows = append(rows, string(e.After))
			} else if e.Op == "TRUNCATE" {
				rows = nil
			}
			tables[e.Table] = rows
		}
	}
	return tables
}
