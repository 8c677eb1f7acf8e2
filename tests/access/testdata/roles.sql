postgres: CREATE USER alice CREATEROLE => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol NOINHERIT => CREATE ROLE
postgres: CREATE ROLE admin SUPERUSER => CREATE ROLE
postgres: CREATE ROLE bob => 42710 role "bob" already exists
postgres: CREATE ROLE pg_mine => 42939 role name "pg_mine" is reserved (Role names starting with "pg_" are reserved.)
postgres: CREATE ROLE x LOGIN NOLOGIN => 42601 conflicting or redundant options
postgres: CREATE ROLE x CONNECTION LIMIT -2 => 22023 invalid connection limit: -2
postgres: CREATE ROLE x VALID UNTIL 'never' => 22007 invalid input syntax for type timestamp with time zone: "never"
postgres: CREATE ROLE x PASSWORD '' => CREATE ROLE [NOTICE 00000 empty string is not a valid password, clearing password]
postgres: ALTER ROLE nobody LOGIN => 42704 role "nobody" does not exist
postgres: ALTER ROLE pg_read_all_data LOGIN => 42939 role name "pg_read_all_data" is reserved (Cannot alter reserved roles.)
postgres: DROP ROLE nobody => 42704 role "nobody" does not exist
postgres: DROP ROLE IF EXISTS nobody, x => DROP ROLE [NOTICE 00000 role "nobody" does not exist, skipping]
postgres: DROP ROLE postgres => 55006 current user cannot be dropped
postgres: DROP ROLE CURRENT_USER => 22023 cannot use special role specifier in DROP ROLE
postgres: DROP ROLE pg_read_all_data => 2BP01 cannot drop role pg_read_all_data because it is required by the database system
postgres: BEGIN => BEGIN
postgres: CREATE ROLE undone => CREATE ROLE
postgres: ROLLBACK => ROLLBACK
postgres: DROP ROLE undone => 42704 role "undone" does not exist
bob: CREATE ROLE staff => 42501 permission denied to create role
alice: CREATE ROLE staff => CREATE ROLE
bob: CREATE ROLE boss SUPERUSER => 42501 must be superuser to create superusers
alice: CREATE ROLE boss SUPERUSER => 42501 must be superuser to create superusers
bob: CREATE ROLE copier REPLICATION => 42501 must be superuser to create replication users
alice: CREATE ROLE copier REPLICATION => 42501 must be superuser to create replication users
bob: CREATE ROLE seer BYPASSRLS => 42501 must be superuser to create bypassrls users
alice: CREATE ROLE seer BYPASSRLS => 42501 must be superuser to create bypassrls users
bob: ALTER ROLE staff CREATEDB => 42501 permission denied
alice: ALTER ROLE staff CREATEDB => ALTER ROLE
bob: ALTER ROLE staff PASSWORD 'x' => 42501 permission denied
alice: ALTER ROLE staff PASSWORD 'x' => ALTER ROLE
bob: ALTER ROLE CURRENT_USER SUPERUSER => 42501 must be superuser to alter superuser roles or change superuser attribute
alice: ALTER ROLE CURRENT_USER SUPERUSER => 42501 must be superuser to alter superuser roles or change superuser attribute
bob: ALTER ROLE admin PASSWORD 'x' => 42501 must be superuser to alter superuser roles or change superuser attribute
alice: ALTER ROLE admin PASSWORD 'x' => 42501 must be superuser to alter superuser roles or change superuser attribute
bob: ALTER ROLE staff BYPASSRLS => 42501 must be superuser to change bypassrls attribute
alice: ALTER ROLE staff BYPASSRLS => 42501 must be superuser to change bypassrls attribute
bob: ALTER ROLE staff SET lock_timeout = 1 => 42501 permission denied
alice: ALTER ROLE staff SET lock_timeout = 1 => ALTER ROLE
bob: ALTER ROLE admin SET lock_timeout = 1 => 42501 must be superuser to alter superusers
alice: ALTER ROLE admin SET lock_timeout = 1 => 42501 must be superuser to alter superusers
bob: COMMENT ON ROLE staff IS 'x' => 42501 must have CREATEROLE privilege
alice: COMMENT ON ROLE staff IS 'x' => COMMENT
bob: COMMENT ON ROLE admin IS 'x' => 42501 must be superuser
alice: COMMENT ON ROLE admin IS 'x' => 42501 must be superuser
bob: ALTER ROLE staff RENAME TO crew => 42501 permission denied to rename role
alice: ALTER ROLE staff RENAME TO crew => ALTER ROLE
bob: ALTER ROLE admin RENAME TO root => 42501 must be superuser to rename superusers
alice: ALTER ROLE admin RENAME TO root => 42501 must be superuser to rename superusers
bob: GRANT admin TO bob => 42501 must be superuser to alter superusers
alice: GRANT admin TO bob => 42501 must be superuser to alter superusers
bob: DROP ROLE admin => 42501 permission denied to drop role
alice: DROP ROLE admin => 42501 must be superuser to drop superusers
bob: DROP ROLE crew => 42501 permission denied to drop role
alice: DROP ROLE crew => DROP ROLE
bob: ALTER ROLE bob PASSWORD 'x' => ALTER ROLE
bob: ALTER ROLE bob PASSWORD NULL => ALTER ROLE
bob: ALTER ROLE bob PASSWORD 'x' VALID UNTIL 'infinity' => 42501 permission denied
bob: ALTER ROLE bob CREATEDB => 42501 permission denied
bob: ALTER ROLE bob SET lock_timeout = 1 => ALTER ROLE
bob: ALTER ROLE bob SET session_replication_role = replica => 42501 permission denied to set parameter "session_replication_role"
bob: ALTER ROLE bob SET missing = 1 => 42704 unrecognized configuration parameter "missing"
bob: ALTER ROLE bob RESET ALL => ALTER ROLE
bob: ALTER ROLE bob RENAME TO rob => 0A000 session user cannot be renamed

