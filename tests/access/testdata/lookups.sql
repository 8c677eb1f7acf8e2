-- Functions that measure an object, or find it by its name.
postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol IN ROLE pg_read_all_stats => CREATE ROLE
postgres: REVOKE CONNECT ON DATABASE postgres FROM PUBLIC => REVOKE
postgres: GRANT CONNECT ON DATABASE postgres TO alice => GRANT
alice: SELECT pg_database_size('postgres') >= 0 => t
bob: SELECT pg_database_size('postgres') >= 0 => 42501 permission denied for database postgres
bob: SELECT pg_database_size(oid) >= 0 FROM pg_database WHERE datname = 'postgres' => 42501 permission denied for database postgres
bob: SELECT pg_database_size('shop') >= 0 => t
carol: SELECT pg_database_size('postgres') >= 0 => t
postgres: REVOKE CONNECT ON DATABASE postgres FROM alice => REVOKE
postgres: GRANT CONNECT ON DATABASE postgres TO PUBLIC => GRANT

postgres: CREATE SCHEMA closed CREATE TABLE t (id int) CREATE SEQUENCE s CREATE VIEW v AS SELECT 1 AS one => CREATE SCHEMA
postgres: CREATE TYPE closed.mood AS ENUM ('calm') => CREATE TYPE
postgres: GRANT USAGE ON SCHEMA closed TO alice => GRANT
alice: SELECT pg_total_relation_size('closed.t') => 0
bob: SELECT pg_total_relation_size('closed.t') => 42501 permission denied for schema closed
alice: SELECT 'closed.t'::regclass => closed.t
bob: SELECT 'closed.t'::regclass => 42501 permission denied for schema closed
alice: SELECT 'closed.t'::text::regclass => closed.t
bob: SELECT 'closed.t'::text::regclass => 42501 permission denied for schema closed
alice: SELECT to_regclass('closed.t') => closed.t
bob: SELECT to_regclass('closed.t') => 42501 permission denied for schema closed
alice: SELECT 'closed.mood'::regtype => closed.mood
bob: SELECT 'closed.mood'::regtype => 42501 permission denied for schema closed
alice: SELECT to_regtype('closed.mood') => closed.mood
bob: SELECT to_regtype('closed.mood') => 42501 permission denied for schema closed
alice: SELECT has_table_privilege('closed.t', 'SELECT') => f
bob: SELECT has_table_privilege('closed.t', 'SELECT') => 42501 permission denied for schema closed
alice: SELECT pg_get_viewdef('closed.v') =>  SELECT 1 AS one;
bob: SELECT pg_get_viewdef('closed.v') => 42501 permission denied for schema closed
bob: SELECT oid::regclass, pg_total_relation_size(oid) FROM pg_class WHERE relname = 't' => closed.t|0
postgres: REVOKE USAGE ON SCHEMA closed FROM alice => REVOKE
alice: SELECT 'closed.t'::regclass => 42501 permission denied for schema closed

-- The names in a definition were looked up by its author.
postgres: CREATE VIEW named AS SELECT 'closed.t'::regclass AS relation => CREATE VIEW
postgres: CREATE TABLE notes (id bigint DEFAULT nextval('closed.s'::regclass), about regclass DEFAULT 'closed.t'::regclass) => CREATE TABLE
postgres: GRANT ALL ON named, notes, closed.s TO bob => GRANT
bob: TABLE named => closed.t
bob: INSERT INTO notes DEFAULT VALUES RETURNING * => 1|closed.t
bob: SELECT pg_get_viewdef('named') =>  SELECT 'closed.t'::regclass AS relation;
bob: SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef ORDER BY adnum => nextval('closed.s'::regclass), 'closed.t'::regclass

-- Sizes ask for no privilege on a table, but do on a tablespace that is not the database's own.
postgres: CREATE USER dave => CREATE ROLE
postgres: CREATE TABLE measured (id int) => CREATE TABLE
dave: SELECT pg_relation_size('measured'), pg_table_size('measured'), pg_indexes_size('measured'), pg_total_relation_size('measured') => 0|0|0|0
dave: SELECT pg_tablespace_size('pg_default') >= 0, pg_tablespace_size(1663::oid) >= 0 => t|t
dave: SELECT pg_tablespace_size('pg_global') >= 0 => 42501 permission denied for tablespace pg_global
dave: SELECT pg_tablespace_size('missing') => 42704 tablespace "missing" does not exist
dave: SELECT pg_tablespace_size(12::oid) => 42704 tablespace with OID 12 does not exist
dave: SELECT pg_database_size(12::oid) => 3D000 database with OID 12 does not exist
postgres: GRANT pg_read_all_stats TO dave => GRANT ROLE
dave: SELECT pg_tablespace_size('pg_global') >= 0, pg_tablespace_size(12::oid) => t|NULL
dave: SELECT pg_database_size(12::oid) => 3D000 database with OID 12 does not exist
postgres: SELECT pg_database_size(12::oid) => NULL
