CREATE SCHEMA lib;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN lib.positive AS int CHECK (VALUE > 0);
CREATE TYPE pair AS (a int, b text);
CREATE FUNCTION zero() RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT 0';
CREATE FUNCTION lib.twice(n int) RETURNS int LANGUAGE sql IMMUTABLE STRICT LEAKPROOF COST 2.5 AS 'SELECT $1 * 2';
CREATE FUNCTION lib.twice(s text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN s || s || '$function$'; END $$;
CREATE FUNCTION "Odd Name"("the n" lib.positive, m mood[] = '{sad}', big bigint = zero() + 1, s varchar = 'x', OUT p pair, INOUT f real = NULL)
  LANGUAGE sql STABLE SECURITY DEFINER SET search_path = lib, "A b" SET work_mem = '8MB' AS $$ SELECT ROW(1, s)::public.pair, f $$;
CREATE FUNCTION spread(VARIADIC items anyarray) RETURNS SETOF anyelement LANGUAGE sql ROWS 5 AS 'SELECT unnest($1)';
CREATE TABLE people (id int PRIMARY KEY DEFAULT zero(), name text CHECK (lib.twice(name) <> ''), m mood,
  doubled int GENERATED ALWAYS AS (lib.twice(id)) STORED);
CREATE INDEX by_double ON people (lib.twice(name)) WHERE id > zero();
CREATE SEQUENCE tickets;
CREATE FUNCTION all_people() RETURNS SETOF people LANGUAGE sql STABLE AS 'SELECT * FROM public.people';
CREATE FUNCTION greet(people) RETURNS TABLE (line text, "Length" int) LANGUAGE sql AS 'SELECT $1.name, length($1.name)';
CREATE FUNCTION after(n int) RETURNS int IMMUTABLE RETURN lib.twice(n) + 1;
CREATE FUNCTION named(wanted int, OUT name text, OUT ticket bigint) BEGIN ATOMIC
  SELECT name, nextval('tickets') FROM people WHERE id = after(wanted); END;
CREATE PROCEDURE rename_all(new_name text, INOUT changed int DEFAULT 0) LANGUAGE plpgsql
  AS $$ BEGIN UPDATE people SET name = new_name; GET DIAGNOSTICS changed = ROW_COUNT; END $$;
CREATE PROCEDURE lib.nothing() LANGUAGE sql AS '';
CREATE FUNCTION join_with(text, text, text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT concat_ws($3, $1, $2)';
CREATE AGGREGATE joined(item text, separator text) (SFUNC = join_with, STYPE = text, FINALFUNC = lib.twice, FINALFUNC_MODIFY = SHAREABLE);
CREATE AGGREGATE lib.total(int) (SFUNC = int4pl, STYPE = int, INITCOND = 0, COMBINEFUNC = int4pl, SSPACE = 16, PARALLEL = SAFE,
  MSFUNC = int4pl, MINVFUNC = int4mi, MSTYPE = int, MINITCOND = 0);
CREATE AGGREGATE tally(*) (SFUNC = int8inc, STYPE = bigint, INITCOND = 0);
CREATE AGGREGATE top(int) (SFUNC = int4larger, STYPE = int, SORTOP = >);
CREATE AGGREGATE gather(anycompatible) (SFUNC = array_append, STYPE = anycompatiblearray, INITCOND = '{}');
CREATE FUNCTION alike(text, text) RETURNS boolean LANGUAGE sql IMMUTABLE AS 'SELECT lower($1) = lower($2)';
CREATE OPERATOR =~= (LEFTARG = text, RIGHTARG = text, FUNCTION = alike, COMMUTATOR = =~=, NEGATOR = !~=, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES);
CREATE OPERATOR !~= (LEFTARG = text, RIGHTARG = text, FUNCTION = textne, NEGATOR = =~=);
CREATE OPERATOR lib.@@ (RIGHTARG = int, FUNCTION = lib.twice);
CREATE FUNCTION score(mood) RETURNS int LANGUAGE sql IMMUTABLE AS $$ SELECT ($1 = 'glad')::int $$;
CREATE CAST (mood AS int) WITH FUNCTION score(mood) AS ASSIGNMENT;
CREATE CAST (varchar AS mood) WITH INOUT AS IMPLICIT;
CREATE CAST (json AS text) WITHOUT FUNCTION;
CREATE VIEW a_summary AS SELECT m::int AS score, joined(name, ',' ORDER BY id), lib.total(OPERATOR(lib.@@) id), tally(*),
  'lib.twice(int)'::regprocedure::text AS helper FROM all_people() WHERE name =~= 'ann' OR name !~= ANY (ARRAY['b']) GROUP BY m;
CREATE FUNCTION summarize() RETURNS SETOF a_summary LANGUAGE sql AS 'SELECT * FROM public.a_summary';
ALTER TABLE people ADD CONSTRAINT not_nobody CHECK (NOT name =~= 'nobody');
INSERT INTO people (id, name, m) VALUES (1, 'Ann', 'glad'), (3, 'Bo', NULL);
COMMENT ON FUNCTION lib.twice(int) IS 'doubles';
COMMENT ON PROCEDURE rename_all IS 'renames';
COMMENT ON AGGREGATE tally(*) IS 'counts';
COMMENT ON OPERATOR =~= (text, text) IS 'ignores case';
COMMENT ON CAST (mood AS int) IS 'for sums';
REVOKE EXECUTE ON FUNCTION "Odd Name", top(int) FROM PUBLIC;
GRANT EXECUTE ON PROCEDURE rename_all TO pg_monitor WITH GRANT OPTION;
ALTER FUNCTION after OWNER TO pg_monitor;
ALTER OPERATOR !~= (text, text) OWNER TO pg_monitor;
ALTER DEFAULT PRIVILEGES IN SCHEMA lib GRANT EXECUTE ON FUNCTIONS TO pg_monitor;
CREATE PROCEDURE move(source int, target int) BEGIN ATOMIC
  INSERT INTO people (id, name) VALUES (target, 'new'); UPDATE people
  SET name = 'moved' WHERE id = target; DELETE FROM people WHERE id = source; END;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE TRIGGER on_name BEFORE INSERT OR UPDATE OF name, m ON people FOR EACH ROW WHEN (NEW.id > zero()) EXECUTE FUNCTION pass('a''b', 2);
CREATE TRIGGER in_bulk AFTER DELETE ON people REFERENCING OLD TABLE AS gone EXECUTE FUNCTION pass();
CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON people INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pass();
CREATE TRIGGER instead INSTEAD OF INSERT ON a_summary FOR EACH ROW EXECUTE FUNCTION pass();
ALTER TABLE people DISABLE TRIGGER in_bulk, ENABLE ALWAYS TRIGGER on_name;
COMMENT ON TRIGGER on_name ON people IS 'passes';
COMMENT ON OPERATOR !~= (text, text) IS 'unlike';