-- Membership
postgres: CREATE ROLE staff => CREATE ROLE
postgres: CREATE ROLE team IN ROLE staff ROLE carol ADMIN alice => CREATE ROLE
postgres: CREATE TABLE t (id int) => CREATE TABLE
postgres: GRANT SELECT ON t TO staff => GRANT
postgres: ALTER ROLE alice NOCREATEROLE => ALTER ROLE
bob: SELECT * FROM t => 42501 permission denied for table t
alice: SELECT * FROM t => SELECT 0
carol: SELECT * FROM t => 42501 permission denied for table t
bob: GRANT team TO bob => 42501 must have admin option on role "team"
bob: SET ROLE staff => 42501 permission denied to set role "staff"
bob: SELECT set_config('role', 'staff', false) => 42501 permission denied to set role "staff"
bob: SET ROLE nobody => 22023 role "nobody" does not exist
carol: GRANT team TO bob => 42501 must have admin option on role "team"
carol: SET ROLE staff => SET
carol: SELECT current_user, session_user, current_setting('role') => staff|carol|staff
carol: SELECT * FROM t => SELECT 0
carol: RESET ALL => RESET
carol: SELECT current_user => staff
carol: SET ROLE team => SET
carol: SET ROLE alice => 42501 permission denied to set role "alice"
carol: RESET ROLE => RESET
carol: SELECT current_user, current_setting('role') => carol|none
alice: GRANT team TO bob => GRANT ROLE
alice: GRANT team TO bob => GRANT ROLE [NOTICE 00000 role "bob" is already a member of role "team"]
alice: GRANT staff TO bob => 42501 must have admin option on role "staff"
bob: SELECT * FROM t => SELECT 0
alice: REVOKE team FROM bob => REVOKE ROLE
alice: REVOKE team FROM bob => REVOKE ROLE [WARNING 01000 role "bob" is not a member of role "team"]
bob: SELECT * FROM t => 42501 permission denied for table t
postgres: GRANT team TO staff => 0LP01 role "team" is a member of role "staff"
postgres: GRANT team TO team => 0LP01 role "team" is a member of role "team"
postgres: GRANT team TO PUBLIC => 42704 role "public" does not exist
postgres: CREATE ROLE loop IN ROLE team ROLE staff => 0LP01 role "loop" is a member of role "staff"
postgres: REVOKE ADMIN OPTION FOR team FROM alice => REVOKE ROLE
alice: GRANT team TO bob => 42501 must have admin option on role "team"
alice: SELECT * FROM t => SELECT 0
postgres: ALTER GROUP team ADD USER bob => ALTER ROLE
bob: SELECT * FROM t => SELECT 0
postgres: ALTER GROUP team DROP USER bob => ALTER ROLE
postgres: DROP ROLE team => DROP ROLE
postgres: CREATE ROLE team IN ROLE staff => CREATE ROLE
alice: SELECT * FROM t => 42501 permission denied for table t
bob: SELECT * FROM t => 42501 permission denied for table t

