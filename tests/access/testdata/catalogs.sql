postgres: CREATE USER alice CREATEDB CONNECTION LIMIT 9 PASSWORD NULL VALID UNTIL '2040-01-01' => CREATE ROLE
postgres: CREATE USER bob NOINHERIT => CREATE ROLE
postgres: CREATE ROLE "the ""staff""" ROLE bob ADMIN alice => CREATE ROLE
postgres: COMMENT ON ROLE bob IS 'builder' => COMMENT
postgres: ALTER ROLE bob SET lock_timeout = '5s' => ALTER ROLE
postgres: GRANT CREATE ON SCHEMA public TO alice => GRANT
postgres: REVOKE TEMP ON DATABASE shop FROM PUBLIC => REVOKE
postgres: CREATE SCHEMA closed CREATE TABLE hidden (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY) => CREATE SCHEMA
alice: CREATE TABLE t (id serial PRIMARY KEY, n int CHECK (n > 0) REFERENCES t) => CREATE TABLE
alice: CREATE VIEW v WITH (security_barrier = true) AS SELECT 1 AS one => CREATE VIEW
alice: CREATE DOMAIN d AS int => CREATE DOMAIN
alice: GRANT SELECT, UPDATE ON t TO "the ""staff""" WITH GRANT OPTION => GRANT
alice: GRANT SELECT ON v TO PUBLIC => GRANT
alice: ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT USAGE ON SEQUENCES TO bob => ALTER DEFAULT PRIVILEGES
alice: ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC => ALTER DEFAULT PRIVILEGES
alice: CREATE SEQUENCE s => CREATE SEQUENCE
alice: CREATE TABLE u () => CREATE TABLE
alice: SELECT nextval('s'), nextval('t_id_seq') => 1|1

bob: SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolconnlimit, rolpassword, rolvaliduntil, rolconfig, shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname !~ '^(pg|eddy)_' ORDER BY 1 => alice|f|t|f|t|t|9|********|2040-01-01 00:00:00+00|NULL|NULL, bob|f|f|f|f|t|-1|********|NULL|{lock_timeout=5s}|builder, postgres|t|t|t|t|t|-1|********|NULL|NULL|NULL, the "staff"|f|t|f|f|f|-1|********|NULL|NULL|NULL
bob: SELECT usename, passwd, useconfig FROM pg_user ORDER BY 1 => alice|********|NULL, bob|********|{lock_timeout=5s}, postgres|********|NULL
bob: SELECT roleid::regrole, member::regrole, grantor::regrole, admin_option FROM pg_auth_members WHERE member >= 16384 ORDER BY member => "the ""staff"""|alice|postgres|t, "the ""staff"""|bob|postgres|f
bob: SELECT * FROM pg_authid => 42501 permission denied for table pg_authid
bob: SELECT * FROM pg_shadow => 42501 permission denied for view pg_shadow
postgres: SELECT rolpassword FROM pg_authid WHERE rolname = 'bob' => NULL
postgres: SELECT passwd FROM pg_shadow WHERE usename = 'bob' => NULL
bob: SELECT relname, pg_get_userbyid(relowner), relacl, reloptions FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1 => s|alice|{alice=rwU/alice,bob=U/alice}|NULL, t|alice|{alice=arwdDxt/alice,"\"the \"\"staff\"\"\"=r*w*/alice"}|NULL, t_id_seq|alice|NULL|NULL, t_pkey|alice|NULL|NULL, u|alice|{=r/alice,alice=arwdDxt/alice}|NULL, v|alice|{alice=arwdDxt/alice,=r/alice}|{security_barrier=true}
bob: SELECT nspowner::regrole, nspacl FROM pg_namespace WHERE nspname = 'public' => pg_database_owner|{pg_database_owner=UC/pg_database_owner,=U/pg_database_owner,alice=C/pg_database_owner}
bob: SELECT datdba::regrole, datacl FROM pg_database WHERE datname = 'shop' => postgres|{=c/postgres,postgres=CTc/postgres}
bob: SELECT typowner::regrole FROM pg_type WHERE typname = 'd' => alice
bob: SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl ORDER BY 3 => alice|public|S|{bob=U/alice}, alice|-|r|{=r/alice,alice=arwdDxt/alice}
bob: SELECT grantor::regrole, grantee::regrole, privilege_type, is_grantable FROM pg_class, aclexplode(relacl) WHERE relname = 't' AND grantee <> relowner => alice|"the ""staff"""|SELECT|t, alice|"the ""staff"""|UPDATE|t
bob: SELECT acldefault('d', oid), pg_get_userbyid(1) FROM pg_roles WHERE rolname ~ 'staff' => {"=Tc/\"the \"\"staff\"\"\"","\"the \"\"staff\"\"\"=CTc/\"the \"\"staff\"\"\""}|unknown (OID=1)
bob: SELECT sequencename, last_value FROM pg_sequences ORDER BY 1 => hidden_id_seq|NULL, s|1, t_id_seq|NULL
bob: SELECT pg_sequence_last_value('t_id_seq') => 42501 permission denied for sequence t_id_seq

