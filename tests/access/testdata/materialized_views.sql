postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: GRANT CREATE ON SCHEMA public TO PUBLIC => GRANT
alice: CREATE TABLE t AS SELECT 1 AS id => SELECT 1
bob: CREATE MATERIALIZED VIEW m AS SELECT * FROM t => 42501 permission denied for table t
bob: CREATE MATERIALIZED VIEW m AS SELECT id, current_user::text AS who FROM t WITH NO DATA => CREATE MATERIALIZED VIEW
postgres: REFRESH MATERIALIZED VIEW m => 42501 permission denied for table t
alice: GRANT SELECT ON t TO bob => GRANT
alice: REFRESH MATERIALIZED VIEW m => 42501 must be owner of materialized view m
postgres: REFRESH MATERIALIZED VIEW m => REFRESH MATERIALIZED VIEW
postgres: SELECT who, current_user FROM m => bob|postgres
alice: SELECT * FROM m => 42501 permission denied for materialized view m
bob: GRANT SELECT ON m TO alice => GRANT
alice: REVOKE SELECT ON t FROM bob => REVOKE
alice: SELECT id FROM m => 1
postgres: ALTER MATERIALIZED VIEW m OWNER TO alice => ALTER MATERIALIZED VIEW
alice: REFRESH MATERIALIZED VIEW m => REFRESH MATERIALIZED VIEW
alice: SELECT who FROM m => alice
bob: CREATE TABLE step AS SELECT 'SELECT 1' AS sql => SELECT 1
bob: CREATE FUNCTION run() RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE (SELECT sql FROM step); RETURN 1; END' => CREATE FUNCTION
bob: CREATE MATERIALIZED VIEW runs AS SELECT run() => SELECT 1
bob: UPDATE step SET sql = 'SET search_path = elsewhere' => UPDATE 1
postgres: REFRESH MATERIALIZED VIEW runs => REFRESH MATERIALIZED VIEW
postgres: SHOW search_path => "$user", public
bob: UPDATE step SET sql = 'CREATE TEMP TABLE t ()' => UPDATE 1
postgres: REFRESH MATERIALIZED VIEW runs => 42501 cannot create temporary table within security-restricted operation
bob: UPDATE step SET sql = 'PREPARE p AS SELECT 1' => UPDATE 1
postgres: REFRESH MATERIALIZED VIEW runs => 42501 cannot execute PREPARE within security-restricted operation
bob: CREATE TABLE log (a int) => CREATE TABLE
bob: CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END' => CREATE FUNCTION
bob: CREATE CONSTRAINT TRIGGER later AFTER INSERT ON log INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION later() => CREATE TRIGGER
bob: UPDATE step SET sql = 'INSERT INTO log VALUES (1)' => UPDATE 1
postgres: REFRESH MATERIALIZED VIEW runs => 42501 cannot fire deferred trigger within security-restricted operation
bob: CREATE STATISTICS s ON (id + 1) FROM t => 42501 must be owner of table t
alice: CREATE STATISTICS s ON (id + 1) FROM t => CREATE STATISTICS
bob: DROP STATISTICS s => 42501 must be owner of statistics object s
