CREATE SCHEMA extras;
CREATE EXTENSION citext;
CREATE EXTENSION "uuid-ossp";
CREATE EXTENSION hstore SCHEMA extras;
CREATE EXTENSION ltree;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION pgcrypto;
COMMENT ON EXTENSION ltree IS 'paths';
SET search_path = public, extras;

CREATE DOMAIN email AS citext CHECK (VALUE ~ '@');
CREATE TABLE member (
    id uuid PRIMARY KEY DEFAULT uuid_generate_v4(),
    address email UNIQUE,
    name citext CHECK (name <> 'root'),
    tags hstore DEFAULT 'a=>1',
    path ltree,
    hash bytea GENERATED ALWAYS AS (digest(name::text, 'sha1')) STORED,
    words tsvector GENERATED ALWAYS AS (to_tsvector('english', name::text)) STORED,
    during tstzrange, days datemultirange, host inet, net cidr, card macaddr, flags bit(3) DEFAULT B'101', price money, place point,
    rule jsonpath, language regconfig DEFAULT 'french'
);
CREATE INDEX ON member ((tags -> 'a'));
CREATE VIEW similar_members AS
    SELECT name, similarity(name::text, 'ann') AS score FROM member WHERE name::text % 'ann' AND path ~ '*.a' AND name = 'Ann';
CREATE FUNCTION shout(citext) RETURNS citext LANGUAGE sql RETURN upper($1::text)::citext;
INSERT INTO member (id, address, name, path, during, days, host, net, card, price, place, rule) VALUES (
    uuid_nil(), 'A@b', 'Anns', 'top.a', '[2024-01-01,)', '{[2024-01-01,2024-01-05]}', '::1', '10/8', '0800.2b01.0203', 12.5, '(1,2)', '$.a[*]'
);

CREATE EXTENSION unaccent;
CREATE TEXT SEARCH CONFIGURATION plain_french (COPY = french);
ALTER TEXT SEARCH CONFIGURATION plain_french ALTER MAPPING FOR word, hword WITH unaccent, french_stem;
CREATE INDEX ON member (to_tsvector('plain_french', name::text));
