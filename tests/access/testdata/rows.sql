postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: GRANT CREATE ON SCHEMA public TO alice => GRANT
alice: CREATE TABLE t (id int PRIMARY KEY, note text NOT NULL CHECK (note <> 'bad')) => CREATE TABLE
alice: INSERT INTO t VALUES (1, 'one'), (2, 'two') => INSERT 0 2
alice: CREATE TABLE other (id int) => CREATE TABLE

-- The owner's plans are in the cache when bob comes to them.
alice: SELECT * FROM t => 1|one, 2|two
bob: SELECT * FROM t => 42501 permission denied for table t
alice: SELECT count(*) FROM t => 2
bob: SELECT count(*) FROM t => 42501 permission denied for table t
alice: SELECT 1 WHERE EXISTS (SELECT FROM t) => 1
bob: SELECT 1 WHERE EXISTS (SELECT FROM t) => 42501 permission denied for table t
alice: WITH w AS (SELECT * FROM t) SELECT count(*) FROM w => 2
bob: WITH w AS (SELECT * FROM t) SELECT count(*) FROM w => 42501 permission denied for table t
alice: UPDATE t SET note = note => UPDATE 2
bob: UPDATE t SET note = note => 42501 permission denied for table t
alice: DELETE FROM t WHERE false => DELETE 0
bob: DELETE FROM t WHERE false => 42501 permission denied for table t
bob: INSERT INTO t VALUES (3, 'three') => 42501 permission denied for table t
bob: EXPLAIN SELECT * FROM t => 42501 permission denied for table t
bob: TRUNCATE t => 42501 permission denied for table t
bob: COPY t TO STDOUT => 42501 permission denied for table t
bob: COPY (SELECT * FROM t) TO STDOUT => 42501 permission denied for table t
bob: CREATE TEMP TABLE copied AS SELECT * FROM t => 42501 permission denied for table t
bob: CREATE TEMP TABLE alike (LIKE t) => 42501 permission denied for table t
bob: WITH gone AS (DELETE FROM t) SELECT 1 => 42501 permission denied for table t
bob: SELECT * FROM t WHERE false => 42501 permission denied for table t
bob: BEGIN => BEGIN
bob: DECLARE c CURSOR FOR SELECT * FROM t => 42501 permission denied for table t
bob: ROLLBACK => ROLLBACK
bob: CREATE TEMP TABLE shape AS SELECT * FROM t WITH NO DATA => CREATE TABLE AS
bob: SELECT (NULL::t).id => NULL
bob: PREPARE later AS SELECT note FROM t WHERE id = 1 => PREPARE
bob: EXECUTE later => 42501 permission denied for table t
alice: GRANT SELECT ON t TO bob => GRANT
bob: SELECT * FROM t => 1|one, 2|two
bob: EXECUTE later => one
bob: CREATE TEMP TABLE alike (LIKE t) => CREATE TABLE
bob: SELECT * FROM t, other => 42501 permission denied for table other
bob: SELECT * FROM t FOR UPDATE => 42501 permission denied for table t
bob: SELECT * FROM (SELECT * FROM t) s FOR KEY SHARE => 42501 permission denied for table t
bob: UPDATE t SET note = 'x' => 42501 permission denied for table t
alice: REVOKE SELECT ON t FROM bob => REVOKE
bob: SELECT * FROM t => 42501 permission denied for table t
bob: EXECUTE later => 42501 permission denied for table t
bob: CREATE TEMP TABLE executed AS EXECUTE later => 42501 permission denied for table t

