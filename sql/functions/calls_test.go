package functions_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// TestCalls checks each line of testdata/*.calls, which reads "call => outcome".
//
// A call is a function or an operator with its arguments in brackets: 1 is an
// integer, 1.5 a numeric, int8'1' a bigint, 'a' an unknown literal and text?
// a NULL. Semicolons part the rows of an aggregate. An outcome is the type and
// the values, or an error's code and message, as PostgreSQL 16 gives them
// unless it is a refusal or a comment says otherwise. ␤ stands for a newline.
func TestCalls(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.calls")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(script), "\n") {
			if line == "" || strings.HasPrefix(line, "-- ") {
				continue
			}
			call, want, _ := strings.Cut(line, " => ")
			if got := outcomeOf(scalarContext(t.Context()), call); got != want {
				t.Errorf("%s:%d: %s\n got %s\nwant %s", path, i+1, call, got, want)
			}
		}
	}
}

func scalarContext(cancel context.Context) *functions.Context {
	return &functions.Context{Env: types.NewEnv(time.UTC), Cancel: cancel}
}

func outcomeOf(ctx *functions.Context, call string) string {
	f, values, err := runCall(ctx, call)
	if err != nil {
		return "error " + string(sqlerr.From(err).Code) + " " + err.Error()
	}
	outcome := f.Result.Name
	for _, v := range values {
		switch v.Kind() {
		case types.KindNull:
			outcome += " NULL"
		case types.KindString:
			outcome += " '" + strings.ReplaceAll(v.Str(), "\n", "␤") + "'"
		default:
			outcome += " " + f.Result.Text(&ctx.Env, v)
		}
	}
	return outcome
}

var argumentSyntax = regexp.MustCompile(`(\w*)(?:'([^']*)'|(\?))|(-?[\d.]+)|;`)

type literalArgument struct {
	t    *types.Type
	text string
	null bool
}

func literalRows(list string) [][]literalArgument {
	rows := make([][]literalArgument, 1)
	for _, m := range argumentSyntax.FindAllStringSubmatch(list, -1) {
		arg := literalArgument{types.ByName(m[1]), strings.ReplaceAll(m[2], "␤", "\n") + m[4], m[3] != ""}
		switch _, notInteger := strconv.ParseInt(m[4], 10, 32); {
		case m[0] == ";":
			rows = append(rows, nil)
			continue
		case m[4] != "" && notInteger == nil:
			arg.t = types.Int4
		case m[4] != "":
			arg.t = types.Numeric
		case m[1] == "":
			arg.t = types.Unknown
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], arg)
	}
	return rows
}

func (a literalArgument) as(ctx *functions.Context, to *types.Type) (types.Value, error) {
	if a.null {
		return types.Null, nil
	}
	v, err := a.t.Parse(&ctx.Env, a.text)
	if err != nil || a.t == to {
		return v, err
	}
	if convert := functions.Builtin().FindCast(a.t, to, functions.Explicit).Convert; convert != nil {
		return convert(ctx, []types.Value{v})
	}
	return v, nil
}

func runCall(ctx *functions.Context, call string) (f *functions.Function, values []types.Value, err error) {
	name, list, _ := strings.Cut(call, "(")
	rows := literalRows(list)
	var argTypes []*types.Type
	for _, arg := range rows[0] {
		argTypes = append(argTypes, arg.t)
	}
	if 'a' <= name[0] && name[0] <= 'z' {
		f, err = functions.Builtin().Resolve(name, argTypes)
	} else {
		f, err = functions.Builtin().ResolveOperator(name, argTypes...)
	}
	if err != nil {
		return nil, nil, err
	}
	var inputs [][]types.Value
	for _, row := range rows {
		args, skipped := make([]types.Value, len(row)), false
		for i, arg := range row {
			args[i], err = arg.as(ctx, f.Args[i])
			if err != nil {
				return nil, nil, err
			}
			skipped = skipped || arg.null && !f.CalledOnNull
		}
		if !skipped {
			inputs = append(inputs, args)
		}
	}
	values, err = applyTo(ctx, f, inputs)
	return f, values, err
}

func applyTo(ctx *functions.Context, f *functions.Function, inputs [][]types.Value) (values []types.Value, err error) {
	var result types.Value
	switch {
	case f.Aggregate != nil:
		accumulator := f.Aggregate()
		for _, args := range inputs {
			if err := accumulator.Add(ctx, args); err != nil {
				return nil, err
			}
		}
		result, err = accumulator.Result(ctx)
	case len(inputs) == 0:
	case f.Generator != nil:
		err = f.Generator(ctx, inputs[0], func(v types.Value) error {
			values = append(values, v)
			return nil
		})
		return values, err
	case f.Comparison != 0:
		result = types.NewBool(f.Comparison.Holds(f.Args[0].Order.Compare(inputs[0][0], inputs[0][1])))
	default:
		result, err = f.Scalar(ctx, inputs[0])
	}
	return []types.Value{result}, err
}
