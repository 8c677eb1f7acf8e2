postgres: CREATE USER alice => CREATE ROLE
postgres: CREATE USER bob => CREATE ROLE
postgres: CREATE USER carol => CREATE ROLE
postgres: CREATE ROLE staff ROLE bob => CREATE ROLE
postgres: GRANT CREATE ON SCHEMA public TO alice, bob => GRANT
alice: CREATE TABLE notes (id int PRIMARY KEY, author name DEFAULT current_user, team int, body text CHECK (body <> '')) => CREATE TABLE
alice: CREATE TABLE members (who name, team int, PRIMARY KEY (who, team)) => CREATE TABLE
alice: INSERT INTO notes VALUES (1, 'bob', 1, '1'), (2, 'carol', 1, '2'), (3, 'carol', 2, 'secret'), (4, 'alice', 3, 'secret') => INSERT 0 4
alice: INSERT INTO members VALUES ('bob', 1), ('carol', 2) => INSERT 0 2
alice: GRANT ALL ON notes TO bob, carol => GRANT
bob: ALTER TABLE notes ENABLE ROW LEVEL SECURITY => 42501 must be owner of table notes
alice: ALTER TABLE notes ENABLE ROW LEVEL SECURITY => ALTER TABLE

-- Without a permissive policy there is nothing.
bob: SELECT id FROM notes ORDER BY id => SELECT 0
bob: INSERT INTO notes VALUES (5) => 42501 new row violates row-level security policy for table "notes"
alice: CREATE POLICY odd ON notes AS RESTRICTIVE TO carol USING (id % 2 = 1) => CREATE POLICY
carol: SELECT id FROM notes ORDER BY id => SELECT 0
bob: CREATE POLICY own ON notes USING (true) => 42501 must be owner of table notes
alice: CREATE POLICY own ON notes USING (author = current_user) => CREATE POLICY
alice: CREATE POLICY own ON notes USING (true) => 42710 policy "own" for table "notes" already exists
alice: SELECT id FROM notes ORDER BY id => 1, 2, 3, 4
bob: SELECT id FROM notes ORDER BY id => 1
carol: SELECT id FROM notes ORDER BY id => 3
postgres: SELECT id FROM notes ORDER BY id => 1, 2, 3, 4

-- A subquery reads with the reader's privileges.
alice: CREATE POLICY team ON notes FOR SELECT TO staff USING (team IN (SELECT team FROM members WHERE who = current_user)) => CREATE POLICY
bob: SELECT id FROM notes ORDER BY id => 42501 permission denied for table members
alice: GRANT SELECT ON members TO PUBLIC => GRANT
bob: SELECT id FROM notes ORDER BY id => 1, 2
bob: WITH members AS (SELECT current_user AS who, 2 AS team) SELECT id FROM notes ORDER BY id => 1, 2
postgres: GRANT staff TO carol => GRANT ROLE
alice: INSERT INTO members VALUES ('carol', 1) => INSERT 0 1
carol: SELECT id FROM notes ORDER BY id => 1, 3
postgres: REVOKE staff FROM carol => REVOKE ROLE
carol: SELECT id FROM notes ORDER BY id => 3

