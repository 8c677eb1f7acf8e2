postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol => CREATE ROLE
postgres: GRANT CREATE ON SCHEMA public TO alice, bob => GRANT
alice: CREATE TABLE t (id int PRIMARY KEY, open text, secret text UNIQUE) => CREATE TABLE
alice: INSERT INTO t VALUES (1, 'a', 'x') => INSERT 0 1
bob: SELECT count(*) FROM t => 42501 permission denied for table t
alice: GRANT SELECT (id, open), INSERT (id), UPDATE (open) ON t TO bob => GRANT
alice: GRANT SELECT (missing) ON t TO bob => 42703 column "missing" of relation "t" does not exist
alice: GRANT DELETE (id) ON t TO bob => 0LP01 invalid privilege type DELETE for column
bob: SELECT count(*) FROM t => 1
bob: SELECT t.id, open FROM t FOR UPDATE => 1|a

-- Any mention of a column counts.
bob: SELECT * FROM t => 42501 permission denied for table t
bob: SELECT t FROM t => 42501 permission denied for table t
bob: SELECT to_json(t.*) FROM t => 42501 permission denied for table t
bob: SELECT id FROM t ORDER BY secret => 42501 permission denied for table t
bob: SELECT count(*) FROM t GROUP BY secret => 42501 permission denied for table t
bob: SELECT id FROM (SELECT id, secret FROM t) s => 42501 permission denied for table t
bob: SELECT c FROM t AS s (a, b, c) => 42501 permission denied for table t
bob: SELECT 1 FROM t JOIN (SELECT 'x' AS secret) s USING (secret) => 42501 permission denied for table t
bob: SELECT 1 FROM t NATURAL JOIN (SELECT 'x' AS secret) s => 42501 permission denied for table t
bob: SELECT j.secret FROM (t JOIN (SELECT 1 AS id) s USING (id)) j => 42501 permission denied for table t
bob: SELECT (SELECT secret) FROM t => 42501 permission denied for table t
bob: SELECT tableoid FROM t => 42501 permission denied for table t
bob: COPY t (secret) TO STDOUT => 42501 permission denied for table t
bob: SELECT id FROM t WHERE id = 1 => 1

bob: INSERT INTO t VALUES (2) => INSERT 0 1
bob: INSERT INTO t VALUES (3, 'c') => 42501 permission denied for table t
bob: INSERT INTO t (id, open) VALUES (3, DEFAULT) => 42501 permission denied for table t
bob: INSERT INTO t VALUES (3) RETURNING secret => 42501 permission denied for table t
bob: COPY t FROM STDIN => 42501 permission denied for table t
bob: UPDATE t SET open = 'b' WHERE id = 2 RETURNING open => b
bob: UPDATE t SET secret = 'b' => 42501 permission denied for table t
bob: UPDATE t SET open = secret => 42501 permission denied for table t
bob: DELETE FROM t => 42501 permission denied for table t
bob: INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET open = excluded.open => INSERT 0 1
bob: INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET open = excluded.secret => 42501 permission denied for table t
bob: INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 1 => 42501 permission denied for table t
bob: INSERT INTO t VALUES (4) ON CONFLICT (secret) DO NOTHING => 42501 permission denied for table t
bob: INSERT INTO t VALUES (4) ON CONFLICT ON CONSTRAINT t_secret_key DO NOTHING => 42501 permission denied for table t
bob: MERGE INTO t USING (VALUES (1), (5)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET open = 'm' WHEN NOT MATCHED THEN INSERT VALUES (n) => MERGE 2
bob: MERGE INTO t USING (VALUES (1)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET secret = 'm' => 42501 permission denied for table t
bob: MERGE INTO t USING (VALUES (6)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, 'o') => 42501 permission denied for table t
bob: CREATE TABLE u (id int REFERENCES t) => 42501 permission denied for table t
alice: GRANT REFERENCES (id) ON t TO bob => GRANT
bob: CREATE TABLE u (secret text REFERENCES t (secret)) => 42501 permission denied for table t
bob: CREATE TABLE u (id int REFERENCES t) => CREATE TABLE

-- A view needs of its owner the columns that it names, and of its reader those that are used.
bob: CREATE VIEW narrow AS SELECT id, open AS shown FROM t => CREATE VIEW
bob: CREATE VIEW wide AS SELECT * FROM t => CREATE VIEW
bob: SELECT id FROM wide => 42501 permission denied for table t
bob: UPDATE wide SET open = 'w' WHERE id = 1 => 42501 permission denied for table t
bob: GRANT SELECT (id), UPDATE (id, shown) ON narrow TO carol => GRANT
carol: SELECT id FROM narrow ORDER BY id => 1, 2, 5
carol: SELECT shown FROM narrow => 42501 permission denied for view narrow
carol: UPDATE narrow SET shown = 'v' WHERE id = 1 => UPDATE 1
carol: UPDATE narrow SET id = 9 WHERE id = 1 => 42501 permission denied for table t

bob: GRANT SELECT (id) ON t TO carol => GRANT
bob: GRANT SELECT (secret) ON t TO carol => 42501 permission denied for column "secret" of relation "t"
alice: GRANT SELECT (secret) ON t TO bob WITH GRANT OPTION => GRANT
bob: GRANT SELECT (secret) ON t TO carol => GRANT
carol: SELECT attname, attacl FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum => id|{bob=arx/alice}, open|{bob=rw/alice}, secret|{bob=r*/alice,carol=r/bob}
carol: SELECT has_table_privilege('t', 'SELECT'), has_any_column_privilege('t', 'SELECT'), has_column_privilege('t', 'id', 'SELECT'), has_column_privilege('bob', 't', 'secret', 'SELECT WITH GRANT OPTION') => f|t|f|t
carol: SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1, 2 => narrow|id, narrow|shown, t|secret
carol: SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1 => narrow, t
carol: SELECT grantor, table_name, column_name, privilege_type FROM information_schema.column_privileges WHERE table_schema = 'public' ORDER BY 2, 3, 4 => bob|narrow|id|SELECT, bob|narrow|id|UPDATE, bob|narrow|shown|UPDATE, bob|t|secret|SELECT
alice: REVOKE SELECT ON t FROM bob => 2BP01 dependent privileges exist
alice: REVOKE SELECT ON t FROM bob CASCADE => REVOKE
carol: SELECT secret FROM t => 42501 permission denied for table t
bob: SELECT id FROM t WHERE id = 1 => 42501 permission denied for table t
alice: ALTER TABLE t RENAME open TO plain => ALTER TABLE
bob: UPDATE t SET plain = 'p' => UPDATE 3
postgres: ALTER TABLE t OWNER TO carol => ALTER TABLE
postgres: DROP OWNED BY bob => DROP OWNED
carol: SELECT count(attacl) FROM pg_attribute WHERE attrelid = 't'::regclass => 0
carol: GRANT SELECT (plain) ON t TO bob => GRANT
carol: ALTER TABLE t DROP plain => ALTER TABLE
postgres: DROP ROLE bob => DROP ROLE
