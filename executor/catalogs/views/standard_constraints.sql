-- The standard counts NOT NULL as a check. It is named for the OIDs of its schema and table, and its column's number.
CREATE VIEW information_schema.table_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, k.name AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE k.kind WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY' ELSE 'CHECK' END AS constraint_type,
  CASE WHEN k.can_defer THEN 'YES' ELSE 'NO' END AS is_deferrable, CASE WHEN k.defers THEN 'YES' ELSE 'NO' END AS initially_deferred, 'YES' AS enforced,
  CASE WHEN k.kind = 'u' THEN (SELECT CASE WHEN indnullsnotdistinct THEN 'NO' ELSE 'YES' END FROM pg_index WHERE indexrelid = k.index) END AS nulls_distinct
FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace, LATERAL (
  SELECT conname, contype, condeferrable, condeferred, conindid FROM pg_constraint WHERE conrelid = t.oid AND contype <> 'x'
  UNION ALL
  SELECT concat_ws('_', relnamespace, attrelid, attnum, 'not_null')::name, 'c', false, false, NULL
  FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND attnotnull
) k (name, kind, can_defer, defers, index)
WHERE relkind IN ('r', 'p') AND NOT pg_is_other_temp_schema(relnamespace)
  AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(t.oid, 'DELETE, TRUNCATE, TRIGGER')
    OR has_any_column_privilege(t.oid, 'INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.check_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  substr(pg_get_constraintdef(k.oid), length('CHECK ') + 1) AS check_clause
FROM pg_constraint k JOIN pg_namespace n ON n.oid = connamespace WHERE contype = 'c'
  AND pg_has_role(coalesce((SELECT relowner FROM pg_class WHERE oid = conrelid), (SELECT typowner FROM pg_type WHERE oid = contypid)), 'USAGE')
UNION ALL
SELECT current_database(), nspname, concat_ws('_', relnamespace, attrelid, attnum, 'not_null')::name, attname || ' IS NOT NULL'
FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = t.oid
WHERE relkind IN ('r', 'p') AND attnum > 0 AND attnotnull
  AND pg_has_role(relowner, 'USAGE');

CREATE VIEW information_schema.key_column_usage AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name, part.position AS ordinal_position,
  (SELECT array_position(indkey::int2[], confkey[part.position]) + 1 FROM pg_index WHERE indexrelid = conindid AND contype = 'f') AS position_in_unique_constraint
FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_constraint ON conrelid = t.oid
  CROSS JOIN unnest(conkey) WITH ORDINALITY part (number, position) JOIN pg_attribute ON attrelid = t.oid AND attnum = part.number
WHERE contype NOT IN ('c', 'x') AND NOT pg_is_other_temp_schema(relnamespace)
  AND (pg_has_role(relowner, 'USAGE') OR has_column_privilege(t.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'));

-- A foreign key uses the columns that it refers to.
CREATE VIEW information_schema.constraint_column_usage AS
SELECT current_database() AS table_catalog, tn.nspname AS table_schema, relname AS table_name, attname AS column_name,
  current_database() AS constraint_catalog, kn.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace kn ON kn.oid = connamespace
  JOIN pg_class t ON t.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN pg_namespace tn ON tn.oid = relnamespace
  JOIN pg_attribute ON attrelid = t.oid AND attnum = ANY (coalesce(confkey, conkey))
WHERE contype <> 'x' AND pg_has_role(relowner, 'USAGE');

CREATE VIEW information_schema.constraint_table_usage AS
SELECT current_database() AS table_catalog, tn.nspname AS table_schema, relname AS table_name,
  current_database() AS constraint_catalog, kn.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace kn ON kn.oid = connamespace
  JOIN pg_class t ON t.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN pg_namespace tn ON tn.oid = relnamespace
WHERE contype NOT IN ('c', 'x')
  AND pg_has_role(relowner, 'USAGE');

CREATE VIEW information_schema.referential_constraints AS
SELECT current_database() AS constraint_catalog, fn.nspname AS constraint_schema, f.conname AS constraint_name,
  CASE WHEN u.oid IS NOT NULL THEN current_database() END AS unique_constraint_catalog, un.nspname AS unique_constraint_schema,
  u.conname AS unique_constraint_name, CASE f.confmatchtype WHEN 'f' THEN 'FULL' ELSE 'NONE' END AS match_option,
  action.words[strpos('arcnd', f.confupdtype)] AS update_rule, action.words[strpos('arcnd', f.confdeltype)] AS delete_rule
FROM pg_constraint f JOIN pg_namespace fn ON fn.oid = f.connamespace
  LEFT JOIN pg_constraint u ON u.oid = f.conindid LEFT JOIN pg_namespace un ON un.oid = u.connamespace,
  (SELECT ARRAY['NO ACTION', 'RESTRICT', 'CASCADE', 'SET NULL', 'SET DEFAULT']) action (words)
WHERE f.contype = 'f' AND (pg_has_role((SELECT relowner FROM pg_class WHERE oid = f.conrelid), 'USAGE')
  OR has_table_privilege(f.conrelid, 'DELETE, TRUNCATE, TRIGGER')
    OR has_any_column_privilege(f.conrelid, 'INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.domain_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS domain_catalog, nspname AS domain_schema, typname AS domain_name, 'NO' AS is_deferrable, 'NO' AS initially_deferred
FROM pg_constraint JOIN pg_type d ON d.oid = contypid JOIN pg_namespace n ON n.oid = typnamespace;
