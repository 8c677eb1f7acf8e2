package sql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const shop = `CREATE TABLE buyer (id int PRIMARY KEY, name text UNIQUE, town int NOT NULL);
	CREATE TABLE sale (id int PRIMARY KEY, buyer int, town int, price int); CREATE INDEX by_buyer ON sale (buyer);
	INSERT INTO buyer SELECT g, 'b' || g, g % 10 FROM generate_series(1, 300) g;
	INSERT INTO sale SELECT g, g % 300, g % 10, g FROM generate_series(1, 3000) g`

func TestRewrites(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(shop)
	const (
		saleByID    = "Index Scan using sale_pkey on sale (id =)"
		saleByBuyer = "Index Scan using by_buyer on sale (buyer =)"
		buyerByID   = "Index Scan using buyer_pkey on buyer (id =)"
		buyerByName = "Index Scan using buyer_name_key on buyer (name =)"
		sales       = "Seq Scan on sale"
		buyers      = "Seq Scan on buyer"
	)
	for _, c := range [][]string{
		{"SELECT * FROM sale WHERE id = 1 OR 2 = id OR id IN (3, 4)", saleByID},
		{"SELECT * FROM (SELECT id::bigint k, price + 1 FROM sale) s WHERE k = 1", "Project", saleByID},
		{"SELECT * FROM (SELECT id FROM sale UNION SELECT id FROM buyer) s WHERE id = 1", "Distinct", "Append", saleByID, buyerByID},
		{
			"SELECT * FROM (SELECT buyer, rank() OVER (PARTITION BY buyer ORDER BY price) FROM sale) s WHERE buyer = 1", "Window",
			"Sort", saleByBuyer,
		},
		{"WITH s AS (SELECT * FROM sale) SELECT * FROM s WHERE id = 1", saleByID},
		{"WITH s AS MATERIALIZED (SELECT * FROM sale) SELECT * FROM s WHERE id = 1", "Filter", "CTE Scan on s", sales},
		{"SELECT * FROM sale s, buyer b WHERE s.id = b.id AND b.id = 1", "Hash Join", saleByID, buyerByID},
		{"SELECT * FROM sale s LEFT JOIN buyer b ON b.id = buyer WHERE name = 'a'", "Nested Loop Join", buyerByName, saleByBuyer},
		{"SELECT * FROM buyer b JOIN sale s ON b.id = buyer", "Hash Join", sales, buyers},
		{"SELECT * FROM buyer b JOIN sale s ON b.id = buyer ORDER BY s.id LIMIT 5", "Limit", "Nested Loop Join", sales, buyerByID},
		{"SELECT * FROM sale s, buyer b WHERE b.id = buyer AND price = 1 OR b.id = buyer AND name < 'c'", "Hash Join", sales, buyers},
		{
			"SELECT * FROM buyer b LEFT JOIN (SELECT buyer, count(*) FROM sale GROUP BY 1) s ON b.id = buyer WHERE name = 'a'",
			"Nested Loop Left Join", buyerByName, "Aggregate", saleByBuyer,
		},
		{"SELECT * FROM sale s WHERE EXISTS (SELECT FROM buyer b WHERE b.town = s.town)", "Hash Semi Join", sales, buyers},
		{
			"SELECT * FROM buyer b WHERE name = 'a' AND NOT EXISTS (SELECT FROM sale WHERE buyer = b.id)", "Nested Loop Anti Join",
			buyerByName, saleByBuyer,
		},
		{"SELECT * FROM sale WHERE id NOT IN (SELECT town FROM buyer)", "Hash Anti Join", sales, buyers},
		{"SELECT * FROM sale WHERE town NOT IN (SELECT town FROM buyer)", sales, "Subquery", buyers},
		{
			"DELETE FROM sale WHERE id IN (SELECT id FROM sale ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)", "Delete on sale",
			"Nested Loop Join", "Sort", "Distinct", "Project", "Limit", "Lock", sales, saleByID,
		},
		{
			"SELECT (SELECT sum(price) FROM sale s WHERE s.town = b.town) FROM buyer b", buyers, "Subquery", "Aggregate", "Hash Lookup",
			sales,
		},
		{"SELECT (SELECT sum(price) FROM sale WHERE buyer = b.id) FROM buyer b", buyers, "Subquery", "Aggregate", saleByBuyer},
		{
			"WITH RECURSIVE r AS (SELECT 1 n UNION SELECT id FROM sale, r WHERE price = n) TABLE r", "Recursive Union", "Project",
			"Values", "Nested Loop Join", "WorkTable Scan", "Hash Lookup", sales,
		},
		{
			"SELECT min(buyer), max(id) FROM sale", "Aggregate", "Append", "Limit", "Index Scan using by_buyer on sale", "Limit",
			"Index Scan Backward using sale_pkey on sale",
		},
		{"SELECT max(price) FROM sale", "Aggregate", sales},
	} {
		expectPlan(t, conn, c[0], strings.Join(c[1:], "; "))
	}
}

