CREATE VIEW pg_catalog.pg_roles AS
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
  '********' AS rolpassword, rolvaliduntil, rolbypassrls, setconfig AS rolconfig, oid
FROM pg_authid LEFT JOIN pg_db_role_setting ON setdatabase = 0 AND setrole = oid;

CREATE VIEW pg_catalog.pg_user AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper, rolreplication AS userepl,
  rolbypassrls AS usebypassrls, rolpassword AS passwd, rolvaliduntil AS valuntil, rolconfig AS useconfig
FROM pg_roles WHERE rolcanlogin;

CREATE VIEW pg_catalog.pg_shadow AS
SELECT usename, usesysid, usecreatedb, usesuper, userepl, usebypassrls, a.rolpassword AS passwd, valuntil, useconfig
FROM pg_user JOIN pg_authid a ON a.oid = usesysid;

CREATE VIEW pg_catalog.pg_group AS
SELECT r.rolname AS groname, r.oid AS grosysid, ARRAY(SELECT m.member FROM pg_auth_members m WHERE m.roleid = r.oid) AS grolist
FROM pg_roles r WHERE NOT r.rolcanlogin;

CREATE VIEW information_schema.enabled_roles AS
SELECT rolname AS role_name FROM pg_authid WHERE pg_has_role(oid, 'USAGE');

CREATE VIEW information_schema.applicable_roles AS
SELECT pg_get_userbyid(member) AS grantee, pg_get_userbyid(roleid) AS role_name, CASE WHEN admin_option THEN 'YES' ELSE 'NO' END AS is_grantable
FROM (
  SELECT member, roleid, admin_option FROM pg_auth_members
  UNION ALL
  SELECT datdba, 'pg_database_owner'::regrole::oid, false FROM pg_database WHERE datname = current_database()
) memberships WHERE pg_has_role(member, 'USAGE');

CREATE VIEW information_schema.administrable_role_authorizations AS
SELECT * FROM information_schema.applicable_roles WHERE is_grantable = 'YES';

-- A role sees what it has given, what it has been given, and what everyone has.
CREATE VIEW information_schema.table_privileges AS
SELECT pg_get_userbyid(g.grantor) AS grantor, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(g.grantee) END AS grantee,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, privilege_type,
  CASE WHEN g.is_grantable OR pg_has_role(g.grantee, relowner, 'USAGE') THEN 'YES' ELSE 'NO' END AS is_grantable,
  CASE privilege_type WHEN 'SELECT' THEN 'YES' ELSE 'NO' END AS with_hierarchy
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace, aclexplode(coalesce(relacl, acldefault('r', relowner))) g
WHERE relkind IN ('r', 'p', 'v') AND (g.grantee = 0 OR pg_has_role(g.grantor, 'USAGE') OR pg_has_role(g.grantee, 'USAGE'));

CREATE VIEW information_schema.role_table_grants AS
SELECT * FROM information_schema.table_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.column_privileges AS
SELECT DISTINCT pg_get_userbyid(g.grantor) AS grantor, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(g.grantee) END AS grantee,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name, privilege_type,
  CASE WHEN g.is_grantable OR pg_has_role(g.grantee, relowner, 'USAGE') THEN 'YES' ELSE 'NO' END AS is_grantable
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid,
  aclexplode(coalesce(relacl, acldefault('r', relowner)) || attacl) g
WHERE relkind IN ('r', 'p', 'v') AND attnum > 0 AND NOT attisdropped AND privilege_type IN ('INSERT', 'SELECT', 'UPDATE', 'REFERENCES')
  AND (g.grantee = 0 OR pg_has_role(g.grantor, 'USAGE') OR pg_has_role(g.grantee, 'USAGE'));

CREATE VIEW information_schema.role_column_grants AS
SELECT * FROM information_schema.column_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.usage_privileges AS
SELECT pg_get_userbyid(g.grantor) AS grantor, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(g.grantee) END AS grantee,
  current_database() AS object_catalog, nspname AS object_schema, o.name AS object_name, o.kind AS object_type, privilege_type,
  CASE WHEN g.is_grantable OR pg_has_role(g.grantee, o.owner, 'USAGE') THEN 'YES' ELSE 'NO' END AS is_grantable
FROM (
  SELECT relname, relnamespace, relowner, 'SEQUENCE', relacl FROM pg_class WHERE relkind = 'S'
  UNION ALL
  SELECT typname, typnamespace, typowner, 'DOMAIN', acldefault('T', typowner) FROM pg_type WHERE typtype = 'd'
) o (name, namespace, owner, kind, acl) JOIN pg_namespace n ON n.oid = o.namespace, aclexplode(o.acl) g
WHERE privilege_type = 'USAGE' AND (g.grantee = 0 OR pg_has_role(g.grantor, 'USAGE') OR pg_has_role(g.grantee, 'USAGE'));

CREATE VIEW information_schema.role_usage_grants AS
SELECT * FROM information_schema.usage_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');
