-- A column that no query here gives is NULL, because Eddy does not count it.

CREATE VIEW pg_catalog.pg_locks AS
SELECT *, false AS fastpath FROM pg_lock_status();

CREATE VIEW pg_catalog.pg_prepared_statements AS
SELECT * FROM pg_prepared_statement();

CREATE VIEW pg_catalog.pg_stat_database AS
SELECT oid AS datid, datname, pg_stat_get_db_numbackends(oid) AS numbackends, pg_stat_get_db_sessions(oid) AS sessions,
  pg_stat_get_db_xact_commit(oid) AS xact_commit, pg_stat_get_db_xact_rollback(oid) AS xact_rollback
FROM (SELECT 0::oid, NULL::name UNION ALL SELECT oid, datname FROM pg_database) d (oid, datname);

CREATE VIEW pg_catalog.pg_stat_database_conflicts AS
SELECT oid AS datid, datname FROM pg_database;

CREATE VIEW pg_catalog.pg_stat_gssapi AS
SELECT pid, false AS gss_authenticated, false AS encrypted FROM pg_stat_activity;

-- Tools expect one row of each of these.
CREATE VIEW pg_catalog.pg_stat_archiver AS
SELECT;

CREATE VIEW pg_catalog.pg_stat_bgwriter AS
SELECT;

CREATE VIEW pg_catalog.pg_stat_recovery_prefetch AS
SELECT;

CREATE VIEW pg_catalog.pg_stat_wal AS
SELECT;

-- Rows are counted, and none is ever dead.
CREATE VIEW pg_catalog.pg_stat_all_tables AS
SELECT relid, schemaname, relname, pg_stat_get_live_tuples(relid) AS n_live_tup, 0 AS n_dead_tup FROM pg_statio_all_tables;

CREATE VIEW pg_catalog.pg_stat_xact_all_tables AS
SELECT relid, schemaname, relname FROM pg_statio_all_tables;

CREATE VIEW pg_catalog.pg_statio_all_tables AS
SELECT t.oid AS relid, nspname AS schemaname, relname
FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'm', 'p');

CREATE VIEW pg_catalog.pg_stat_all_indexes AS
SELECT indrelid AS relid, indexrelid, nspname AS schemaname, t.relname, i.relname AS indexrelname
FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace JOIN pg_index ON indrelid = t.oid JOIN pg_class i ON i.oid = indexrelid
WHERE t.relkind IN ('r', 'p', 'm');

CREATE VIEW pg_catalog.pg_statio_all_indexes AS
SELECT relid, indexrelid, schemaname, relname, indexrelname FROM pg_stat_all_indexes;

CREATE VIEW pg_catalog.pg_statio_all_sequences AS
SELECT s.oid AS relid, nspname AS schemaname, relname FROM pg_class s JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'S';

CREATE VIEW pg_catalog.pg_stat_sys_tables AS
SELECT * FROM pg_stat_all_tables WHERE schemaname = 'pg_catalog';

CREATE VIEW pg_catalog.pg_stat_user_tables AS
SELECT * FROM pg_stat_all_tables WHERE schemaname <> 'pg_catalog';

CREATE VIEW pg_catalog.pg_stat_sys_indexes AS
SELECT * FROM pg_stat_all_indexes WHERE schemaname = 'pg_catalog';

CREATE VIEW pg_catalog.pg_stat_user_indexes AS
SELECT * FROM pg_stat_all_indexes WHERE schemaname <> 'pg_catalog';

CREATE VIEW pg_catalog.pg_stat_xact_sys_tables AS
SELECT * FROM pg_stat_xact_all_tables WHERE schemaname = 'pg_catalog';

CREATE VIEW pg_catalog.pg_stat_xact_user_tables AS
SELECT * FROM pg_stat_xact_all_tables WHERE schemaname <> 'pg_catalog';

CREATE VIEW pg_catalog.pg_statio_sys_tables AS
SELECT * FROM pg_statio_all_tables WHERE schemaname = 'pg_catalog';

CREATE VIEW pg_catalog.pg_statio_user_tables AS
SELECT * FROM pg_statio_all_tables WHERE schemaname <> 'pg_catalog';

CREATE VIEW pg_catalog.pg_statio_sys_indexes AS
SELECT * FROM pg_statio_all_indexes WHERE schemaname = 'pg_catalog';

CREATE VIEW pg_catalog.pg_statio_user_indexes AS
SELECT * FROM pg_statio_all_indexes WHERE schemaname <> 'pg_catalog';

CREATE VIEW pg_catalog.pg_statio_sys_sequences AS
SELECT * FROM pg_statio_all_sequences WHERE schemaname = 'pg_catalog';

CREATE VIEW pg_catalog.pg_statio_user_sequences AS
SELECT * FROM pg_statio_all_sequences WHERE schemaname <> 'pg_catalog';
