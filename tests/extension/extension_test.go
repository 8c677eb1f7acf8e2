package extension

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const words = `
	CREATE TABLE word (w backtext PRIMARY KEY);
	CREATE TABLE mention (id int PRIMARY KEY, w backtext REFERENCES word ON DELETE CASCADE);
	CREATE INDEX by_word ON mention (w backtext_ops);
	INSERT INTO word VALUES ('az'), ('by'), ('Cx'), ('dx');
	INSERT INTO mention VALUES (1, 'az'), (2, 'AZ'), (3, 'cX'), (4, 'by'), (5, NULL)`

func TestQueriesGoByTheTypesOrder(t *testing.T) {
	eddy := harness.StartEddy(t)
	eddy.Connect(t).MustExec(words)
	eddy.Restart()
	conn := eddy.Connect(t)
	for _, setting := range []string{"on", "off"} {
		conn.MustExec("SET eddy.indexes = " + setting + "; SET eddy.rewrites = " + setting)
		conn.ExpectRows("SELECT w FROM word ORDER BY w", "Cx", "dx", "by", "az")
		conn.ExpectRows("SELECT w FROM word ORDER BY w::text", "Cx", "az", "by", "dx")
		conn.ExpectRows("SELECT w FROM word WHERE w > 'DX' ORDER BY w DESC", "az", "by")
		conn.ExpectRows("SELECT w FROM word WHERE w::text > 'by'", "dx")
		conn.ExpectRows("SELECT id FROM mention WHERE w IN ('Az', 'CX') ORDER BY id", "1", "2", "3")
		conn.ExpectRows("SELECT min(w), max(w), greatest(min(w), 'ay') FROM word", "Cx|az|ay")
		conn.ExpectRows("SELECT count(*) FROM mention GROUP BY w ORDER BY w", "1", "1", "2", "1")
		conn.ExpectRows("SELECT count(*) FROM mention GROUP BY ROLLUP (w) ORDER BY 1 DESC LIMIT 2", "5", "2")
		conn.ExpectRows("SELECT count(DISTINCT w), (SELECT count(*) FROM (SELECT DISTINCT w FROM mention) d) FROM mention", "3|4")
		conn.ExpectRows("SELECT word.w FROM word FULL JOIN mention USING (w) ORDER BY id", "az", "az", "Cx", "by", "NULL", "dx")
		conn.ExpectRows("SELECT w FROM word EXCEPT SELECT w FROM mention", "dx")
		conn.ExpectRows("SELECT w FROM word WHERE w NOT IN (SELECT w FROM mention WHERE id < 5)", "dx")
		conn.ExpectRows("SELECT w FROM word WHERE w < ALL (SELECT w FROM mention WHERE id IN (1, 4)) ORDER BY w", "Cx", "dx")
		conn.ExpectRows("SELECT rank() OVER (ORDER BY w), count(*) OVER (PARTITION BY w) FROM mention ORDER BY id",
			"3|2", "3|2", "1|1", "2|1", "5|1")
		conn.ExpectRows("SELECT w FROM word ORDER BY ARRAY[w]", "Cx", "dx", "by", "az")
		conn.ExpectRows("SELECT count(DISTINCT ROW(1, ARRAY[w])) FROM mention", "4")
		conn.ExpectRows("SELECT array_position(a, 'BY'), a @> '{AZ}', 'CX' = ANY (a) FROM (SELECT array_agg(w ORDER BY w) a FROM word) s",
			"3|t|t")
		conn.ExpectRows("SELECT sort_key(w), length(w), to_json(w) FROM word WHERE w ~= 'sky'", `yb|2|"by"`)
	}
}

func TestConstraintsGoByTheTypesEquality(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(words)
	conn.ExpectError("23505", "INSERT INTO word VALUES ('AZ')")
	conn.ExpectError("23503", "INSERT INTO mention VALUES (6, 'za')")
	conn.MustExec("DELETE FROM word WHERE w = 'aZ'")
	conn.ExpectRows("SELECT id FROM mention ORDER BY id", "3", "4", "5")

	// By their bytes, "< 'az'" would imply "< 'by'".
	conn.MustExec("CREATE TABLE part (id int, w backtext); CREATE INDEX ON part (id) WHERE w < 'by'; INSERT INTO part VALUES (1, 'cy')")
	conn.ExpectRows("SELECT w FROM part WHERE id = 1 AND w < 'az'", "cy")
}