bob: SELECT has_table_privilege('t', 'select'), has_table_privilege('v'::regclass, 'INSERT, SELECT'), has_table_privilege('v', 'SELECT WITH GRANT OPTION'), has_table_privilege(1, 'SELECT'), has_table_privilege('t_pkey', 'SELECT'), has_table_privilege('pg_class', 'SELECT'), has_table_privilege('pg_authid', 'SELECT') => f|t|f|NULL|f|t|f
alice: SELECT has_table_privilege('t', 'select'), has_table_privilege('v'::regclass, 'INSERT, SELECT'), has_table_privilege('v', 'SELECT WITH GRANT OPTION'), has_table_privilege(1, 'SELECT'), has_table_privilege('t_pkey', 'SELECT'), has_table_privilege('pg_class', 'SELECT'), has_table_privilege('pg_authid', 'SELECT') => t|t|t|NULL|t|t|f
bob: SELECT has_column_privilege('t', 'n', 'UPDATE'), has_column_privilege('t', 9::int2, 'UPDATE'), has_any_column_privilege('v', 'SELECT'), has_sequence_privilege('s', 'USAGE'), has_sequence_privilege('s', 'UPDATE'), has_type_privilege('d', 'USAGE'), has_type_privilege('int4', 'USAGE'), has_function_privilege('now()', 'EXECUTE') => f|NULL|t|t|f|t|t|t
alice: SELECT has_column_privilege('t', 'n', 'UPDATE'), has_column_privilege('t', 9::int2, 'UPDATE'), has_any_column_privilege('v', 'SELECT'), has_sequence_privilege('s', 'USAGE'), has_sequence_privilege('s', 'UPDATE'), has_type_privilege('d', 'USAGE'), has_type_privilege('int4', 'USAGE'), has_function_privilege('now()', 'EXECUTE') => t|NULL|t|t|t|t|t|t
bob: SELECT has_schema_privilege('public', 'CREATE'), has_schema_privilege('closed', 'USAGE'), has_schema_privilege('pg_catalog', 'USAGE'), has_schema_privilege('pg_catalog', 'CREATE'), has_database_privilege('shop', 'CONNECT'), has_database_privilege('shop', 'TEMP') => f|f|t|f|t|f
alice: SELECT has_schema_privilege('public', 'CREATE'), has_schema_privilege('closed', 'USAGE'), has_schema_privilege('pg_catalog', 'USAGE'), has_schema_privilege('pg_catalog', 'CREATE'), has_database_privilege('shop', 'CONNECT'), has_database_privilege('shop', 'TEMP') => t|f|t|f|t|f
bob: SELECT pg_has_role('the "staff"', 'MEMBER'), pg_has_role('the "staff"', 'USAGE'), pg_has_role('the "staff"', 'MEMBER WITH ADMIN OPTION'), pg_has_role('postgres', 'bob', 'USAGE'), pg_has_role('postgres', 'MEMBER') => t|f|f|t|f
alice: SELECT pg_has_role('the "staff"', 'MEMBER'), pg_has_role('the "staff"', 'USAGE'), pg_has_role('the "staff"', 'MEMBER WITH ADMIN OPTION'), pg_has_role('postgres', 'bob', 'USAGE'), pg_has_role('postgres', 'MEMBER') => t|t|t|t|f
bob: SELECT has_table_privilege('the "staff"', 't', 'UPDATE WITH GRANT OPTION'), has_table_privilege('public', 'v', 'SELECT'), has_table_privilege('public', 't', 'SELECT'), has_table_privilege('alice'::regrole, 't', 'DELETE') => t|t|f|t
bob: SELECT has_table_privilege('nobody', 't', 'SELECT') => 42704 role "nobody" does not exist
bob: SELECT has_table_privilege('missing', 'SELECT') => 42P01 relation "missing" does not exist
bob: SELECT has_table_privilege('t', 'usage') => 22023 unrecognized privilege type: "usage"
bob: SELECT has_sequence_privilege('t', 'SELECT') => 42809 "t" is not a sequence
bob: SELECT has_column_privilege('t', 'x', 'SELECT') => 42703 column "x" of relation "t" does not exist
bob: SELECT has_schema_privilege('missing', 'USAGE') => 3F000 schema "missing" does not exist
bob: SELECT has_database_privilege('missing', 'CONNECT') => 3D000 database "missing" does not exist
bob: SELECT pg_has_role('bob', 'SELECT') => 22023 unrecognized privilege type: "SELECT"

