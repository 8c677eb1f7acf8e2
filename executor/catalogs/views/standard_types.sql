CREATE VIEW information_schema.domains AS
SELECT current_database() AS domain_catalog, n.nspname AS domain_schema, d.typname AS domain_name,
  CASE WHEN d.typcategory = 'A' THEN 'ARRAY' WHEN bn.nspname = 'pg_catalog' THEN format_type(base.oid, NULL) ELSE 'USER-DEFINED' END AS data_type,
  information_schema._pg_char_max_length(base.oid, d.typtypmod) AS character_maximum_length,
  information_schema._pg_char_octet_length(base.oid, d.typtypmod) AS character_octet_length,
  information_schema._pg_numeric_precision(base.oid, d.typtypmod) AS numeric_precision,
  information_schema._pg_numeric_precision_radix(base.oid, d.typtypmod) AS numeric_precision_radix,
  information_schema._pg_numeric_scale(base.oid, d.typtypmod) AS numeric_scale,
  information_schema._pg_datetime_precision(base.oid, d.typtypmod) AS datetime_precision,
  information_schema._pg_interval_type(base.oid, d.typtypmod) AS interval_type, d.typdefault AS domain_default,
  current_database() AS udt_catalog, bn.nspname AS udt_schema, base.typname AS udt_name, 1 AS dtd_identifier
FROM pg_type d JOIN pg_namespace n ON n.oid = d.typnamespace
  JOIN pg_type base ON base.oid = d.typbasetype JOIN pg_namespace bn ON bn.oid = base.typnamespace;

CREATE VIEW information_schema.character_sets AS
SELECT 'UTF8' AS character_set_name, 'UCS' AS character_repertoire, 'UTF8' AS form_of_use,
  current_database() AS default_collate_catalog, 'pg_catalog' AS default_collate_schema, 'ucs_basic' AS default_collate_name;

CREATE VIEW information_schema.collations AS
SELECT current_database() AS collation_catalog, 'pg_catalog' AS collation_schema, collname AS collation_name, 'NO PAD' AS pad_attribute
FROM pg_collation;

CREATE VIEW information_schema.routines AS
SELECT current_database() AS specific_catalog, nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
  current_database() AS routine_catalog, nspname AS routine_schema, proname AS routine_name, CASE prokind WHEN 'f' THEN 'FUNCTION' END AS routine_type,
  CASE typcategory WHEN 'A' THEN 'ARRAY' ELSE format_type(prorettype, NULL) END AS data_type,
  current_database() AS type_udt_catalog, 'pg_catalog' AS type_udt_schema, typname AS type_udt_name, 0 AS dtd_identifier,
  'EXTERNAL' AS routine_body, prosrc AS routine_definition, 'INTERNAL' AS external_language, 'GENERAL' AS parameter_style,
  CASE provolatile WHEN 'i' THEN 'YES' ELSE 'NO' END AS is_deterministic, 'MODIFIES' AS sql_data_access,
  CASE WHEN proisstrict THEN 'YES' ELSE 'NO' END AS is_null_call, 'YES' AS schema_level_routine, 0 AS max_dynamic_result_sets,
  'INVOKER' AS security_type, 'NO' AS as_locator, 'NO' AS is_udt_dependent
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_type t ON t.oid = prorettype;

CREATE VIEW information_schema.parameters AS
SELECT current_database() AS specific_catalog, nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
  argument.position AS ordinal_position, 'IN' AS parameter_mode, 'NO' AS is_result, 'NO' AS as_locator,
  CASE typcategory WHEN 'A' THEN 'ARRAY' ELSE format_type(t.oid, NULL) END AS data_type,
  current_database() AS udt_catalog, 'pg_catalog' AS udt_schema, typname AS udt_name, argument.position AS dtd_identifier
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
  CROSS JOIN unnest(proargtypes) WITH ORDINALITY argument (type, position) JOIN pg_type t ON t.oid = argument.type;