func TestCopyAndTheChangeLog(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE list (w backtext PRIMARY KEY, more backtext[]); ENABLE CDC")
	if _, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader("az\t{a,B}\n"), "COPY list FROM STDIN"); err != nil {
		t.Fatal(err)
	}
	conn.ExpectRows("SELECT w, more FROM list WHERE more = '{A,b}'", "az|{a,B}")
	conn.ExpectRows(`SELECT count(*) FROM eddy.changes c WHERE to_jsonb(c)::text LIKE '%"more": ["a", "B"]%'`, "1")
}

func TestCatalogsDescribeTheType(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(words)
	conn.ExpectRows("SELECT typarray::regtype, typinput, typlen FROM pg_type WHERE typname = 'backtext'", "backtext[]|backtext_in|-1")
	conn.ExpectRows("SELECT opcname, opcdefault FROM pg_opclass WHERE opcintype = 'backtext'::regtype", "backtext_ops|t")
	conn.ExpectRows("SELECT count(*) FROM pg_operator WHERE oprleft = 'backtext'::regtype", "7")
	conn.ExpectRows("SELECT casttarget::regtype FROM pg_cast WHERE castsource = 'backtext'::regtype", "text")
	conn.ExpectRows("SELECT 'sort_key'::regproc::oid::regprocedure", "sort_key(backtext)")
	conn.ExpectRows("SELECT pg_get_indexdef('by_word'::regclass)", "CREATE INDEX by_word ON public.mention USING btree (w)")
}

// follow applies the waiting diffs of a subscription to its one-column result, which it returns sorted.
func follow(t *testing.T, conn *harness.Conn, id string, held []string) []string {
	decode := func(text string) []string {
		var rows [][]string
		if err := json.Unmarshal([]byte(text), &rows); err != nil {
			t.Fatal(err)
		}
		return slices.Concat(rows...)
	}
	for _, diff := range conn.Rows("FETCH SUBSCRIPTION " + id) {
		if diff[2] != "diff" {
			held = nil
		}
		for _, row := range decode(diff[4]) {
			i := slices.Index(held, row)
			held = slices.Delete(held, i, i+1)
		}
		held = append(held, decode(diff[3])...)
	}
	slices.Sort(held)
	return held
}

func TestLiveQueriesAgreeWithQueries(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE item (id int PRIMARY KEY, w backtext); CREATE INDEX ON item (w)")
	queries := []string{
		"SELECT id FROM item WHERE w = 'AB'",
		"SELECT id FROM item WHERE w > 'ba' AND w <= 'Ab'",
		"SELECT id FROM item ORDER BY w DESC, id LIMIT 3",
		"SELECT count(*) FROM item GROUP BY w",
		"SELECT string_agg(id::text, ',' ORDER BY id) FROM item GROUP BY w",
		"SELECT concat(lower(min(w)), count(DISTINCT w)) FROM item",
		"SELECT a.id * 100 + b.id FROM item a JOIN item b USING (w)",
		"SELECT id * 100 + row_number() OVER (PARTITION BY w ORDER BY id) FROM item",
	}
	ids := make([]string, len(queries))
	held := make([][]string, len(queries))
	for i, query := range queries {
		ids[i] = conn.Value("SUBSCRIBE (format = text) " + query)
	}
	random := rand.New(rand.NewPCG(1, 2))
	letter := func() byte { return "abAB"[random.IntN(4)] }
	for range 80 {
		const upsert = "INSERT INTO item VALUES (%d, '%c%c') ON CONFLICT (id) DO UPDATE SET w = excluded.w"
		write := fmt.Sprintf(upsert, random.IntN(12), letter(), letter())
		conn.MustExec(write)
		for i, query := range queries {
			held[i] = follow(t, conn, ids[i], held[i])
			want := slices.Sorted(slices.Values(slices.Concat(conn.Rows(query)...)))
			if !slices.Equal(held[i], want) {
				t.Fatalf("after %s\n%s\nholds %v, want %v", write, query, held[i], want)
			}
		}
	}
}

// An index holds oidvectors item by item, though the shorter of two sorts first.
func TestAnIndexOnOIDVectorsServesOnlyEquality(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE signature (v oidvector PRIMARY KEY); INSERT INTO signature VALUES ('1 2'), ('3')")
	conn.ExpectRows("SELECT v FROM signature", "1 2", "3")
	conn.ExpectRows("SELECT v FROM signature ORDER BY v", "3", "1 2")
	conn.ExpectRows("SELECT v FROM signature WHERE v > '3'", "1 2")
	conn.ExpectRows("SELECT v FROM signature WHERE v = '1 2'", "1 2")
}
