package changes

import (
	"strings"
	"testing"
)

func TestEveryWritePathIsLoggedInOrder(t *testing.T) {
	_, conn := start(t, `CREATE TABLE child (id int PRIMARY KEY, v int REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE);
		CREATE TABLE grandchild (id int PRIMARY KEY, v int REFERENCES child ON DELETE SET NULL);
		INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (10, 1), (11, 2); INSERT INTO grandchild VALUES (20, 10)`)
	conn.MustExec("SUBSCRIBE (name = 'all') TO t, child, grandchild, other")
	const next = `SELECT table_name, op, old_row->>'id', old_row->>'v', new_row->>'id', new_row->>'v', last_in_commit
		FROM eddy.consume('all')`
	for _, step := range [][]string{
		{
			"INSERT INTO t VALUES (1, 'x'), (3, 'c') ON CONFLICT (id) DO UPDATE SET v = excluded.v", "t|update|1|a|1|x|f",
			"t|insert|-|-|3|c|t",
		},
		{"INSERT INTO t VALUES (4, 'd'), (4, 'e'), (1, 'y') ON CONFLICT DO NOTHING", "t|insert|-|-|4|d|t"},
		{"INSERT INTO t VALUES (1, 'y') ON CONFLICT (id) DO UPDATE SET v = 'z' WHERE t.v = 'a'"},
		{
			`MERGE INTO t USING (VALUES (3, 'm'), (4, NULL), (5, 'e')) s (id, v) ON t.id = s.id
				WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT
					VALUES (s.id, s.v)`,
			"t|update|3|c|3|m|f", "t|delete|4|d|-|-|f", "t|insert|-|-|5|e|t",
		},
		{"UPDATE t SET id = 6 WHERE id = 2", "t|update|2|b|6|b|f", "child|update|11|2|11|6|t"},
		{"BEGIN; SAVEPOINT s; DELETE FROM t; TRUNCATE t CASCADE; ROLLBACK TO s; COMMIT"},
		{"DELETE FROM t WHERE id = 1", "t|delete|1|x|-|-|f", "child|delete|10|1|-|-|f", "grandchild|update|20|10|20|-|t"},
		{
			"WITH moved AS (DELETE FROM t WHERE id = 5 RETURNING id) INSERT INTO other SELECT id FROM moved", "t|delete|5|e|-|-|f",
			"other|insert|-|-|-|-|t",
		},
		{"CREATE INDEX ON t (v); ALTER TABLE t ADD w int"},
		{
			"TRUNCATE t CASCADE; INSERT INTO t VALUES (7, 'f')",
			"t|truncate|-|-|-|-|f", "child|truncate|-|-|-|-|f", "grandchild|truncate|-|-|-|-|f", "t|insert|-|-|7|f|t",
		},
	} {
		conn.MustExec(step[0])
		var want []string
		for _, event := range step[1:] {
			want = append(want, strings.ReplaceAll(event, "-", "NULL"))
		}
		conn.ExpectRows(next, want...)
	}
}

func TestATriggersWritesAreInItsCommit(t *testing.T) {
	_, conn := start(t, `ENABLE CDC;
		CREATE FUNCTION count_it() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN INSERT INTO other VALUES (NEW.id); NEW.v := upper(NEW.v); RETURN NEW; END $$;
		CREATE TRIGGER early BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION count_it();
		CREATE CONSTRAINT TRIGGER late AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION count_it()`)
	conn.MustExec("SUBSCRIBE (name = 'all') TO t, other")
	conn.MustExec("INSERT INTO t VALUES (1, 'a')")
	conn.ExpectRows("SELECT table_name, new_row->>'v', last_in_commit FROM eddy.consume('all')", "other|NULL|f", "t|A|f", "other|NULL|t")
}