bob: SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', 'closed') ORDER BY 1 => u, v
alice: SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', 'closed') ORDER BY 1 => t, u, v
bob: SELECT table_name, column_name FROM information_schema.columns WHERE table_schema IN ('public', 'closed') ORDER BY 1, 2 => v|one
alice: SELECT table_name, column_name FROM information_schema.columns WHERE table_schema IN ('public', 'closed') ORDER BY 1, 2 => t|id, t|n, v|one
bob: SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'closed') => public
alice: SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'closed') => public
bob: SELECT sequence_name FROM information_schema.sequences ORDER BY 1 => s
alice: SELECT sequence_name FROM information_schema.sequences ORDER BY 1 => s, t_id_seq
bob: SELECT view_definition, check_option FROM information_schema.views WHERE table_name = 'v' => NULL|NONE
alice: SELECT view_definition, check_option FROM information_schema.views WHERE table_name = 'v' =>  SELECT 1 AS one;|NONE
bob: SELECT (SELECT count(*) FROM information_schema.table_constraints WHERE table_schema IN ('public', 'closed')), (SELECT count(*) FROM information_schema.key_column_usage WHERE table_schema IN ('public', 'closed')), (SELECT count(*) FROM information_schema.referential_constraints), (SELECT count(*) FROM information_schema.check_constraints WHERE constraint_schema IN ('public', 'closed')), (SELECT count(*) FROM information_schema.constraint_column_usage WHERE table_schema IN ('public', 'closed')) => 0|0|0|0|0
alice: SELECT (SELECT count(*) FROM information_schema.table_constraints WHERE table_schema IN ('public', 'closed')), (SELECT count(*) FROM information_schema.key_column_usage WHERE table_schema IN ('public', 'closed')), (SELECT count(*) FROM information_schema.referential_constraints), (SELECT count(*) FROM information_schema.check_constraints WHERE constraint_schema IN ('public', 'closed')), (SELECT count(*) FROM information_schema.constraint_column_usage WHERE table_schema IN ('public', 'closed')) => 4|2|1|2|3
bob: SELECT * FROM information_schema.enabled_roles ORDER BY 1 => bob
alice: SELECT * FROM information_schema.enabled_roles ORDER BY 1 => alice, the "staff"
bob: SELECT * FROM information_schema.applicable_roles ORDER BY 1, 2 => bob|the "staff"|NO
alice: SELECT * FROM information_schema.applicable_roles ORDER BY 1, 2 => alice|the "staff"|YES
bob: SELECT grantee, table_name, privilege_type, is_grantable FROM information_schema.table_privileges WHERE table_schema = 'public' AND privilege_type IN ('SELECT', 'UPDATE') ORDER BY 1, 2, 3 => PUBLIC|u|SELECT|NO, PUBLIC|v|SELECT|NO
alice: SELECT grantee, table_name, privilege_type, is_grantable FROM information_schema.table_privileges WHERE table_schema = 'public' AND privilege_type IN ('SELECT', 'UPDATE') ORDER BY 1, 2, 3 => PUBLIC|u|SELECT|NO, PUBLIC|v|SELECT|NO, alice|t|SELECT|YES, alice|t|UPDATE|YES, alice|u|SELECT|YES, alice|u|UPDATE|YES, alice|v|SELECT|YES, alice|v|UPDATE|YES, the "staff"|t|SELECT|YES, the "staff"|t|UPDATE|YES
bob: SELECT count(*) FROM information_schema.role_table_grants WHERE table_schema = 'public' => 0
alice: SELECT count(*) FROM information_schema.role_table_grants WHERE table_schema = 'public' => 25
bob: SELECT count(*) FROM information_schema.column_privileges WHERE table_schema = 'public' => 1
alice: SELECT count(*) FROM information_schema.column_privileges WHERE table_schema = 'public' => 17
bob: SELECT grantee, object_name, object_type, is_grantable FROM information_schema.usage_privileges WHERE object_schema = 'public' ORDER BY 1, 2 => PUBLIC|d|DOMAIN|NO, bob|s|SEQUENCE|NO
alice: SELECT grantee, object_name, object_type, is_grantable FROM information_schema.usage_privileges WHERE object_schema = 'public' ORDER BY 1, 2 => PUBLIC|d|DOMAIN|NO, alice|d|DOMAIN|YES, alice|s|SEQUENCE|YES, bob|s|SEQUENCE|NO
