postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol => CREATE ROLE
alice: SELECT 'mine' => mine
carol: SELECT 'mine' => mine
bob: SELECT usename, state, query, client_port IS NULL FROM pg_stat_activity WHERE usename = 'alice' => alice|NULL|<insufficient privilege>|t
bob: SELECT state FROM pg_stat_activity WHERE pid = pg_backend_pid() => active
bob: SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = 'alice' => 42501 must be a member of the role whose query is being canceled or member of pg_signal_backend
bob: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'alice' => 42501 must be a member of the role whose process is being terminated or member of pg_signal_backend
postgres: GRANT carol TO bob => GRANT ROLE
bob: SELECT usename, query FROM pg_stat_activity WHERE usename IN ('alice', 'carol') ORDER BY 1 => alice|<insufficient privilege>, carol|SELECT 'mine'
bob: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'carol' => t
postgres: GRANT pg_read_all_stats, pg_signal_backend TO bob => GRANT ROLE
bob: SELECT query FROM pg_stat_activity WHERE usename = 'alice' => SELECT 'mine'
bob: SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = 'alice' => t
bob: SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = 'postgres' AND datname = 'shop' => 42501 must be a superuser to cancel superuser query
bob: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'postgres' AND datname = 'shop' => 42501 must be a superuser to terminate superuser process
