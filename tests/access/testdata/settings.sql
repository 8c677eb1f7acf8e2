-- A session starts with its database's settings, and then its role's. Each role here connects at its first line.
postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol => CREATE ROLE
postgres: CREATE USER dave => CREATE ROLE
postgres: ALTER DATABASE shop OWNER TO alice => ALTER DATABASE
bob: ALTER DATABASE shop SET lock_timeout = '1s' => 42501 must be owner of database shop
alice: ALTER DATABASE missing SET lock_timeout = '1s' => 3D000 database "missing" does not exist
alice: ALTER DATABASE shop SET missing = 1 => 42704 unrecognized configuration parameter "missing"
alice: ALTER DATABASE shop SET lock_timeout = 'long' => 22023 invalid value for parameter "lock_timeout": "long"
alice: ALTER DATABASE shop SET session_replication_role = replica => 42501 permission denied to set parameter "session_replication_role"
postgres: ALTER DATABASE shop SET session_replication_role = local => ALTER DATABASE
alice: ALTER DATABASE shop SET lock_timeout = '2s' => ALTER DATABASE
alice: ALTER DATABASE shop SET search_path = "a b", public => ALTER DATABASE
alice: ALTER DATABASE shop SET TIME ZONE 'Asia/Tokyo' => ALTER DATABASE
alice: ALTER DATABASE shop SET statement_timeout = '1h' => ALTER DATABASE
alice: ALTER DATABASE shop RESET statement_timeout => ALTER DATABASE
alice: SELECT setrole, setconfig FROM pg_db_role_setting => 0|{session_replication_role=local,lock_timeout=2s,"search_path=\"a b\", public",TimeZone=Asia/Tokyo}
alice: SHOW lock_timeout => 0
postgres: ALTER ROLE carol SET lock_timeout = '3s' => ALTER ROLE
carol: SELECT current_setting('lock_timeout'), current_setting('search_path'), current_setting('TimeZone'), current_setting('statement_timeout') => 3s|"a b", public|Asia/Tokyo|0
carol: SET timezone = 'UTC' => SET
carol: RESET timezone => RESET
carol: SHOW timezone => Asia/Tokyo
alice: ALTER DATABASE shop RESET ALL => ALTER DATABASE
alice: SELECT setconfig FROM pg_db_role_setting WHERE setrole = 0 => {session_replication_role=local}
dave: SELECT current_setting('lock_timeout'), current_setting('session_replication_role') => 0|local