func TestSwitchesTurnTheOptimizerOff(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(shop)
	const sql = "SELECT * FROM sale s, buyer b WHERE b.id = buyer AND s.id = 1"
	const optimized = "Nested Loop Join; Index Scan using sale_pkey on sale (id =); Index Scan using buyer_pkey on buyer (id =)"
	expectPlan(t, conn, sql, optimized)
	conn.MustExec("SET eddy.indexes = off")
	expectPlan(t, conn, sql, "Hash Join; Seq Scan on sale; Seq Scan on buyer")
	conn.MustExec("SET eddy.rewrites = off")
	expectPlan(t, conn, sql, "Filter; Nested Loop Join; Seq Scan on sale; Seq Scan on buyer")
	conn.MustExec("RESET ALL")
	expectPlan(t, conn, sql, optimized)
}

func TestPlansFollowRowCounts(t *testing.T) {
	server := harness.StartEddy(t)
	conn := server.Connect(t)
	conn.MustExec("CREATE TABLE a (x int); CREATE TABLE b (x int)")
	const sql, hashesA, hashesB = "SELECT * FROM a JOIN b USING (x)", "Hash Join; Seq Scan on b; Seq Scan on a",
		"Hash Join; Seq Scan on a; Seq Scan on b"
	expectPlan(t, conn, sql, hashesB)
	for _, c := range [][2]string{
		{"INSERT INTO b SELECT generate_series(1, 2000)", hashesA},
		{"DELETE FROM b WHERE x > 5", hashesB},
		{"INSERT INTO b SELECT generate_series(1, 2000)", hashesA},
		{"TRUNCATE b", hashesB},
		{"INSERT INTO b SELECT generate_series(1, 2000)", hashesA},
	} {
		conn.MustExec(c[0])
		expectPlan(t, conn, sql, c[1])
	}
	server.Restart()
	expectPlan(t, server.Connect(t), sql, hashesA)
}

func TestWideJoinsHaveNoCrossProduct(t *testing.T) {
	const width = 20
	conn, random := harness.StartEddy(t).Connect(t), rand.New(rand.NewPCG(1, 2))
	var tables []string
	for i := range width {
		tables = append(tables, fmt.Sprint("t", i))
		conn.MustExec(fmt.Sprintf("CREATE TABLE t%d (id int %s, x int); INSERT INTO t%[1]d SELECT g, g FROM generate_series(1, %[3]d) g",
			i, [...]string{"PRIMARY KEY", ""}[i%2], 50+i*i))
	}
	for range 10 {
		var conditions []string
		for i := 1; i < width; i++ {
			conditions = append(conditions, fmt.Sprintf("t%d.id = t%d.x%s", i, random.IntN(i), [...]string{"", " + 0"}[random.IntN(2)]))
		}
		random.Shuffle(width, func(i, j int) { tables[i], tables[j] = tables[j], tables[i] })
		sql := "SELECT count(*) FROM " + strings.Join(tables, ", ") + " WHERE " + strings.Join(conditions, " AND ")
		if plan := planOf(conn, sql); strings.Count(plan, "Hash Join")+strings.Count(plan, "(id =)") < width-1 {
			t.Fatalf("%s:\na join has no key: %s", sql, plan)
		}
		if got := conn.Rows(sql)[0][0]; got != "50" {
			t.Errorf("%s: got %s rows, want 50", sql, got)
		}
	}
}
