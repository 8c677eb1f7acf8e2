package plpgsql

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// anyTypes takes every name for integer.
type anyTypes struct{}

func (anyTypes) Named(string) (schema.ValueType, error) { return schema.PlainType(types.Int4), nil }
func (anyTypes) OfColumn([]string) (schema.ValueType, error) {
	return schema.PlainType(types.RefCursor), nil
}
func (anyTypes) OfRow([]string) (schema.ValueType, error) {
	return schema.PlainType(types.AnyRecord), nil
}

func (anyTypes) Collation([]string, *types.Type) (types.Collation, error) { return "", nil }

var bodies = []string{
	`#variable_conflict use_column
	<<a>> DECLARE n CONSTANT int NOT NULL := 1; m t.c%TYPE; r t%ROWTYPE; x int COLLATE "C" DEFAULT 2; y ALIAS FOR x;
	BEGIN a.x := n; r.f[1] = 2; IF x THEN NULL; ELSIF y THEN PERFORM 1; ELSE ASSERT x, 'y'; END IF; END a`,
	`DECLARE r t%ROWTYPE; x int; BEGIN <<l>> FOR i IN REVERSE 1..2 BY 3 LOOP EXIT l WHEN i > 1; END LOOP l;
	FOR r IN EXECUTE 'q' USING 1, 2 LOOP CONTINUE; END LOOP; FOREACH x SLICE 1 IN ARRAY x LOOP END LOOP;
	WHILE x LOOP CASE x WHEN 1, 2 THEN COMMIT AND CHAIN; ELSE CALL p(x); END CASE; END LOOP; END`,
	`DECLARE c NO SCROLL CURSOR (a int) FOR SELECT a; m t.c%TYPE; x int; BEGIN OPEN c(a := 1); OPEN m FOR EXECUTE 'q';
	FETCH ABSOLUTE 1 FROM c INTO x; MOVE BACKWARD ALL IN c; CLOSE c; FOR r IN c(1) LOOP END LOOP; END`,
	`DECLARE x int; BEGIN SELECT 1 INTO STRICT x FROM t; GET DIAGNOSTICS x = ROW_COUNT; RAISE NOTICE '% %%', x USING HINT = 'h';
	EXCEPTION WHEN division_by_zero OR SQLSTATE '22003' THEN GET STACKED DIAGNOSTICS x = MESSAGE_TEXT; RAISE; WHEN OTHERS THEN RETURN; END`,
}

func parseBlock(body string) error {
	routine := &schema.Routine{Kind: schema.Procedure, Body: body, Result: schema.Declare(types.Void, 0)}
	signature := Signature{Routine: routine, Result: schema.PlainType(types.Void)}
	_, _, err := Parse(signature, anyTypes{}, Options{CheckSyntax: true})
	return err
}

func checkParse(t *testing.T, body string) {
	t.Helper()
	if err := parseBlock(body); err != nil && (sqlerr.Is(err, sqlerr.InternalError) || sqlerr.From(err).Position > len(body)+1) {
		t.Fatalf("%q: %v", body, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, body := range bodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if types.CheckText(body) == nil {
			checkParse(t, body)
		}
	})
}

func TestDamagedBodiesGiveErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pieces := regexp.MustCompile(`\w+\s*|\W`)
	all := pieces.FindAllString(strings.Join(bodies, " "), -1)
	for _, body := range bodies {
		if err := parseBlock(body); err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		for end := range body {
			checkParse(t, body[:end])
		}
		for range 2000 {
			words := pieces.FindAllString(body, -1)
			for range 1 + random.IntN(3) {
				i := random.IntN(len(words))
				words = slices.Replace(words, i, i+random.IntN(2), all[random.IntN(len(all))])
			}
			checkParse(t, strings.Join(words, ""))
		}
	}
}
