CREATE TYPE level AS ENUM ('open', 'closed');
CREATE TABLE members (who text, team int, PRIMARY KEY (who, team));
CREATE TABLE notes (id int PRIMARY KEY, team int, author name, level level, body varchar(80), home regclass);
CREATE VIEW teams AS SELECT team FROM members WHERE who = current_setting('app.user', true);
CREATE FUNCTION leads(int) RETURNS boolean STABLE RETURN $1 = 1;
INSERT INTO notes VALUES (1, 1, 'someone', 'open', 'hello');

ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (author = current_user) WITH CHECK (level = 'open' AND body <> '');
CREATE POLICY "of the team" ON notes FOR SELECT TO pg_read_all_data USING (team IN (SELECT team FROM teams) OR leads(team));
CREATE POLICY joined ON notes AS RESTRICTIVE FOR UPDATE
  USING (EXISTS (SELECT FROM members m JOIN notes ON notes.id = m.team WHERE m.who = author)) WITH CHECK (true);
CREATE POLICY correlated ON notes FOR DELETE USING ((SELECT count(*) FROM members WHERE members.team = notes.team) > id);
CREATE POLICY adding ON notes FOR INSERT WITH CHECK (home = 'members'::regclass AND notes IS NOT NULL);
CREATE POLICY empty ON members;
COMMENT ON POLICY own ON notes IS 'by author';
ALTER POLICY correlated ON notes TO pg_monitor;
ALTER TABLE notes RENAME author TO writer;
ALTER TYPE level RENAME VALUE 'open' TO 'public';

GRANT SELECT (id, body), UPDATE (body) ON notes TO pg_monitor;
GRANT SELECT (team) ON teams TO PUBLIC;
GRANT ALL (who) ON members TO pg_monitor WITH GRANT OPTION;
