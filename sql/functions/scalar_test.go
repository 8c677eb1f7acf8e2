package functions_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func typesNamed(names string) (ts []*types.Type) {
	for name := range strings.FieldsSeq(names) {
		ts = append(ts, types.ByName(name))
	}
	return ts
}

func TestCommonType(t *testing.T) {
	for candidates, want := range map[string]string{
		"unknown unknown":        "text",
		"unknown int2 int8 int4": "bigint",
		"int8 numeric":           "numeric",
		"numeric float4":         "real",
		"float8 numeric":         "double precision",
		"varchar text":           "character varying",
		"text varchar":           "text",
		"int4 text":              "42804 CASE types integer and text cannot be matched",
	} {
		common, err := functions.Builtin().CommonType("CASE", typesNamed(candidates))
		got := fmt.Sprint(common)
		if err != nil {
			got = fmt.Sprint(sqlerr.From(err).Code, " ", err)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", candidates, got, want)
		}
	}
}

func TestScalarCastLevels(t *testing.T) {
	// Implicit, assignment, explicit or none; a capital keeps the value as it is.
	all := typesNamed("int2 int4 int8 numeric float4 float8 bool text varchar json")
	want := []string{
		".IIiii-aa-",
		"a.Iiiieaa-",
		"aa.iii-aa-",
		"aaa.ii-aa-",
		"aaaa.I-aa-",
		"aaaaa.-aa-",
		"-e----.aa-",
		"eeeeeee.Ie",
		"eeeeeeeI.e",
		"-------aa.",
	}
	for i, from := range all {
		got := ""
		for _, to := range all {
			switch cast := functions.Builtin().FindCast(from, to, functions.Explicit); {
			case from == to:
				got += "."
			case cast == nil:
				got += "-"
			case cast.Convert == nil:
				got += string("IAE"[cast.Coercion])
			default:
				got += string("iae"[cast.Coercion])
			}
		}
		if got != want[i] {
			t.Errorf("from %s: got %s, want %s", from, got, want[i])
		}
	}
}

func TestComparisonsTakeOneType(t *testing.T) {
	numbers := typesNamed("unknown int2 int4 int8 numeric float4 float8")
	for _, left := range numbers {
		for _, right := range numbers {
			if f, err := functions.Builtin().ResolveOperator("<", left, right); err != nil || f.Args[0] != f.Args[1] {
				t.Errorf("%s < %s: %v, %v", left, right, f, err)
			}
		}
	}
}

func TestCompactArithmeticDoesNotAllocate(t *testing.T) {
	args := []types.Value{types.NewCompactNumeric(150, 2), types.NewCompactNumeric(7, 0)}
	sum, err := functions.Builtin().Resolve("sum", typesNamed("numeric"))
	if err != nil {
		t.Fatal(err)
	}
	total := sum.Aggregate()
	for _, symbol := range []string{"+", "-", "*"} {
		f, err := functions.Builtin().ResolveOperator(symbol, types.Numeric, types.Numeric)
		if err != nil {
			t.Fatal(err)
		}
		allocations := testing.AllocsPerRun(10, func() {
			_, err = f.Scalar(nil, args)
			err = errors.Join(err, total.Add(nil, args[:1]))
		})
		if allocations != 0 || err != nil {
			t.Errorf("%s and sum: %v allocations, %v", symbol, allocations, err)
		}
	}
}

