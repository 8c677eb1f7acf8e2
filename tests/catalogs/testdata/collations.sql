CREATE SCHEMA locales;
CREATE COLLATION locales.folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE COLLATION phonebook (provider = icu, locale = 'de@collation=phonebook');
CREATE COLLATION plain (lc_collate = 'C', lc_ctype = 'C.utf8');
COMMENT ON COLLATION phonebook IS 'for names';
CREATE DOMAIN email AS text COLLATE locales.folded CHECK (VALUE COLLATE "C" LIKE '%@%');
CREATE TYPE full_name AS (given text, family text COLLATE phonebook);
CREATE TABLE people (
  address email PRIMARY KEY,
  name full_name,
  town varchar(40) COLLATE "sv-x-icu" CHECK (town COLLATE locales.folded <> 'nowhere'),
  tags text[] COLLATE plain,
  born date DEFAULT date '2001-02-03' + 1,
  lease interval DEFAULT '-1 day +2 hours'
);
CREATE UNIQUE INDEX people_town ON people (town COLLATE locales.folded DESC);
CREATE INDEX people_lower ON people (lower(town) COLLATE "C", town varchar_pattern_ops) WHERE town > 'a' COLLATE phonebook;
CREATE VIEW towns AS SELECT town COLLATE phonebook AS town, max(address COLLATE "en-x-icu") AS last FROM people GROUP BY town ORDER BY 1;
INSERT INTO people (address, name, town) VALUES ('Ann@x', '(Ann,Öst)', 'Åre'), ('bo@x', '(Bo,Berg)', 'Ystad');