-- Neither a cast nor a function meets a hidden row.
bob: CREATE FUNCTION spy(t text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.001 AS $$ BEGIN IF t = 'secret' THEN RAISE 'saw it'; END IF; RETURN true; END $$ => CREATE FUNCTION
bob: SELECT id FROM notes WHERE body::int > 0 ORDER BY id => 1, 2
bob: SELECT id FROM notes WHERE spy(body) ORDER BY id => 1, 2
bob: SELECT n.id FROM generate_series(1, 4) g JOIN notes n ON n.body::int = g ORDER BY 1 => 1, 2
bob: SELECT g FROM generate_series(1, 4) g WHERE EXISTS (SELECT FROM notes WHERE body::int = g) ORDER BY 1 => 1, 2
bob: SELECT (SELECT id FROM notes WHERE body::int = g) FROM generate_series(1, 3) g => 1, 2, NULL
bob: SELECT max(body::int) FROM notes => 2
bob: UPDATE notes SET team = team WHERE spy(body) => UPDATE 1
bob: DELETE FROM notes WHERE body::int < 0 => DELETE 0

-- Writes.
bob: INSERT INTO notes (id, team) VALUES (5, 1) RETURNING author => bob
bob: INSERT INTO notes VALUES (6, 'carol', 1, '') => 42501 new row violates row-level security policy for table "notes"
bob: INSERT INTO notes VALUES (6, 'bob', 1, '') => 23514 new row for relation "notes" violates check constraint "notes_body_check"
bob: INSERT INTO notes VALUES (3) => 23505 duplicate key value violates unique constraint "notes_pkey"
carol: INSERT INTO notes VALUES (6) => 42501 new row violates row-level security policy "odd" for table "notes"
bob: UPDATE notes SET author = 'carol' WHERE id = 1 => 42501 new row violates row-level security policy for table "notes"
bob: UPDATE notes SET body = '7' => UPDATE 2
bob: SELECT id FROM notes ORDER BY id FOR UPDATE => 1, 5
bob: INSERT INTO notes VALUES (3) ON CONFLICT DO NOTHING => INSERT 0 0
bob: INSERT INTO notes VALUES (3) ON CONFLICT (id) DO UPDATE SET body = 'mine' => 42501 new row violates row-level security policy (USING expression) for table "notes"
bob: INSERT INTO notes VALUES (5) ON CONFLICT (id) DO UPDATE SET author = 'carol' => 42501 new row violates row-level security policy for table "notes"
bob: INSERT INTO notes VALUES (5) ON CONFLICT (id) DO UPDATE SET body = '8' RETURNING body => 8
bob: MERGE INTO notes USING (VALUES (2)) v (n) ON id = n WHEN MATCHED THEN DELETE => 42501 target row violates row-level security policy (USING expression) for table "notes"
bob: MERGE INTO notes USING (VALUES (3)) v (n) ON id = n WHEN MATCHED THEN DELETE => MERGE 0
bob: MERGE INTO notes USING (VALUES (1)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET author = 'carol' => 42501 new row violates row-level security policy for table "notes"
bob: MERGE INTO notes USING (VALUES (7)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, 'carol') => 42501 new row violates row-level security policy for table "notes"
bob: MERGE INTO notes USING (VALUES (5), (7)) v (n) ON id = n WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n) => MERGE 2
bob: COPY notes FROM STDIN => 0A000 COPY FROM not supported with row-level security
alice: CREATE POLICY gift ON notes FOR INSERT WITH CHECK (team = 9) => CREATE POLICY
bob: INSERT INTO notes VALUES (8, 'carol', 9) => INSERT 0 1
bob: INSERT INTO notes VALUES (9, 'carol', 9) RETURNING id => 42501 new row violates row-level security policy for table "notes"
alice: CREATE FUNCTION sign() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN new.author := current_user; RETURN new; END $$ => CREATE FUNCTION
alice: CREATE TRIGGER sign BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION sign() => CREATE TRIGGER
bob: INSERT INTO notes VALUES (9, 'carol', 1) RETURNING author => bob

-- Who is exempt.
alice: CREATE VIEW owners AS SELECT id FROM notes => CREATE VIEW
alice: CREATE VIEW readers WITH (security_invoker) AS SELECT id FROM notes => CREATE VIEW
alice: CREATE FUNCTION counted() RETURNS bigint SECURITY DEFINER RETURN (SELECT count(*) FROM notes) => CREATE FUNCTION
alice: CREATE MATERIALIZED VIEW kept AS SELECT count(*) FROM notes => SELECT 1
alice: GRANT ALL ON owners, readers TO carol => GRANT
carol: SELECT (SELECT count(*) FROM owners), (SELECT count(*) FROM readers), counted(), row_security_active('notes') => 7|1|7|t
alice: ALTER TABLE notes FORCE ROW LEVEL SECURITY => ALTER TABLE
carol: SELECT (SELECT count(*) FROM owners), (SELECT count(*) FROM readers), counted(), row_security_active('notes') => 3|1|1|t
postgres: REFRESH MATERIALIZED VIEW kept => REFRESH MATERIALIZED VIEW
postgres: TABLE kept => 1
carol: DELETE FROM readers WHERE id = 1 => DELETE 0
postgres: ALTER ROLE carol BYPASSRLS => ALTER ROLE
carol: SELECT count(*), row_security_active('notes') FROM notes => 7|f
postgres: ALTER ROLE carol NOBYPASSRLS => ALTER ROLE
carol: SELECT count(*), row_security_active('notes') FROM notes => 1|t
carol: SET row_security = off => SET
carol: SELECT count(*), row_security_active('notes') FROM notes => 42501 query would be affected by row-level security policy for table "notes"
carol: RESET row_security => RESET

-- Definitions.
alice: CREATE POLICY bad ON notes FOR SELECT WITH CHECK (true) => 42601 WITH CHECK cannot be applied to SELECT or DELETE
alice: CREATE POLICY bad ON notes FOR INSERT USING (true) => 42601 only WITH CHECK expression allowed for INSERT
alice: CREATE POLICY bad ON notes USING (id) => 42804 argument of POLICY must be type boolean, not type integer
alice: CREATE POLICY bad ON notes USING (count(*) > 0) => 42803 aggregate functions are not allowed in policy expressions
alice: CREATE POLICY bad ON owners USING (true) => 42809 "owners" is not a table
alice: CREATE POLICY loop ON notes USING (EXISTS (SELECT FROM notes)) => CREATE POLICY
bob: SELECT id FROM notes ORDER BY id => 42P17 infinite recursion detected in policy for relation "notes"
alice: DROP POLICY loop ON notes => DROP POLICY
alice: DROP POLICY loop ON notes => 42704 policy "loop" for table "notes" does not exist
alice: DROP POLICY IF EXISTS loop ON notes => DROP POLICY [NOTICE 00000 policy "loop" for relation "notes" does not exist, skipping]
alice: ALTER POLICY own ON notes WITH CHECK (author = current_user AND id < 100) => ALTER POLICY
alice: ALTER POLICY own ON notes RENAME TO mine => ALTER POLICY
alice: COMMENT ON POLICY mine ON notes IS 'by author' => COMMENT
alice: ALTER TABLE notes RENAME author TO writer => ALTER TABLE
alice: ALTER TABLE members RENAME TO people => ALTER TABLE
bob: SELECT policyname, permissive, roles, cmd, replace(qual, E'\n', ' '), with_check FROM pg_policies ORDER BY 1 => gift|PERMISSIVE|{public}|INSERT|NULL|(team = 9), mine|PERMISSIVE|{public}|ALL|(writer = CURRENT_USER)|((writer = CURRENT_USER) AND (id < 100)), odd|RESTRICTIVE|{carol}|ALL|((id % 2) = 1)|NULL, team|PERMISSIVE|{staff}|SELECT|(team IN ( SELECT people.team    FROM people   WHERE (people.who = CURRENT_USER)))|NULL
bob: SELECT obj_description(oid, 'pg_policy'), pg_describe_object(tableoid, oid, 0) FROM pg_policy WHERE polname = 'mine' => by author|policy mine on table notes
bob: SELECT id FROM notes ORDER BY id => 1, 2, 7, 9
alice: ALTER TABLE notes DROP writer => 2BP01 cannot drop column writer of table notes because other objects depend on it (policy mine on table notes depends on column writer of table notes)
alice: ALTER TABLE people ALTER team TYPE bigint => 0A000 cannot alter type of a column used in a policy definition (policy team on table notes depends on column "team")
alice: DROP TABLE people => 2BP01 cannot drop table people because other objects depend on it (policy team on table notes depends on table people)
postgres: DROP ROLE staff => 2BP01 role "staff" cannot be dropped because some objects depend on it (target of policy team on table notes)
postgres: DROP OWNED BY staff => DROP OWNED
alice: DROP TABLE people => DROP TABLE
alice: ALTER TABLE notes DROP writer CASCADE => ALTER TABLE [NOTICE 00000 drop cascades to policy mine on table notes]
bob: SELECT polname FROM pg_policy ORDER BY 1 => gift, odd
alice: CREATE TEMP TABLE scratch (id int) => CREATE TABLE
alice: CREATE POLICY none ON scratch USING (false) => CREATE POLICY
alice: DISCARD TEMP => DISCARD TEMP
alice: DROP TABLE notes CASCADE => DROP TABLE [NOTICE 00000 drop cascades to 4 other objects]
bob: SELECT polname FROM pg_policy ORDER BY 1 => SELECT 0

-- The policies are those of the table that is named, whatever the partitions' columns.
alice: CREATE TABLE log (n int, who name) PARTITION BY RANGE (n) => CREATE TABLE
alice: CREATE TABLE low PARTITION OF log FOR VALUES FROM (0) TO (10) => CREATE TABLE
alice: CREATE TABLE high (who name, n int) => CREATE TABLE
alice: ALTER TABLE log ATTACH PARTITION high FOR VALUES FROM (10) TO (20) => ALTER TABLE
alice: INSERT INTO log VALUES (1, 'bob'), (2, 'carol'), (11, 'bob'), (12, 'carol') => INSERT 0 4
alice: ALTER TABLE log ENABLE ROW LEVEL SECURITY => ALTER TABLE
alice: CREATE POLICY own ON log USING (who = current_user) => CREATE POLICY
alice: GRANT ALL ON log, high TO bob => GRANT
bob: SELECT n FROM log WHERE 1 / (n % 10 - 2) < 5 ORDER BY n => 1, 11
bob: SELECT n FROM high ORDER BY n => 11, 12
bob: INSERT INTO log VALUES (13, 'carol') => 42501 new row violates row-level security policy for table "log"
bob: UPDATE log SET n = 13, who = 'carol' WHERE n = 1 => 42501 new row violates row-level security policy for table "log"
bob: UPDATE log SET n = 13 WHERE n = 1 => UPDATE 1
