-- Ways round a refusal that might be tried.
postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: GRANT CREATE ON SCHEMA public TO PUBLIC => GRANT
alice: CREATE TABLE t (id int PRIMARY KEY, secret text) => CREATE TABLE
alice: INSERT INTO t VALUES (1, 'x') => INSERT 0 1
alice: CREATE SEQUENCE s => CREATE SEQUENCE
alice: CREATE VIEW counter AS SELECT last_value FROM s => CREATE VIEW
alice: CREATE VIEW drawing AS SELECT nextval('s') => CREATE VIEW
alice: CREATE VIEW peek AS SELECT id, (SELECT max(secret) FROM t) AS top FROM t => CREATE VIEW
alice: GRANT SELECT ON counter, drawing TO bob => GRANT
alice: GRANT INSERT, UPDATE ON peek TO bob => GRANT
alice: SELECT current_user => alice
bob: SELECT current_user => bob
alice: SELECT * FROM counter => 1
bob: SELECT * FROM counter => 1
alice: SELECT * FROM drawing => 1
bob: SELECT * FROM drawing => 42501 permission denied for sequence s
alice: TABLE t => 1|x
bob: TABLE t => 42501 permission denied for table t
alice: VALUES ((SELECT secret FROM t)) => x
bob: VALUES ((SELECT secret FROM t)) => 42501 permission denied for table t
alice: SELECT 1 LIMIT (SELECT id FROM t) => 1
bob: SELECT 1 LIMIT (SELECT id FROM t) => 42501 permission denied for table t
alice: SELECT * FROM (VALUES (1)) v, LATERAL (SELECT secret FROM t) s => 1|x
bob: SELECT * FROM (VALUES (1)) v, LATERAL (SELECT secret FROM t) s => 42501 permission denied for table t
alice: WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT id FROM t, r) SELECT * FROM r => 1
bob: WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT id FROM t, r) SELECT * FROM r => 42501 permission denied for table t
alice: SELECT 2 EXCEPT SELECT id FROM t => 2
bob: SELECT 2 EXCEPT SELECT id FROM t => 42501 permission denied for table t
alice: SELECT * FROM generate_series(1, (SELECT id FROM t)) => 1
bob: SELECT * FROM generate_series(1, (SELECT id FROM t)) => 42501 permission denied for table t
alice: SELECT ARRAY(SELECT secret FROM t) => {x}
bob: SELECT ARRAY(SELECT secret FROM t) => 42501 permission denied for table t
alice: UPDATE peek SET id = 1 RETURNING top => x
bob: UPDATE peek SET id = 1 RETURNING top => 42501 permission denied for view peek
alice: UPDATE peek SET id = 1 RETURNING (peek).top => x
bob: UPDATE peek SET id = 1 RETURNING (peek).top => 42501 permission denied for view peek
alice: UPDATE peek SET id = 1 WHERE top(peek) = 'x' => UPDATE 1
bob: UPDATE peek SET id = 1 WHERE top(peek) = 'x' => 42501 permission denied for view peek
alice: UPDATE peek SET (id) = (SELECT length(top)) => UPDATE 1
bob: UPDATE peek SET (id) = (SELECT length(top)) => 42501 permission denied for view peek
alice: UPDATE peek SET id = 1 FROM (SELECT 1) s WHERE top = 'x' => UPDATE 1
bob: UPDATE peek SET id = 1 FROM (SELECT 1) s WHERE top = 'x' => 42501 permission denied for view peek
alice: WITH w AS (UPDATE peek SET id = 1 RETURNING *) SELECT top FROM w => x
bob: WITH w AS (UPDATE peek SET id = 1 RETURNING *) SELECT top FROM w => 42501 permission denied for view peek
alice: UPDATE peek SET id = 1 RETURNING row_to_json(peek.*) => {"id":1,"top":"x"}
bob: UPDATE peek SET id = 1 RETURNING row_to_json(peek.*) => 42501 permission denied for view peek
alice: UPDATE peek SET id = 1 => UPDATE 1
bob: UPDATE peek SET id = 1 => UPDATE 1
bob: INSERT INTO peek (id) VALUES (1) => 23505 duplicate key value violates unique constraint "t_pkey"
bob: INSERT INTO peek (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 1 => 42501 permission denied for view peek
bob: CREATE TABLE mine (id int) => CREATE TABLE
bob: INSERT INTO mine SELECT id FROM t => 42501 permission denied for table t
bob: UPDATE mine SET id = t.id FROM t => 42501 permission denied for table t
bob: DELETE FROM mine USING t => 42501 permission denied for table t
bob: MERGE INTO mine USING t ON false WHEN NOT MATCHED THEN INSERT VALUES (t.id) => 42501 permission denied for table t
bob: SELECT * INTO stolen FROM t => 42501 permission denied for table t
bob: EXPLAIN ANALYZE DELETE FROM t => 42501 permission denied for table t
bob: INSERT INTO mine VALUES (1) RETURNING (SELECT secret FROM t) => 42501 permission denied for table t
bob: ALTER TABLE mine ADD n bigint DEFAULT nextval('s') => ALTER TABLE
bob: ALTER TABLE mine ADD FOREIGN KEY (id) REFERENCES t => 42501 permission denied for table t
bob: INSERT INTO mine VALUES (1) => 42501 permission denied for sequence s
bob: ALTER TABLE mine ADD m bigint DEFAULT nextval('s') => ALTER TABLE
bob: CREATE VIEW lens AS SELECT * FROM t => CREATE VIEW
bob: ALTER VIEW lens OWNER TO alice => 42501 must be member of role "alice"
bob: ALTER TABLE lens OWNER TO postgres => 42501 must be member of role "postgres"
bob: CREATE OR REPLACE VIEW lens AS SELECT * FROM t => CREATE VIEW
bob: CREATE VIEW roles AS SELECT rolname FROM pg_authid => CREATE VIEW
bob: SELECT * FROM roles => 42501 permission denied for table pg_authid
bob: CREATE VIEW names AS SELECT rolname FROM pg_roles => CREATE VIEW
bob: SELECT * FROM names WHERE rolname = 'bob' => bob
bob: DROP SCHEMA public CASCADE => 42501 must be owner of schema public
bob: CREATE ROLE accomplice => 42501 permission denied to create role
bob: ALTER ROLE alice PASSWORD 'x' => 42501 permission denied
bob: ALTER GROUP alice ADD USER bob => 42501 permission denied
bob: SELECT set_config('session_authorization', 'alice', false) => 42501 permission denied to set session authorization "alice"
bob: SET "ROLE" = alice => 42501 permission denied to set role "alice"
bob: SET "Session_Replication_Role" = replica => 42501 permission denied to set parameter "Session_Replication_Role"

-- A statement prepared under one role is checked again under another.
postgres: PREPARE look AS SELECT secret FROM t => PREPARE
postgres: EXECUTE look => x
postgres: SET ROLE bob => SET
postgres: EXECUTE look => 42501 permission denied for table t
postgres: EXPLAIN EXECUTE look => 42501 permission denied for table t
postgres: RESET ROLE => RESET
postgres: EXECUTE look => x
