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
SELECT current_database() AS collation_catalog, nspname AS collation_schema, collname AS collation_name, 'NO PAD' AS pad_attribute
FROM pg_collation JOIN pg_namespace ON pg_namespace.oid = collnamespace;