func TestOversizedResultsAreRefused(t *testing.T) {
	long := types.NewString(strings.Repeat("\x01", types.MaxValueSize/64))
	repeated := func(n int) (args []types.Value) {
		for range n {
			args = append(args, long)
		}
		return args
	}
	for name, args := range map[string][]types.Value{
		"concat":    repeated(65),
		"concat_ws": repeated(34),
		"replace":   {long, types.NewString("\x01"), long},
		"to_json":   {types.NewString(strings.Repeat(long.Str(), 11))},
	} {
		f, err := functions.Builtin().Resolve(name, typesNamed(strings.Repeat("text ", len(args))))
		if err == nil {
			_, err = f.Scalar(scalarContext(t.Context()), args)
		}
		if !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := functions.Builtin().Resolve("concat", typesNamed(strings.Repeat("text ", 101))); !sqlerr.Is(err, sqlerr.TooManyArguments) {
		t.Errorf("101 arguments: %v", err)
	}
}

func TestLongCallsCanBeCancelled(t *testing.T) {
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(sqlerr.New(sqlerr.QueryCanceled, "stop"))
	long := strings.Repeat("a", 10_000)
	for _, call := range []string{
		"generate_series(1, 100000)",
		"generate_series(1.0, 100000)",
		"~~('" + long + "', '%ab')",
		"~('" + long + "', '" + long[:1000] + "b')",
		"substring('" + long + "', '" + long[:1000] + "b')",
	} {
		if got := outcomeOf(scalarContext(cancelled), call); got != "error 57014 stop" {
			t.Errorf("%.20s: %.40s", call, got)
		}
	}
}

// notingSession has no settings, and notes what it is asked to do.
type notingSession struct {
	functions.Session
	asked string
}

func (s *notingSession) Setting(name string) (string, error) {
	return "", sqlerr.New(sqlerr.UndefinedObject, "no %s", name)
}

func (s *notingSession) SetSetting(name, value string, local bool) (string, error) {
	s.asked = fmt.Sprint(name, "=", value, " ", local)
	return strings.ToUpper(value), nil
}

func (s *notingSession) Sleep(_ context.Context, d time.Duration) error {
	s.asked = d.String()
	return nil
}

func (s *notingSession) Sequences() functions.Sequences { return notingSequences{session: s} }

type notingSequences struct {
	functions.Sequences
	session *notingSession
}

func (s notingSequences) SetValue(_ context.Context, sequence string, value int64, called bool) error {
	s.session.asked = fmt.Sprint(sequence, "=", value, called)
	return nil
}

func TestSessionFunctions(t *testing.T) {
	for _, c := range []struct{ call, outcome, asked string }{
		{"version()", "text 'PostgreSQL 15.0 (Eddy)'", ""},
		{"current_database()", "name 'postgres'", ""},
		{"session_user()", "name 'clerk'", ""},
		{"current_schema()", "name NULL", ""},
		{"current_setting('a.b')", "error 42704 no a.b", ""},
		{"current_setting('a.b', 't')", "text NULL", ""},
		{"set_config('timezone', 'utc', bool?)", "text 'UTC'", "timezone=utc false"},
		{"pg_sleep(0.25)", "void ''", "250ms"},
		{"pg_sleep('NaN')", "void ''", ""},
		{"pg_sleep('inf')", "void ''", time.Duration(1 << 62).String()},
		{"setval('s', 5)", "int8 5", "s=5 true"},
		{"setval('s', 5, 'f')", "int8 5", "s=5 false"},
	} {
		ctx, session := scalarContext(t.Context()), new(notingSession)
		ctx.SessionUser = schema.NewRole(schema.FirstUserID, "clerk")
		ctx.Session = session
		ctx.Rights = &schema.Rights{Role: ctx.SessionUser}
		ctx.Catalog = schema.NewCatalog(schema.Initial()...)
		ctx.Database = schema.DefaultDatabase
		if got := outcomeOf(ctx, c.call); got != c.outcome || session.asked != c.asked {
			t.Errorf("%s: got %s and asked %q", c.call, got, session.asked)
		}
	}
}

func TestLargeValuesAreRefusedBeforeTheyAreMade(t *testing.T) {
	ctx := scalarContext(t.Context())
	ctx.Memory = memory.NewBudget(2 << 20)
	many := strings.Repeat("a,", 100_000)
	for _, call := range []string{
		"repeat('x', 100000000)",
		"lpad('x', 100000000)",
		"replace('" + many + "', 'a', '" + strings.Repeat("b", 100) + "')",
		"array_fill(1, '{10000000}')",
		"string_to_array('" + many + "', ',')",
		"regexp_split_to_array('" + many + "', ',')",
	} {
		if got := outcomeOf(ctx, call); !strings.HasPrefix(got, "error 53200") {
			t.Errorf("%.30s: got %.60s", call, got)
		}
	}
}
