package modules

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var registry = sync.OnceValue(func() *functions.Registry {
	functions.Install(Add)
	return functions.Builtin()
})

// isOwn reports whether a function belongs to an extension or takes a module's type, and needs no more than its arguments.
func isOwn(f *functions.Function) bool {
	ownTypes := []string{"tsvector", "tsquery", "jsonpath", "regconfig", "inet", "cidr", "varbit", "money", "int4range", "nummultirange"}
	hasOwnType := slices.ContainsFunc(f.Args, func(t *types.Type) bool { return slices.Contains(ownTypes, t.Name) })
	return f.Scalar != nil && f.Volatility <= functions.Stable && (f.Extension != "" || hasOwnType) &&
		!slices.ContainsFunc(f.Args, (*types.Type).IsPlaceholder)
}

// FuzzCalls gives each function whichever of the inputs its arguments' types can read. It may fail, but not with an internal error.
func FuzzCalls(f *testing.F) {
	f.Add(`The <b>fat</b> rats' e-mail: a@b.org, http://x.y/z?q=1 -2.5e3`, `fat & !(rat:* <-> "x") or -y`, "3")
	f.Add(`{"a": [1, "2024-01-02", {"b": null}]}`, `$.a[*] ? (@.datetime() > "2020-01-01".datetime() || exists(@.b))`, "{}")
	f.Add("a.b.c", "*{1,}.c", "-1")
	f.Add("a=>1, b=>NULL", "{a,NULL}", "é")
	f.Add("10.0.0.0/8", "[1,4)", "{[1,2],[4,)}")
	f.Add("[1,2]", "0101", "2147483647")
	var list []*functions.Function
	for _, function := range registry().All() {
		if isOwn(function) {
			list = append(list, function)
		}
	}
	f.Fuzz(func(t *testing.T, a, b, c string) {
		cancel, stop := context.WithTimeoutCause(t.Context(), 10*time.Second, sqlerr.New(sqlerr.QueryCanceled, "too slow"))
		defer stop()
		ctx := &functions.Context{Env: types.NewEnv(time.UTC), Cancel: cancel}
		for _, function := range list {
			args, readable := readArguments(ctx, function, []string{a, b, c, a, b, c})
			if !readable {
				continue
			}
			v, err := function.Scalar(ctx, args)
			if err != nil && sqlerr.Is(sqlerr.From(err), sqlerr.InternalError) {
				t.Errorf("%s: %v", function.Signature(), err)
			}
			if err == nil && !v.IsNull() && types.CheckText(function.Result.Text(&ctx.Env, v)) != nil {
				t.Errorf("%s gave text that is not UTF-8", function.Signature())
			}
		}
	})
}

func readArguments(ctx *functions.Context, f *functions.Function, inputs []string) (args []types.Value, readable bool) {
	for i, t := range f.Args {
		if t == textsearch.ConfigurationType.Type {
			args = append(args, types.NewInt(int64(textsearch.Configurations[len(inputs[0])%len(textsearch.Configurations)].ID)))
		}
		for _, input := range inputs[i%3:] {
			v, err := t.Parse(&ctx.Env, strings.ToValidUTF8(strings.ReplaceAll(input, "\x00", ""), ""))
			if err == nil && len(args) == i {
				args = append(args, v)
			}
		}
		if len(args) == i {
			return nil, false
		}
	}
	return args, true
}

func TestDeepNestingIsRefused(t *testing.T) {
	registry()
	const depth = 1_000_000
	env := types.NewEnv(time.UTC)
	for _, typ := range []*types.Type{types.ByName("tsquery"), types.ByName("jsonpath"), types.OfExtension("ltxtquery")} {
		for _, opening := range []string{"(", "!", "!(", "-", "$[", "$?("} {
			_, err := typ.Parse(&env, strings.Repeat(opening, depth)+"1"+strings.Repeat(")", depth))
			if err == nil && opening != "-" && opening != "$[" || sqlerr.Is(err, sqlerr.InternalError) {
				t.Errorf("%s with many %q: got %v", typ, opening, err)
			}
		}
	}
}
