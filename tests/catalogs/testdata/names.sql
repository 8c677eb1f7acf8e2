-- Each definition names objects that are made after it in a dump's natural order.
CREATE SCHEMA zone;
CREATE TYPE zone.mood AS ENUM ('ok');
CREATE TABLE zone.target (id int PRIMARY KEY);
CREATE VIEW zone.watched AS SELECT id FROM zone.target;
CREATE VIEW about AS SELECT 'zone.watched'::regclass AS watched, 'zone.mood[]'::regtype AS moods, 'zone.target_pkey'::regclass AS key;
CREATE DOMAIN a_target AS regclass DEFAULT 'zone.target' CHECK (VALUE <> 'zone.watched'::regclass);
CREATE TABLE audit (
    id int,
    subject regclass DEFAULT 'zone.watched',
    itself regclass DEFAULT 'audit',
    CHECK (subject <> 'zone.target'::regclass)
);
CREATE INDEX audit_watched ON audit (id) WHERE subject = 'zone.watched'::regclass;
INSERT INTO audit (id) VALUES (1);
ALTER TABLE zone.target RENAME TO renamed;

CREATE TABLE job (k int, state varchar(10));
CREATE UNIQUE INDEX ON job (k) WHERE state IN ('new', 'busy');
