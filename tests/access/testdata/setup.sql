-- What scripts that set up an application, its monitoring and its backups grant.
postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob IN ROLE pg_monitor => CREATE ROLE
postgres: CREATE USER carol IN ROLE pg_read_all_data => CREATE ROLE
postgres: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO alice => GRANT
postgres: GRANT ALL PRIVILEGES ON ALL ROUTINES IN SCHEMA public TO alice => GRANT
postgres: REVOKE ALL ON ALL PROCEDURES IN SCHEMA public FROM PUBLIC => REVOKE
postgres: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA missing TO alice => 3F000 schema "missing" does not exist
postgres: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO nobody => 42704 role "nobody" does not exist
postgres: GRANT SELECT ON ALL FUNCTIONS IN SCHEMA public TO alice => 0LP01 invalid privilege type SELECT for function
postgres: CREATE SCHEMA closed => CREATE SCHEMA
alice: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA closed TO alice => 42501 permission denied for schema closed
alice: SELECT 'mine' => mine
bob: SELECT query FROM pg_stat_activity WHERE usename = 'alice' => SELECT 'mine'
bob: SELECT role_name FROM information_schema.enabled_roles ORDER BY 1 => bob, pg_monitor, pg_read_all_settings, pg_read_all_stats, pg_stat_scan_tables
postgres: GRANT pg_monitor TO alice WITH ADMIN OPTION => GRANT ROLE
alice: TABLE information_schema.administrable_role_authorizations => alice|pg_monitor|YES
bob: TABLE information_schema.administrable_role_authorizations => SELECT 0
carol: SELECT rolname FROM pg_authid WHERE oid = 10 => postgres
bob: SELECT rolname FROM pg_authid WHERE oid = 10 => 42501 permission denied for table pg_authid

-- A role that only writes learns nothing of the rows.
postgres: CREATE TABLE t (id int) => CREATE TABLE
postgres: GRANT INSERT, UPDATE ON t TO alice, carol => GRANT
alice: MERGE INTO t USING (VALUES (1)) v ON true WHEN MATCHED THEN DO NOTHING => 42501 permission denied for table t
carol: MERGE INTO t USING (VALUES (1)) v ON true WHEN MATCHED THEN DO NOTHING => MERGE 0
alice: UPDATE t SET id = 1 WHERE tableoid > 0 => 42501 permission denied for table t
carol: UPDATE t SET id = 1 WHERE tableoid > 0 => UPDATE 0

-- Upkeep is for owners.
postgres: CREATE TYPE pair AS (a int, b int) => CREATE TYPE
alice: COMMENT ON COLUMN pair.b IS 'second' => 42501 must be owner of relation pair
postgres: COMMENT ON COLUMN pair.b IS 'second' => COMMENT
postgres: COMMENT ON COLUMN pair.c IS 'third' => 42703 column "c" of relation "pair" does not exist
alice: SELECT col_description('pair'::regclass, 2) => second
alice: REINDEX SCHEMA public => 42501 must be owner of schema public
postgres: REINDEX SCHEMA public => REINDEX
postgres: REINDEX SCHEMA missing => 3F000 schema "missing" does not exist
alice: REINDEX DATABASE shop => 42501 must be owner of database shop
postgres: REINDEX DATABASE shop => REINDEX
postgres: REINDEX SYSTEM shop => REINDEX
postgres: REINDEX DATABASE postgres => 0A000 can only reindex the currently open database
