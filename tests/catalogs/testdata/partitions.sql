CREATE TYPE state AS ENUM ('new', 'done', 'failed');
CREATE TABLE sensor (id int PRIMARY KEY);
INSERT INTO sensor VALUES (1), (2);
CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';

CREATE TABLE reading (
  id bigserial, sensor int NOT NULL REFERENCES sensor ON DELETE CASCADE, day date, value numeric CHECK (value >= 0),
  doubled numeric GENERATED ALWAYS AS (value * 2) STORED, PRIMARY KEY (id, day, sensor)
) PARTITION BY RANGE (day);
CREATE INDEX ON reading (value DESC) WHERE value > 10;
CREATE TRIGGER keep BEFORE UPDATE ON reading FOR EACH ROW EXECUTE FUNCTION keep();
CREATE TABLE reading_old PARTITION OF reading (value DEFAULT 0) FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE reading_new PARTITION OF reading FOR VALUES FROM ('2024-01-01') TO ('2025-01-01') PARTITION BY LIST (sensor);
CREATE TABLE reading_one PARTITION OF reading_new FOR VALUES IN (1, -1);
CREATE TABLE reading_others PARTITION OF reading_new DEFAULT;
CREATE TABLE reading_rest PARTITION OF reading DEFAULT;
ALTER TABLE reading_rest DISABLE TRIGGER keep;
INSERT INTO reading (sensor, day, value) VALUES (1, '2020-05-05', 1), (1, '2024-05-05', 20), (2, '2024-06-06', 3), (2, '2030-01-01', 4);

CREATE TABLE job (name text, state state, note text) PARTITION BY LIST (state);
CREATE TABLE job_open (note text, name text, state state);
ALTER TABLE job ATTACH PARTITION job_open FOR VALUES IN ('new', NULL);
CREATE TABLE job_closed PARTITION OF job FOR VALUES IN ('done', 'failed');
CREATE INDEX job_partly ON ONLY job (name);
INSERT INTO job VALUES ('a', 'new', 'x'), ('b', NULL, NULL), ('c', 'failed', 'y');

CREATE TABLE grid (x int, y text) PARTITION BY RANGE ((x + 1), lower(y));
CREATE TABLE grid_a PARTITION OF grid FOR VALUES FROM (0, 'a') TO (0, 'it''s');
CREATE TABLE grid_b PARTITION OF grid FOR VALUES FROM (1, MINVALUE) TO (5, 'm');

CREATE TABLE spread (i int, b bigint, t text, u uuid, n numeric, d date, at timestamptz, f float8, ok bool, c char(4), span interval, list int[])
  PARTITION BY HASH (i, b, t, u, n, d, at, f, ok, c, span, list);
CREATE TABLE spread_0 PARTITION OF spread FOR VALUES WITH (MODULUS 3, REMAINDER 0);
CREATE TABLE spread_1 PARTITION OF spread FOR VALUES WITH (MODULUS 3, REMAINDER 1);
CREATE TABLE spread_2 PARTITION OF spread FOR VALUES WITH (MODULUS 3, REMAINDER 2);
INSERT INTO spread SELECT nullif(n - 9, 3), (n - 20) * 9999999999, repeat('é', n), md5(n::text)::uuid, (n - 5) * 2500.0025, date '1999-12-20' + n,
  timestamptz '1999-12-31 12:00+00' + n * interval '1 hour', (n - 7) / 4.0, n % 2 = 0, n, (n - 4) * interval '1 month 2 days 1 second', ARRAY[n, NULL]
FROM generate_series(1, 40) n;

CREATE TABLE city (name text NOT NULL, people int DEFAULT 0 CHECK (people >= 0), CONSTRAINT named CHECK (name <> '') NO INHERIT);
CREATE TABLE coded (code char(2) CONSTRAINT stored CHECK (tableoid <> 0));
CREATE TABLE capital (people int NOT NULL, since date) INHERITS (city, coded);
INSERT INTO city VALUES ('Lyon', 500);
INSERT INTO capital VALUES ('Paris', 2000, 'FR', '0987-01-01');