-- Being a superuser is not inherited.
postgres: GRANT admin TO bob => GRANT ROLE
bob: SELECT * FROM t => 42501 permission denied for table t
bob: SHOW is_superuser => off
bob: BEGIN => BEGIN
bob: SET LOCAL ROLE admin => SET
bob: SELECT * FROM t => SELECT 0
bob: SHOW is_superuser => on
bob: COMMIT => COMMIT
bob: SELECT current_user => bob
bob: BEGIN => BEGIN
bob: SET ROLE admin => SET
bob: ROLLBACK => ROLLBACK
bob: SELECT current_user => bob
bob: SET ROLE admin => SET
bob: SET SESSION AUTHORIZATION alice => 42501 permission denied to set session authorization "alice"
bob: DISCARD ALL => DISCARD ALL
bob: SELECT current_role => bob
bob: SET SESSION AUTHORIZATION bob => SET
bob: SET is_superuser = on => 55P02 parameter "is_superuser" cannot be changed
postgres: SET ROLE staff => SET
postgres: SET SESSION AUTHORIZATION alice => SET
postgres: SELECT current_user, session_user => alice|alice
postgres: SELECT * FROM t => 42501 permission denied for table t
postgres: SET ROLE staff => 42501 permission denied to set role "staff"
postgres: SET SESSION AUTHORIZATION carol => SET
postgres: RESET SESSION AUTHORIZATION => RESET
postgres: SELECT current_user, session_user => postgres|postgres
postgres: ALTER ROLE alice RENAME TO alicia => ALTER ROLE
postgres: ALTER ROLE alicia SUPERUSER => ALTER ROLE
alice: SELECT current_user, session_user => alicia|alicia
alice: SELECT * FROM t => SELECT 0

-- A role's settings start its sessions.
postgres: CREATE USER dave => CREATE ROLE
postgres: ALTER ROLE dave SET search_path = "a b", public => ALTER ROLE
postgres: ALTER ROLE dave SET lock_timeout = '5s' => ALTER ROLE
postgres: ALTER ROLE dave IN DATABASE shop SET lock_timeout = '7s' => ALTER ROLE
postgres: ALTER ROLE dave IN DATABASE postgres SET statement_timeout = '7s' => ALTER ROLE
postgres: ALTER ROLE dave SET timezone = 'Asia/Tokyo' => ALTER ROLE
postgres: ALTER ROLE dave RESET TimeZone => ALTER ROLE
postgres: GRANT staff TO dave => GRANT ROLE
postgres: ALTER ROLE dave SET role = staff => ALTER ROLE
dave: SELECT current_user, current_setting('search_path'), current_setting('lock_timeout'), current_setting('statement_timeout'), current_setting('timezone') => staff|"a b", public|7s|0|UTC
dave: SET ROLE NONE => SET
dave: SELECT current_user => dave
dave: RESET ROLE => RESET
dave: SELECT current_user => staff
