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

CREATE VIEW information_schema.collation_character_set_applicability AS
SELECT collation_catalog, collation_schema, collation_name, 'UTF8' AS character_set_name FROM information_schema.collations;

CREATE VIEW information_schema.domain_udt_usage AS
SELECT current_database() AS udt_catalog, bn.nspname AS udt_schema, base.typname AS udt_name,
  current_database() AS domain_catalog, n.nspname AS domain_schema, d.typname AS domain_name
FROM pg_type d JOIN pg_namespace n ON n.oid = d.typnamespace
  JOIN pg_type base ON base.oid = d.typbasetype JOIN pg_namespace bn ON bn.oid = base.typnamespace
WHERE pg_has_role(base.typowner, 'USAGE');

CREATE VIEW information_schema.user_defined_types AS
SELECT current_database() AS user_defined_type_catalog, nspname AS user_defined_type_schema, relname AS user_defined_type_name,
  'STRUCTURED' AS user_defined_type_category, 'YES' AS is_instantiable
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'c';

CREATE VIEW information_schema.attributes AS
SELECT current_database() AS udt_catalog, n.nspname AS udt_schema, relname AS udt_name, attname AS attribute_name,
  attnum AS ordinal_position, CASE WHEN t.typnotnull THEN 'NO' ELSE 'YES' END AS is_nullable,
  CASE WHEN t.typtype = 'b' AND t.typcategory = 'A' THEN 'ARRAY'
    WHEN tn.nspname = 'pg_catalog' THEN format_type(t.oid, NULL) ELSE 'USER-DEFINED' END AS data_type,
  information_schema._pg_char_max_length(held.type, held.modifier) AS character_maximum_length,
  information_schema._pg_char_octet_length(held.type, held.modifier) AS character_octet_length,
  information_schema._pg_numeric_precision(held.type, held.modifier) AS numeric_precision,
  information_schema._pg_numeric_precision_radix(held.type, held.modifier) AS numeric_precision_radix,
  information_schema._pg_numeric_scale(held.type, held.modifier) AS numeric_scale,
  information_schema._pg_datetime_precision(held.type, held.modifier) AS datetime_precision,
  information_schema._pg_interval_type(held.type, held.modifier) AS interval_type,
  CASE WHEN k.oid IS NOT NULL THEN current_database() END AS collation_catalog, kn.nspname AS collation_schema, collname AS collation_name,
  current_database() AS attribute_udt_catalog, tn.nspname AS attribute_udt_schema, t.typname AS attribute_udt_name,
  attnum AS dtd_identifier, 'NO' AS is_derived_reference_attribute
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute a ON attrelid = c.oid
  JOIN pg_type t ON t.oid = atttypid JOIN pg_namespace tn ON tn.oid = t.typnamespace
  LEFT JOIN pg_collation k ON k.oid = attcollation AND collname <> 'default' LEFT JOIN pg_namespace kn ON kn.oid = collnamespace,
  LATERAL (SELECT information_schema._pg_truetypid(a, t), information_schema._pg_truetypmod(a, t)) held (type, modifier)
WHERE relkind = 'c' AND attnum > 0 AND NOT attisdropped;

-- The places in which a type is declared, as far as the role may see them.
CREATE VIEW information_schema.data_type_privileges AS
SELECT current_database() AS object_catalog, * FROM (
  SELECT udt_schema, udt_name, 'USER-DEFINED TYPE', dtd_identifier FROM information_schema.attributes
  UNION ALL SELECT table_schema, table_name, 'TABLE', dtd_identifier FROM information_schema.columns
  UNION ALL SELECT domain_schema, domain_name, 'DOMAIN', dtd_identifier FROM information_schema.domains
  UNION ALL SELECT specific_schema, specific_name, 'ROUTINE', dtd_identifier FROM information_schema.parameters
  UNION ALL SELECT specific_schema, specific_name, 'ROUTINE', dtd_identifier FROM information_schema.routines
) places (object_schema, object_name, object_type, dtd_identifier);

CREATE VIEW information_schema.element_types AS
SELECT current_database() AS object_catalog, n.nspname AS object_schema, place.name AS object_name, place.kind AS object_type,
  place.number AS collection_type_identifier, 'a' || place.number AS dtd_identifier,
  CASE en.nspname WHEN 'pg_catalog' THEN format_type(element.oid, NULL) ELSE 'USER-DEFINED' END AS data_type,
  CASE WHEN k.oid IS NOT NULL THEN current_database() END AS collation_catalog, kn.nspname AS collation_schema, collname AS collation_name,
  current_database() AS udt_catalog, en.nspname AS udt_schema, element.typname AS udt_name
FROM (
  SELECT relnamespace, relname, CASE relkind WHEN 'c' THEN 'USER-DEFINED TYPE' ELSE 'TABLE' END, attnum::int, atttypid, attcollation
  FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
  WHERE relkind IN ('r', 'v', 'p', 'c') AND attnum > 0 AND NOT attisdropped AND NOT pg_is_other_temp_schema(relnamespace)
    AND (relkind = 'c' OR pg_has_role(relowner, 'USAGE') OR has_column_privilege(c.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'))
  UNION ALL
  SELECT typnamespace, typname, 'DOMAIN', 1, typbasetype, typcollation FROM pg_type WHERE typtype = 'd'
  UNION ALL
  SELECT pronamespace, nameconcatoid(proname, p.oid), 'ROUTINE', declared.position::int - 1, declared.type, 0::oid
  FROM pg_proc p, unnest(prorettype || coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY declared (type, position)
  WHERE pg_has_role(proowner, 'USAGE') OR has_function_privilege(p.oid, 'EXECUTE')
) place (namespace, name, kind, number, type, collation_oid) JOIN pg_namespace n ON n.oid = place.namespace
  JOIN pg_type whole ON whole.oid = place.type AND whole.typlen = -1
  JOIN pg_type element ON element.oid = whole.typelem JOIN pg_namespace en ON en.oid = element.typnamespace
  LEFT JOIN pg_collation k ON k.oid = collation_oid AND collname <> 'default' LEFT JOIN pg_namespace kn ON kn.oid = collnamespace;

CREATE VIEW information_schema.udt_privileges AS
SELECT pg_get_userbyid(g.grantor) AS grantor, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(g.grantee) END AS grantee,
  current_database() AS udt_catalog, nspname AS udt_schema, typname AS udt_name, 'TYPE USAGE' AS privilege_type,
  CASE WHEN g.is_grantable OR pg_has_role(g.grantee, typowner, 'USAGE') THEN 'YES' ELSE 'NO' END AS is_grantable
FROM pg_type JOIN pg_namespace n ON n.oid = typnamespace, aclexplode(coalesce(typacl, acldefault('T', typowner))) g
WHERE typtype = 'c' AND (g.grantee = 0 OR pg_has_role(g.grantor, 'USAGE') OR pg_has_role(g.grantee, 'USAGE'));

CREATE VIEW information_schema.role_udt_grants AS
SELECT * FROM information_schema.udt_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');
