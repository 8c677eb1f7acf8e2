\set ON_ERROR_STOP on
\pset format unaligned
\pset tuples_only on

BEGIN;
CREATE SCHEMA tap;
SET LOCAL search_path = tap, public;
\i /usr/share/postgresql/15/extension/pgtap.sql
SET LOCAL search_path = public, tap;

CREATE TYPE binding AS ENUM ('paper', 'cloth');
CREATE DOMAIN price AS numeric(8, 2) CHECK (VALUE >= 0);
CREATE TABLE authors (id serial PRIMARY KEY, name varchar(100) NOT NULL UNIQUE);
CREATE TABLE books (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, author_id int REFERENCES authors, title text NOT NULL CHECK (title <> ''),
  price price DEFAULT 10, binding binding DEFAULT 'paper', tags text[]
);
CREATE INDEX books_title ON books (lower(title), price);
CREATE VIEW cheap AS SELECT title FROM books WHERE price < 10;
CREATE MATERIALIZED VIEW totals AS SELECT author_id, sum(price) FROM books GROUP BY author_id;
CREATE FUNCTION discounted(price numeric, share int) RETURNS numeric IMMUTABLE STRICT LANGUAGE sql RETURN price * (100 - share) / 100;
CREATE FUNCTION trim_title() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.title := trim(new.title); RETURN new; END';
CREATE TRIGGER trim_title BEFORE INSERT ON books FOR EACH ROW EXECUTE FUNCTION trim_title();
INSERT INTO authors (name) VALUES ('Austen');
INSERT INTO books (author_id, title, price) VALUES (1, ' Emma ', 7.5), (1, 'Persuasion', 12);

SELECT no_plan();

-- The schema.
SELECT has_schema('public');
SELECT tables_are('public', ARRAY['authors', 'books']);
SELECT views_are('public', ARRAY['cheap']);
SELECT materialized_views_are('public', ARRAY['totals']);
SELECT sequences_are('public', ARRAY['authors_id_seq', 'books_id_seq']);
SELECT functions_are('public', ARRAY['discounted', 'trim_title']);
SELECT enums_are('public', ARRAY['binding']);
SELECT domains_are('public', ARRAY['price']);
SELECT columns_are('authors', ARRAY['id', 'name']);
SELECT indexes_are('books', ARRAY['books_pkey', 'books_title']);
SELECT triggers_are('books', ARRAY['trim_title']);
SELECT hasnt_table('orders');
SELECT col_type_is('authors', 'name', 'character varying(100)');
SELECT col_type_is('books', 'tags', 'text[]');
SELECT col_not_null('books', 'title');
SELECT col_default_is('books', 'binding', 'paper'::binding);
SELECT col_default_is('books', 'price', 10);
SELECT col_is_pk('books', 'id');
SELECT col_is_unique('authors', 'name');
SELECT col_has_check('books', 'title');
SELECT fk_ok('books', 'author_id', 'authors', 'id');
SELECT has_index('public', 'books', 'books_title', ARRAY['lower(title)', 'price']);
SELECT index_is_type('books', 'books_title', 'btree');
SELECT index_is_primary('books', 'books_pkey');
SELECT is_indexed('authors', 'name');
SELECT enum_has_labels('binding', ARRAY['paper', 'cloth']);
SELECT domain_type_is('price', 'numeric');
SELECT has_function('discounted', ARRAY['numeric', 'integer']);
SELECT function_returns('discounted', 'numeric');
SELECT function_lang_is('trim_title', 'plpgsql');
SELECT volatility_is('discounted', 'immutable');
SELECT is_strict('discounted');
SELECT trigger_is('books', 'trim_title', 'trim_title');
SELECT has_cast('integer', 'bigint');
SELECT has_operator('integer', '+', 'integer', 'integer');
SELECT has_extension('plpgsql');
SELECT isnt_partitioned('books');
SELECT hasnt_inherited_tables('books');

-- Roles and privileges.
SELECT has_role(current_user);
SELECT isnt_superuser(current_user);
SELECT table_owner_is('books', current_user);
SELECT db_owner_is(current_database(), current_user);
SELECT table_privs_are('books', current_user, ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE', 'TRUNCATE', 'REFERENCES', 'TRIGGER']);
SELECT column_privs_are('books', 'title', current_user, ARRAY['SELECT', 'INSERT', 'UPDATE', 'REFERENCES']);
SELECT function_privs_are('discounted', ARRAY['numeric', 'integer'], current_user, ARRAY['EXECUTE']);
SELECT schema_privs_are('public', current_user, ARRAY['USAGE', 'CREATE']);

-- Values, results and errors.
PREPARE titles AS SELECT title FROM books ORDER BY id;
SELECT is(discounted(10, 25), 7.5);
SELECT cmp_ok(price::numeric, '<', 20::numeric) FROM books;
SELECT matches(name::text, '^Aus') FROM authors;
SELECT isa_ok(now(), 'timestamptz');
SELECT results_eq('titles', ARRAY['Emma', 'Persuasion']);
SELECT results_ne('titles', 'SELECT title FROM cheap');
SELECT set_eq('SELECT id, name::text FROM authors', $$VALUES (1, 'Austen')$$);
SELECT bag_has('titles', 'SELECT title FROM cheap');
SELECT row_eq('SELECT * FROM authors', ROW(1, 'Austen')::authors);
SELECT is_empty('SELECT * FROM totals');
SELECT lives_ok('REFRESH MATERIALIZED VIEW totals');
SELECT isnt_empty('SELECT * FROM totals');
SELECT throws_ok($$INSERT INTO authors (name) VALUES ('Austen')$$, '23505');
SELECT throws_like('UPDATE books SET price = -1', '%price_check%');

-- What a test that fails says.
SELECT check_test(results_eq('titles', ARRAY['Emma', 'Sanditon']), false, 'results_eq', '', E'    Results differ beginning at row 2:
        have: (Persuasion)
        want: (Sanditon)');
SELECT check_test(set_eq('titles', ARRAY['Emma']), false, 'set_eq', '', E'    Extra records:\n        (Persuasion)');
DEALLOCATE titles;
SELECT * FROM finish(true);

-- Tests as functions, each of which is rolled back.
CREATE SCHEMA suite;
CREATE FUNCTION suite.setup_stock() RETURNS SETOF text LANGUAGE sql AS $$
  INSERT INTO books (title, price) VALUES ('Sanditon', 5); SELECT pass('stocked') $$;
CREATE FUNCTION suite.test_cheap() RETURNS SETOF text LANGUAGE sql AS $$ SELECT set_eq('SELECT * FROM cheap', ARRAY['Emma', 'Sanditon']) $$;
CREATE FUNCTION suite.test_count() RETURNS SETOF text LANGUAGE sql AS $$ SELECT is(count(*), 3::bigint) FROM books $$;
SELECT _cleanup();
SELECT 1 / (count(*) FILTER (WHERE line ~ '^ok') = 2)::int FROM runtests('suite'::name) line;
ROLLBACK;
\echo ok
