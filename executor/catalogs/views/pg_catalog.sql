-- Each column of a view in relations.txt is the output of its name, cast to its type, or else NULL.

CREATE VIEW pg_catalog.pg_tables AS
SELECT nspname AS schemaname, relname AS tablename, pg_get_userbyid(relowner) AS tableowner, relhasindex AS hasindexes,
  relhasrules AS hasrules, relhastriggers AS hastriggers, relrowsecurity AS rowsecurity
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p');

CREATE VIEW pg_catalog.pg_policies AS
SELECT nspname AS schemaname, relname AS tablename, polname AS policyname,
  CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END AS permissive,
  CASE WHEN 0 = ANY (polroles) THEN '{public}' ELSE ARRAY(SELECT pg_get_userbyid(id) FROM unnest(polroles) id ORDER BY 1) END AS roles,
  CASE polcmd WHEN '*' THEN 'ALL' WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' ELSE 'DELETE' END AS cmd,
  pg_get_expr(polqual, polrelid) AS qual, pg_get_expr(polwithcheck, polrelid) AS with_check
FROM pg_policy JOIN pg_class c ON c.oid = polrelid JOIN pg_namespace n ON n.oid = relnamespace;

CREATE VIEW pg_catalog.pg_views AS
SELECT nspname AS schemaname, relname AS viewname, pg_get_userbyid(relowner) AS viewowner, pg_get_viewdef(v.oid) AS definition
FROM pg_class v JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'v';

CREATE VIEW pg_catalog.pg_matviews AS
SELECT nspname AS schemaname, relname AS matviewname, pg_get_userbyid(relowner) AS matviewowner, relhasindex AS hasindexes,
  relispopulated AS ispopulated, pg_get_viewdef(v.oid) AS definition
FROM pg_class v JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'm';

CREATE VIEW pg_catalog.pg_indexes AS
SELECT nspname AS schemaname, t.relname AS tablename, i.relname AS indexname, pg_get_indexdef(indexrelid) AS indexdef
FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace JOIN pg_index ON indrelid = t.oid JOIN pg_class i ON i.oid = indexrelid;

CREATE VIEW pg_catalog.pg_sequences AS
SELECT nspname AS schemaname, relname AS sequencename, pg_get_userbyid(relowner) AS sequenceowner, seqtypid AS data_type,
  seqstart AS start_value, seqmin AS min_value, seqmax AS max_value, seqincrement AS increment_by, seqcycle AS cycle,
  seqcache AS cache_size, CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE') THEN pg_sequence_last_value(seqrelid) END AS last_value
FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(relnamespace);

CREATE VIEW pg_catalog.pg_cursors AS
SELECT * FROM pg_cursor();

CREATE VIEW pg_catalog.pg_settings AS
SELECT * FROM pg_show_all_settings();

CREATE VIEW pg_catalog.pg_timezone_names AS
SELECT * FROM pg_timezone_names();

CREATE VIEW pg_catalog.pg_available_extensions AS
SELECT a.name, a.default_version, e.extversion AS installed_version, a.comment
FROM pg_available_extensions() a LEFT JOIN pg_extension e ON e.extname = a.name;

CREATE VIEW pg_catalog.pg_available_extension_versions AS
SELECT a.name, a.default_version AS version, e.oid IS NOT NULL AS installed, true AS superuser, true AS trusted,
  a.name <> 'plpgsql' AS relocatable, CASE a.name WHEN 'plpgsql' THEN name 'pg_catalog' END AS schema, NULL::name[] AS requires, a.comment
FROM pg_available_extensions() a LEFT JOIN pg_extension e ON e.extname = a.name;

CREATE VIEW pg_catalog.pg_timezone_abbrevs AS
SELECT * FROM pg_timezone_abbrevs();

CREATE VIEW pg_catalog.pg_seclabels AS
SELECT objoid, classoid, objsubid, 'publication' AS objtype, quote_ident(pubname) AS objname, provider, label
FROM pg_seclabel JOIN pg_publication p ON p.oid = objoid AND classoid = 'pg_catalog.pg_publication'::regclass;
