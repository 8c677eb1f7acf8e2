CREATE VIEW information_schema.information_schema_catalog_name AS
SELECT current_database() AS catalog_name;

CREATE VIEW information_schema.schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, pg_get_userbyid(nspowner) AS schema_owner FROM pg_namespace
WHERE pg_has_role(nspowner, 'USAGE') OR has_schema_privilege(oid, 'CREATE, USAGE');

CREATE VIEW information_schema.tables AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE WHEN relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN relkind = 'v' THEN 'VIEW' ELSE 'BASE TABLE' END AS table_type,
  CASE WHEN relkind = 'v' AND pg_relation_is_updatable(c.oid, false) & 8 = 0 THEN 'NO' ELSE 'YES' END AS is_insertable_into, 'NO' AS is_typed
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v') AND NOT pg_is_other_temp_schema(relnamespace)
  AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(c.oid, 'DELETE, TRUNCATE, TRIGGER')
    OR has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.views AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE WHEN pg_has_role(relowner, 'USAGE') THEN pg_get_viewdef(c.oid) END AS view_definition,
  CASE reloptions[1] WHEN 'check_option=local' THEN 'LOCAL' WHEN 'check_option=cascaded' THEN 'CASCADED' ELSE 'NONE' END AS check_option,
  CASE WHEN pg_relation_is_updatable(c.oid, false) & 4 = 0 THEN 'NO' ELSE 'YES' END AS is_updatable,
  CASE WHEN pg_relation_is_updatable(c.oid, false) & 8 = 0 THEN 'NO' ELSE 'YES' END AS is_insertable_into,
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 80 = 80) THEN 'YES' ELSE 'NO' END AS is_trigger_updatable,
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 72 = 72) THEN 'YES' ELSE 'NO' END AS is_trigger_deletable,
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 68 = 68) THEN 'YES' ELSE 'NO' END AS is_trigger_insertable_into
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind = 'v' AND NOT pg_is_other_temp_schema(relnamespace)
  AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(c.oid, 'DELETE, TRUNCATE, TRIGGER')
    OR has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE, REFERENCES'));

-- "held" is the type of a column's values: its own, or the one that its domain is based on.
CREATE VIEW information_schema.columns AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, relname AS table_name, attname AS column_name, attnum AS ordinal_position,
  CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, adrelid) END AS column_default,
  CASE WHEN attnotnull OR d.typnotnull THEN 'NO' ELSE 'YES' END AS is_nullable,
  CASE WHEN held.typtype = 'b' AND held.typcategory = 'A' THEN 'ARRAY'
    WHEN hn.nspname = 'pg_catalog' THEN format_type(held.oid, NULL) ELSE 'USER-DEFINED' END AS data_type,
  information_schema._pg_char_max_length(held.oid, coalesce(d.typtypmod, atttypmod)) AS character_maximum_length,
  information_schema._pg_char_octet_length(held.oid, coalesce(d.typtypmod, atttypmod)) AS character_octet_length,
  information_schema._pg_numeric_precision(held.oid, coalesce(d.typtypmod, atttypmod)) AS numeric_precision,
  information_schema._pg_numeric_precision_radix(held.oid, -1) AS numeric_precision_radix,
  information_schema._pg_numeric_scale(held.oid, coalesce(d.typtypmod, atttypmod)) AS numeric_scale,
  information_schema._pg_datetime_precision(held.oid, coalesce(d.typtypmod, atttypmod)) AS datetime_precision,
  information_schema._pg_interval_type(held.oid, coalesce(d.typtypmod, atttypmod)) AS interval_type,
  CASE WHEN attcollation > 100 THEN current_database() END AS collation_catalog,
  CASE WHEN attcollation > 100 THEN (SELECT nspname::text FROM pg_collation JOIN pg_namespace ON pg_namespace.oid = collnamespace
    WHERE pg_collation.oid = attcollation) END AS collation_schema,
  CASE WHEN attcollation > 100 THEN (SELECT collname FROM pg_collation WHERE pg_collation.oid = attcollation) END AS collation_name,
  CASE WHEN d.oid IS NOT NULL THEN current_database() END AS domain_catalog, dn.nspname AS domain_schema, d.typname AS domain_name,
  current_database() AS udt_catalog, hn.nspname AS udt_schema, held.typname AS udt_name, attnum AS dtd_identifier, 'NO' AS is_self_referencing,
  CASE attidentity WHEN '' THEN 'NO' ELSE 'YES' END AS is_identity,
  CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity_generation,
  seqstart AS identity_start, seqincrement AS identity_increment, seqmax AS identity_maximum, seqmin AS identity_minimum,
  CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END AS identity_cycle,
  CASE attgenerated WHEN '' THEN 'NEVER' ELSE 'ALWAYS' END AS is_generated,
  CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END AS generation_expression,
  CASE WHEN relkind IN ('r', 'p') OR pg_column_is_updatable(c.oid, attnum, false) THEN 'YES' ELSE 'NO' END AS is_updatable
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
  LEFT JOIN pg_type d ON d.oid = atttypid AND d.typtype = 'd' LEFT JOIN pg_namespace dn ON dn.oid = d.typnamespace
  LEFT JOIN pg_type held ON held.oid = coalesce(d.typbasetype, atttypid) LEFT JOIN pg_namespace hn ON hn.oid = held.typnamespace
  LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  LEFT JOIN pg_sequence ON seqrelid = CASE WHEN attidentity <> '' THEN
    (SELECT objid FROM pg_depend WHERE refclassid = c.tableoid AND refobjid = c.oid AND refobjsubid = attnum AND classid = c.tableoid AND deptype = 'i') END
