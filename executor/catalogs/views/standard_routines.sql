-- A procedure has no result, so "t" is NULL for one.
CREATE VIEW information_schema.routines AS
SELECT current_database() AS specific_catalog, n.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name,
  current_database() AS routine_catalog, n.nspname AS routine_schema, proname AS routine_name,
  CASE prokind WHEN 'f' THEN 'FUNCTION' WHEN 'p' THEN 'PROCEDURE' END AS routine_type,
  CASE WHEN t.typelem <> 0 AND t.typlen = -1 THEN 'ARRAY' WHEN tn.nspname <> 'pg_catalog' THEN 'USER-DEFINED'
    ELSE format_type(t.oid, NULL) END AS data_type,
  CASE WHEN t.oid IS NOT NULL THEN current_database() END AS type_udt_catalog, tn.nspname AS type_udt_schema, t.typname AS type_udt_name,
  CASE WHEN t.oid IS NOT NULL THEN 0 END AS dtd_identifier,
  CASE lanname WHEN 'sql' THEN 'SQL' ELSE 'EXTERNAL' END AS routine_body,
  CASE WHEN pg_has_role(proowner, 'USAGE') THEN prosrc END AS routine_definition,
  upper(lanname) AS external_language, 'GENERAL' AS parameter_style,
  CASE provolatile WHEN 'i' THEN 'YES' ELSE 'NO' END AS is_deterministic, 'MODIFIES' AS sql_data_access,
  CASE WHEN prokind = 'p' THEN NULL WHEN proisstrict THEN 'YES' ELSE 'NO' END AS is_null_call,
  'YES' AS schema_level_routine, 0 AS max_dynamic_result_sets,
  CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END AS security_type, 'NO' AS as_locator, 'NO' AS is_udt_dependent
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
  LEFT JOIN pg_type t ON t.oid = prorettype AND prokind <> 'p' LEFT JOIN pg_namespace tn ON tn.oid = t.typnamespace
WHERE pg_has_role(proowner, 'USAGE') OR has_function_privilege(p.oid, 'EXECUTE');

CREATE VIEW information_schema.parameters AS
SELECT current_database() AS specific_catalog, n.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name,
  a.position AS ordinal_position, CASE a.mode WHEN 'o' THEN 'OUT' WHEN 't' THEN 'OUT' WHEN 'b' THEN 'INOUT' ELSE 'IN' END AS parameter_mode,
  'NO' AS is_result, 'NO' AS as_locator, nullif(a.name, '') AS parameter_name,
  CASE WHEN typelem <> 0 AND typlen = -1 THEN 'ARRAY' WHEN tn.nspname <> 'pg_catalog' THEN 'USER-DEFINED'
    ELSE format_type(t.oid, NULL) END AS data_type,
  current_database() AS udt_catalog, tn.nspname AS udt_schema, typname AS udt_name, a.position AS dtd_identifier,
  CASE WHEN pg_has_role(proowner, 'USAGE') THEN pg_get_function_arg_default(p.oid, a.position::int) END AS parameter_default
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
  CROSS JOIN unnest(coalesce(proallargtypes, proargtypes::oid[]), proargmodes, proargnames) WITH ORDINALITY a (type, mode, name, position)
  JOIN pg_type t ON t.oid = a.type JOIN pg_namespace tn ON tn.oid = typnamespace
WHERE pg_has_role(proowner, 'USAGE') OR has_function_privilege(p.oid, 'EXECUTE');

CREATE VIEW information_schema.routine_privileges AS
SELECT pg_get_userbyid(g.grantor) AS grantor, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(g.grantee) END AS grantee,
  current_database() AS specific_catalog, nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name,
  current_database() AS routine_catalog, nspname AS routine_schema, proname AS routine_name, privilege_type,
  CASE WHEN g.is_grantable OR pg_has_role(g.grantee, proowner, 'USAGE') THEN 'YES' ELSE 'NO' END AS is_grantable
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace, aclexplode(coalesce(proacl, acldefault('f', proowner))) g
WHERE g.grantee = 0 OR pg_has_role(g.grantor, 'USAGE') OR pg_has_role(g.grantee, 'USAGE');

