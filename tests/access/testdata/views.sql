postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol => CREATE ROLE
postgres: GRANT CREATE ON SCHEMA public TO PUBLIC => GRANT
alice: CREATE TABLE t (id int, secret text) => CREATE TABLE
alice: INSERT INTO t VALUES (1, '10'), (2, 'hidden') => INSERT 0 2
alice: CREATE VIEW v AS SELECT * FROM t WHERE id = 1 => CREATE VIEW
bob: SELECT * FROM v => 42501 permission denied for view v
bob: CREATE VIEW direct AS SELECT * FROM t => CREATE VIEW
bob: SELECT * FROM direct => 42501 permission denied for table t
bob: UPDATE direct SET id = 0 => 42501 permission denied for table t
postgres: SELECT * FROM direct => 42501 permission denied for table t
alice: GRANT SELECT ON v TO bob => GRANT
bob: SELECT * FROM v => 1|10
bob: SELECT * FROM v, t => 42501 permission denied for table t
bob: SELECT * FROM v FOR UPDATE => 42501 permission denied for view v
bob: UPDATE v SET secret = '11' => 42501 permission denied for view v
bob: CREATE VIEW stacked AS SELECT id FROM v => CREATE VIEW
bob: GRANT ALL ON stacked TO carol => GRANT
carol: SELECT * FROM stacked => 1
carol: SELECT * FROM v => 42501 permission denied for view v
carol: UPDATE stacked SET id = 1 => 42501 permission denied for view v
carol: SELECT * FROM stacked FOR UPDATE => 42501 permission denied for view v
carol: BEGIN => BEGIN
carol: LOCK stacked => 42501 permission denied for view v
carol: ROLLBACK => ROLLBACK
alice: GRANT UPDATE ON v TO bob => GRANT
carol: UPDATE stacked SET id = 1 WHERE id = 1 => UPDATE 1
carol: SELECT * FROM stacked FOR UPDATE => 1
carol: BEGIN => BEGIN
carol: LOCK stacked => LOCK TABLE
carol: ROLLBACK => ROLLBACK
carol: DELETE FROM stacked => 42501 permission denied for view v
carol: INSERT INTO stacked VALUES (3) => 42501 permission denied for view v
alice: REVOKE SELECT ON v FROM bob => REVOKE
carol: SELECT * FROM stacked => 42501 permission denied for view v
carol: UPDATE stacked SET id = 1 WHERE id = 1 => 42501 permission denied for view v
carol: UPDATE stacked SET id = 1 => UPDATE 1
bob: CREATE OR REPLACE VIEW v AS SELECT * FROM t => 42501 must be owner of view v
bob: ALTER VIEW v RENAME TO w => 42501 must be owner of view v
bob: ALTER VIEW v SET (security_invoker) => 42501 must be owner of view v
bob: ALTER VIEW v ALTER id SET DEFAULT 1 => 42501 must be owner of view v
bob: DROP VIEW v => 42501 must be owner of view v

-- A replaced view keeps its grants, and a view given away reads as its new owner.
alice: GRANT SELECT ON v TO bob => GRANT
alice: CREATE OR REPLACE VIEW v AS SELECT *, current_user AS who FROM t WHERE id = 1 => CREATE VIEW
bob: SELECT who FROM v => bob
postgres: ALTER VIEW v OWNER TO carol => ALTER VIEW
bob: SELECT who FROM v => 42501 permission denied for table t

alice: CREATE VIEW invoked WITH (security_invoker = true) AS SELECT id FROM t => CREATE VIEW
alice: CREATE VIEW above AS SELECT * FROM invoked => CREATE VIEW
alice: GRANT ALL ON invoked, above TO bob => GRANT
bob: SELECT count(*) FROM invoked => 42501 permission denied for table t
alice: SELECT count(*) FROM invoked => 2
bob: SELECT count(*) FROM above => 42501 permission denied for table t
alice: SELECT count(*) FROM above => 2
bob: DELETE FROM invoked WHERE false => 42501 permission denied for table t
alice: DELETE FROM invoked WHERE false => DELETE 0
alice: ALTER VIEW invoked RESET (security_invoker) => ALTER VIEW
bob: SELECT count(*) FROM invoked => 2

-- A failing cast would show a hidden value.
alice: CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM t WHERE id IN (SELECT 1 UNION SELECT 3) => CREATE VIEW
alice: GRANT ALL ON guarded TO bob => GRANT
bob: SELECT id FROM guarded WHERE secret::int > 0 => 1
bob: SELECT id FROM guarded JOIN (VALUES (10)) n (n) ON secret::int = n => 1
bob: UPDATE guarded SET id = 1 WHERE secret::int > 0 => UPDATE 1
bob: DELETE FROM guarded WHERE secret::int < 0 => DELETE 0
bob: SELECT id FROM guarded WHERE secret::int > 0 FOR UPDATE => 1
