-- What scripts that set up an application, its monitoring and its backups grant.
postgres: CREATE USER alice
postgres: CREATE USER bob IN ROLE pg_monitor
postgres: CREATE USER carol IN ROLE pg_read_all_data
postgres: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO alice
postgres: GRANT ALL PRIVILEGES ON ALL ROUTINES IN SCHEMA public TO alice
postgres: REVOKE ALL ON ALL PROCEDURES IN SCHEMA public FROM PUBLIC
postgres: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA missing TO alice
postgres: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO nobody
postgres: GRANT SELECT ON ALL FUNCTIONS IN SCHEMA public TO alice
postgres: CREATE SCHEMA closed
alice: GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA closed TO alice
alice: SELECT 'mine'
bob: SELECT query FROM pg_stat_activity WHERE usename = 'alice'
bob: SELECT role_name FROM information_schema.enabled_roles ORDER BY 1
postgres: GRANT pg_monitor TO alice WITH ADMIN OPTION
alice: TABLE information_schema.administrable_role_authorizations
bob: TABLE information_schema.administrable_role_authorizations
carol: SELECT rolname FROM pg_authid WHERE oid = 10
bob: SELECT rolname FROM pg_authid WHERE oid = 10

-- A role that only writes learns nothing of the rows.
postgres: CREATE TABLE t (id int)
postgres: GRANT INSERT, UPDATE ON t TO alice, carol
alice: MERGE INTO t USING (VALUES (1)) v ON true WHEN MATCHED THEN DO NOTHING
carol: MERGE INTO t USING (VALUES (1)) v ON true WHEN MATCHED THEN DO NOTHING
alice: UPDATE t SET id = 1 WHERE tableoid > 0
carol: UPDATE t SET id = 1 WHERE tableoid > 0
