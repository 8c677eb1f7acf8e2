-- What the first release was given, through psql, to write this folder and backup. Its lower() knew only ASCII.

-- Indexes and a generated column that change, and still hold.
CREATE TABLE city (id int PRIMARY KEY, name text, folded text GENERATED ALWAYS AS (lower(name)) STORED UNIQUE);
CREATE INDEX city_upper ON city (upper(name));
CREATE INDEX city_accented ON city (id) WHERE name ILIKE 'é%';
INSERT INTO city VALUES (1, 'Évry'), (2, 'Paris'), (3, 'Århus');
ENABLE CDC ON city;
SUBSCRIBE (name = 'cities') SELECT id, folded FROM city WHERE upper(name) = 'ÉVRY';

-- A table that does not change.
CREATE TABLE plain (name text);
CREATE UNIQUE INDEX plain_lower ON plain (lower(name));
INSERT INTO plain VALUES ('A'), ('b');

-- A unique index that comes to have duplicates.
CREATE TABLE account (id int PRIMARY KEY, email text, logins int DEFAULT 0);
CREATE UNIQUE INDEX account_email ON account (lower(email));
INSERT INTO account VALUES (1, 'Émile@x'), (2, 'émile@x'), (3, 'Zoë@x'), (4, NULL), (5, NULL), (6, 'ÖZ@x'), (7, 'öz@x');

-- The same for a primary key, to which another table refers.
CREATE TABLE tag (name text, slug text GENERATED ALWAYS AS (lower(name)) STORED PRIMARY KEY);
CREATE TABLE tagging (id int PRIMARY KEY, slug text REFERENCES tag ON DELETE CASCADE);
INSERT INTO tag VALUES ('Été'), ('été'), ('Über'), ('go');
INSERT INTO tagging VALUES (1, 'été'), (2, 'Über'), (3, 'go');

-- Checks that come to fail, in another database.
CREATE DATABASE other;
\connect other
CREATE DOMAIN handle AS text CHECK (VALUE = lower(VALUE));
CREATE TABLE member (id int PRIMARY KEY, nick handle, code text CONSTRAINT capitals CHECK (code = upper(code)), CONSTRAINT positive CHECK (id > 0));
INSERT INTO member VALUES (1, 'Ève', 'A'), (2, 'bob', 'é'), (3, 'eve', 'B');
