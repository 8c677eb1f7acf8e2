CREATE USER alice;
CREATE USER bob;
CREATE SCHEMA "the shop";
GRANT USAGE ON SCHEMA "the shop" TO alice, bob;
CREATE TYPE mood AS ENUM ('calm', 'cross');
CREATE TABLE "the shop".orders (id int PRIMARY KEY, price numeric, m mood);
CREATE TABLE notes (id int PRIMARY KEY, note text);
CREATE TABLE skipped (n int);
CREATE TABLE gone (n int);
CREATE VIEW grouped AS SELECT id, note FROM notes GROUP BY id;
GRANT SELECT ON "the shop".orders, grouped TO alice, bob;
GRANT ALL ON notes TO alice;
INSERT INTO "the shop".orders VALUES (1, 9.50, 'calm'), (2, 20, 'cross');
INSERT INTO notes SELECT n, 'note' FROM generate_series(1, 5000) n;

ENABLE CDC WITH (capacity = 100000);
DISABLE CDC ON skipped;
CREATE SINK audit TO 'stdout' WITH (row_ids_only = true);
ALTER SINK audit PAUSE;
SCHEDULE 'once' ONCE AFTER 30 DAYS AS 'SELECT 1';
SUBSCRIBE (name = 'rows', numbers = 'strings') TO "the shop".orders, gone;

SET ROLE alice;
SET search_path = "the shop", public;
SET TimeZone = 'Asia/Tokyo';
SET IntervalStyle = iso_8601;
SCHEDULE E'it''s\n\\! "odd"; --' CRON '0 3 * * *' TIME ZONE 'Europe/Paris' AS $$SELECT '\''; DROP TABLE notes; --'$$;
SCHEDULE 'stamp' EVERY 5 HOURS AS $$
    INSERT INTO notes SELECT 0, concat_ws(' ', current_user, session_user, current_setting('TimeZone'), interval '1 day', count(*)) FROM orders
$$;
SCHEDULE 'watch' ON CHANGE OF orders AS 'SELECT 1';
SUBSCRIBE (name = 'calm', format = 'objects', ttl = '2 days', positions = on) SELECT * FROM orders WHERE m = 'calm'::mood;
SUBSCRIBE (name = 'grouped', group = 'page') SELECT count(*) FROM grouped;
SET ROLE bob;
SUBSCRIBE (name = 'rows') TO orders;
SUBSCRIBE SELECT 'unnamed';
RESET ROLE;
RESET ALL;

DROP TABLE gone;
ALTER TABLE "the shop".orders RENAME price TO cost;
ALTER TABLE "the shop".orders ADD later int;
ALTER TYPE mood RENAME VALUE 'calm' TO 'easy';
ALTER TYPE mood RENAME TO temper;