-- A write that reads its table needs SELECT too, and its errors show no values.
alice: GRANT INSERT, UPDATE, DELETE ON t TO bob => GRANT
bob: INSERT INTO t VALUES (3, 'three') => INSERT 0 1
bob: INSERT INTO t VALUES (4, 'four') RETURNING id => 42501 permission denied for table t
bob: INSERT INTO t VALUES (4, 'four') RETURNING * => 42501 permission denied for table t
bob: INSERT INTO t VALUES (4, 'four') RETURNING 1 => 1
bob: INSERT INTO t VALUES (4, 'x') => 23505 duplicate key value violates unique constraint "t_pkey"
bob: INSERT INTO t VALUES (4, 'x') ON CONFLICT DO NOTHING => INSERT 0 0
bob: INSERT INTO t VALUES (4, 'x') ON CONFLICT (id) DO NOTHING => 42501 permission denied for table t
bob: INSERT INTO t VALUES (4, 'x') ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET note = 'x' => 42501 permission denied for table t
bob: UPDATE t SET note = 'same' => UPDATE 4
bob: UPDATE t SET note = note => 42501 permission denied for table t
bob: UPDATE t SET note = 'x' WHERE id = 1 => 42501 permission denied for table t
bob: UPDATE t AS u SET note = u::text => 42501 permission denied for table t
bob: UPDATE t SET note = (SELECT t.note) => 42501 permission denied for table t
bob: UPDATE t SET note = 'x' RETURNING t.* => 42501 permission denied for table t
bob: DELETE FROM t WHERE ctid IS NULL => 42501 permission denied for table t
bob: DELETE FROM t WHERE id = 1 => 42501 permission denied for table t
bob: DELETE FROM t WHERE false => DELETE 0
bob: MERGE INTO t USING (VALUES (1)) v (id) ON t.id = v.id WHEN MATCHED THEN DELETE => 42501 permission denied for table t
bob: SELECT * FROM t FOR UPDATE => 42501 permission denied for table t
alice: GRANT SELECT ON t TO bob => GRANT
alice: REVOKE UPDATE, DELETE ON t FROM bob => REVOKE
bob: INSERT INTO t VALUES (4, 'x') => 23505 duplicate key value violates unique constraint "t_pkey" (Key (id)=(4) already exists.)
bob: INSERT INTO t VALUES (5, 'bad') => 23514 new row for relation "t" violates check constraint "t_note_check" (Failing row contains (5, bad).)
bob: INSERT INTO t VALUES (4, 'x') ON CONFLICT (id) DO NOTHING => INSERT 0 0
bob: INSERT INTO t VALUES (4, 'x') ON CONFLICT (id) DO UPDATE SET note = 'x' => 42501 permission denied for table t
bob: MERGE INTO t USING (VALUES (5)) v (id) ON t.id = v.id WHEN NOT MATCHED THEN INSERT VALUES (v.id, 'five') => MERGE 1
bob: MERGE INTO t USING (VALUES (5)) v (id) ON t.id = v.id WHEN MATCHED THEN UPDATE SET note = 'x' => 42501 permission denied for table t
bob: MERGE INTO t USING (VALUES (5)) v (id) ON t.id = v.id WHEN MATCHED THEN DELETE => 42501 permission denied for table t
alice: GRANT ALL ON t TO bob => GRANT
bob: INSERT INTO t VALUES (4, 'x') ON CONFLICT (id) DO UPDATE SET note = 'x' => INSERT 0 1
bob: MERGE INTO t USING (VALUES (5)) v (id) ON t.id = v.id WHEN MATCHED THEN DELETE => MERGE 1
bob: SELECT * FROM t WHERE id = 4 FOR UPDATE => 4|x

-- An open transaction neither holds up a REVOKE nor escapes it.
bob: BEGIN ISOLATION LEVEL REPEATABLE READ => BEGIN
bob: SELECT count(*) FROM t => 4
bob: INSERT INTO t VALUES (6, 'six') => INSERT 0 1
alice: REVOKE ALL ON t FROM bob => REVOKE
bob: SELECT count(*) FROM t => 42501 permission denied for table t
bob: ROLLBACK => ROLLBACK
alice: BEGIN => BEGIN
alice: GRANT SELECT ON t TO bob => GRANT
bob: SELECT count(*) FROM t => 42501 permission denied for table t
alice: ROLLBACK => ROLLBACK
bob: SELECT count(*) FROM t => 42501 permission denied for table t

-- LOCK
bob: BEGIN => BEGIN
bob: LOCK t IN ACCESS SHARE MODE => 42501 permission denied for table t
bob: ROLLBACK => ROLLBACK
alice: GRANT SELECT ON t TO bob => GRANT
bob: BEGIN => BEGIN
bob: LOCK t IN ACCESS SHARE MODE => LOCK TABLE
bob: LOCK t IN ROW EXCLUSIVE MODE => 42501 permission denied for table t
bob: ROLLBACK => ROLLBACK
alice: GRANT INSERT ON t TO bob => GRANT
bob: BEGIN => BEGIN
bob: LOCK t IN ROW EXCLUSIVE MODE => LOCK TABLE
bob: LOCK t => 42501 permission denied for table t
bob: ROLLBACK => ROLLBACK
alice: GRANT TRUNCATE ON t TO bob => GRANT
bob: BEGIN => BEGIN
bob: LOCK t => LOCK TABLE
bob: TRUNCATE t => TRUNCATE TABLE
bob: ROLLBACK => ROLLBACK

-- An owner can give up its own privileges, but a superuser cannot.
alice: REVOKE ALL ON t FROM alice => REVOKE
alice: SELECT count(*) FROM t => 42501 permission denied for table t
postgres: SELECT count(*) FROM t => 4
alice: GRANT SELECT ON t TO alice => GRANT
alice: SELECT count(*) FROM t => 4
postgres: GRANT pg_read_all_data TO bob => GRANT ROLE
bob: SELECT count(*) FROM other => 0
bob: INSERT INTO other VALUES (1) => 42501 permission denied for table other
postgres: GRANT pg_write_all_data TO bob => GRANT ROLE
bob: INSERT INTO other VALUES (1) => INSERT 0 1
bob: TRUNCATE other => 42501 permission denied for table other
bob: SET session_replication_role = replica => 42501 permission denied to set parameter "session_replication_role"
bob: SELECT set_config('session_replication_role', 'replica', false) => 42501 permission denied to set parameter "session_replication_role"
postgres: SET session_replication_role = replica => SET
