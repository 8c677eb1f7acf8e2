-- The first release ran this, and made backup.gz of the result.
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE TABLE pet (id int PRIMARY KEY, m mood);
CREATE TABLE gone (id int);
CREATE VIEW about AS SELECT 'pet'::regclass AS r, '{mood}'::regtype[] AS t;
CREATE VIEW broken AS SELECT 'gone'::regclass AS g, 'pet'::regclass AS r;
CREATE TABLE audit (id int, plain regclass DEFAULT 'pet', named text DEFAULT 'pet'::regclass::text, lost text DEFAULT 'gone'::regclass::text);
INSERT INTO pet VALUES (1, 'sad'), (2, 'ok');
DROP TABLE gone;
SUBSCRIBE (name = 'sad', ttl = '100 years') SELECT id FROM pet WHERE m = 'sad'::mood;
