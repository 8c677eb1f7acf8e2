CREATE VIEW information_schema.triggers AS
SELECT current_database() AS trigger_catalog, nspname AS trigger_schema, tgname AS trigger_name, event AS event_manipulation,
  current_database() AS event_object_catalog, nspname AS event_object_schema, relname AS event_object_table,
  rank() OVER (PARTITION BY c.oid, event, tgtype & 67 ORDER BY tgname) AS action_order,
  CASE WHEN pg_has_role(relowner, 'USAGE') THEN pg_get_expr(tgqual, c.oid) END AS action_condition,
  substring(pg_get_triggerdef(t.oid) FROM 'EXECUTE FUNCTION .*$') AS action_statement,
  CASE tgtype & 1 WHEN 1 THEN 'ROW' ELSE 'STATEMENT' END AS action_orientation,
  CASE tgtype & 66 WHEN 2 THEN 'BEFORE' WHEN 64 THEN 'INSTEAD OF' ELSE 'AFTER' END AS action_timing,
  tgoldtable AS action_reference_old_table, tgnewtable AS action_reference_new_table
FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
  JOIN (VALUES (4, 'INSERT'), (8, 'DELETE'), (16, 'UPDATE')) AS events (mask, event) ON tgtype & mask <> 0
WHERE NOT pg_is_other_temp_schema(n.oid)
  AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(c.oid, 'DELETE, TRUNCATE, TRIGGER')
    OR has_any_column_privilege(c.oid, 'INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.triggered_update_columns AS
SELECT current_database() AS trigger_catalog, nspname AS trigger_schema, tgname AS trigger_name,
  current_database() AS event_object_catalog, nspname AS event_object_schema, relname AS event_object_table, attname AS event_object_column
FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
  JOIN pg_attribute ON attrelid = c.oid AND attnum = ANY (tgattr)
WHERE NOT pg_is_other_temp_schema(n.oid)
  AND (pg_has_role(relowner, 'USAGE') OR has_column_privilege(c.oid, attnum, 'INSERT, UPDATE, REFERENCES'));