WHERE relkind IN ('r', 'p', 'v') AND attnum > 0 AND NOT attisdropped AND NOT pg_is_other_temp_schema(relnamespace)
  AND (pg_has_role(relowner, 'USAGE') OR has_column_privilege(c.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.column_domain_usage AS
SELECT domain_catalog, domain_schema, domain_name, table_catalog, table_schema, table_name, column_name
FROM information_schema.columns WHERE domain_name IS NOT NULL;

CREATE VIEW information_schema.column_udt_usage AS
SELECT udt_catalog, udt_schema, udt_name, table_catalog, table_schema, table_name, column_name FROM information_schema.columns;

CREATE VIEW information_schema.sequences AS
SELECT current_database() AS sequence_catalog, nspname AS sequence_schema, relname AS sequence_name, format_type(seqtypid, NULL) AS data_type,
  information_schema._pg_numeric_precision(seqtypid, -1) AS numeric_precision, 2 AS numeric_precision_radix, 0 AS numeric_scale,
  seqstart AS start_value, seqmin AS minimum_value, seqmax AS maximum_value, seqincrement AS increment,
  CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END AS cycle_option
FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(relnamespace) AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'i')
  AND (pg_has_role(relowner, 'USAGE') OR has_sequence_privilege(seqrelid, 'SELECT, UPDATE, USAGE'));

CREATE VIEW information_schema.view_table_usage AS
SELECT DISTINCT current_database() AS view_catalog, vn.nspname AS view_schema, v.relname AS view_name,
  current_database() AS table_catalog, tn.nspname AS table_schema, t.relname AS table_name
FROM pg_rewrite r JOIN pg_depend ON classid = r.tableoid AND objid = r.oid AND deptype = 'n'
  JOIN pg_class v ON v.oid = ev_class JOIN pg_namespace vn ON vn.oid = v.relnamespace
  JOIN pg_class t ON refclassid = t.tableoid AND t.oid = refobjid JOIN pg_namespace tn ON tn.oid = t.relnamespace
WHERE v.relkind = 'v' AND t.relkind IN ('r', 'p', 'v')
  AND pg_has_role(t.relowner, 'USAGE');

CREATE VIEW information_schema.view_column_usage AS
SELECT current_database() AS view_catalog, vn.nspname AS view_schema, v.relname AS view_name,
  current_database() AS table_catalog, tn.nspname AS table_schema, t.relname AS table_name, attname AS column_name
FROM pg_rewrite r JOIN pg_depend ON classid = r.tableoid AND objid = r.oid AND deptype = 'n'
  JOIN pg_class v ON v.oid = ev_class JOIN pg_namespace vn ON vn.oid = v.relnamespace
  JOIN pg_class t ON refclassid = t.tableoid AND t.oid = refobjid JOIN pg_namespace tn ON tn.oid = t.relnamespace
  JOIN pg_attribute ON attrelid = t.oid AND attnum = refobjsubid
WHERE v.relkind = 'v' AND t.relkind <> 'm' AND pg_has_role(t.relowner, 'USAGE');

CREATE VIEW information_schema.column_column_usage AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  source.attname AS column_name, generated.attname AS dependent_column
FROM pg_attrdef d JOIN pg_depend ON classid = d.tableoid AND objid = d.oid AND refobjid = adrelid AND refobjsubid <> adnum
  JOIN pg_class c ON c.oid = adrelid JOIN pg_namespace n ON n.oid = relnamespace
  JOIN pg_attribute generated ON generated.attrelid = adrelid AND generated.attnum = adnum
  JOIN pg_attribute source ON source.attrelid = adrelid AND source.attnum = refobjsubid
WHERE pg_has_role(relowner, 'USAGE');