CREATE VIEW information_schema.role_routine_grants AS
SELECT * FROM information_schema.routine_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.routine_table_usage AS
SELECT DISTINCT current_database() AS specific_catalog, pn.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name,
  current_database() AS routine_catalog, pn.nspname AS routine_schema, proname AS routine_name,
  current_database() AS table_catalog, tn.nspname AS table_schema, relname AS table_name
FROM pg_proc p JOIN pg_namespace pn ON pn.oid = pronamespace JOIN pg_depend ON classid = p.tableoid AND objid = p.oid
  JOIN pg_class t ON refclassid = t.tableoid AND t.oid = refobjid JOIN pg_namespace tn ON tn.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v') AND pg_has_role(relowner, 'USAGE');

CREATE VIEW information_schema.routine_column_usage AS
SELECT current_database() AS specific_catalog, pn.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name,
  current_database() AS routine_catalog, pn.nspname AS routine_schema, proname AS routine_name,
  current_database() AS table_catalog, tn.nspname AS table_schema, relname AS table_name, attname AS column_name
FROM pg_proc p JOIN pg_namespace pn ON pn.oid = pronamespace JOIN pg_depend ON classid = p.tableoid AND objid = p.oid
  JOIN pg_class t ON refclassid = t.tableoid AND t.oid = refobjid JOIN pg_namespace tn ON tn.oid = relnamespace
  JOIN pg_attribute ON attrelid = t.oid AND attnum = refobjsubid
WHERE relkind IN ('r', 'p', 'v') AND pg_has_role(relowner, 'USAGE');

CREATE VIEW information_schema.routine_sequence_usage AS
SELECT DISTINCT current_database() AS specific_catalog, pn.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name,
  current_database() AS routine_catalog, pn.nspname AS routine_schema, proname AS routine_name,
  current_database() AS sequence_catalog, sn.nspname AS sequence_schema, relname AS sequence_name
FROM pg_proc p JOIN pg_namespace pn ON pn.oid = pronamespace JOIN pg_depend ON classid = p.tableoid AND objid = p.oid
  JOIN pg_class s ON refclassid = s.tableoid AND s.oid = refobjid JOIN pg_namespace sn ON sn.oid = relnamespace
WHERE relkind = 'S' AND pg_has_role(relowner, 'USAGE');

CREATE VIEW information_schema.routine_routine_usage AS
SELECT current_database() AS specific_catalog, pn.nspname AS specific_schema, nameconcatoid(p.proname, p.oid) AS specific_name,
  current_database() AS routine_catalog, un.nspname AS routine_schema, nameconcatoid(used.proname, used.oid) AS routine_name
FROM pg_proc p JOIN pg_namespace pn ON pn.oid = p.pronamespace JOIN pg_depend ON classid = p.tableoid AND objid = p.oid
  JOIN pg_proc used ON refclassid = used.tableoid AND used.oid = refobjid JOIN pg_namespace un ON un.oid = used.pronamespace
WHERE p.prokind <> 'a' AND used.prokind <> 'a' AND pg_has_role(used.proowner, 'USAGE');

CREATE VIEW information_schema.view_routine_usage AS
SELECT current_database() AS table_catalog, vn.nspname AS table_schema, relname AS table_name,
  current_database() AS specific_catalog, pn.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name
FROM pg_rewrite r JOIN pg_class v ON v.oid = ev_class JOIN pg_namespace vn ON vn.oid = relnamespace
  JOIN pg_depend ON classid = r.tableoid AND objid = r.oid
  JOIN pg_proc p ON refclassid = p.tableoid AND p.oid = refobjid JOIN pg_namespace pn ON pn.oid = pronamespace
WHERE pg_has_role(proowner, 'USAGE');

CREATE VIEW information_schema.check_constraint_routine_usage AS
SELECT current_database() AS constraint_catalog, kn.nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS specific_catalog, pn.nspname AS specific_schema, nameconcatoid(proname, p.oid) AS specific_name
FROM pg_constraint k JOIN pg_namespace kn ON kn.oid = connamespace JOIN pg_depend ON classid = k.tableoid AND objid = k.oid
  JOIN pg_proc p ON refclassid = p.tableoid AND p.oid = refobjid JOIN pg_namespace pn ON pn.oid = pronamespace
WHERE pg_has_role(proowner, 'USAGE');
