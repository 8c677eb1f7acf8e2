package jsonpath

import (
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Type is jsonpath.
var Type = typed.Parsed(parse, (*Path).text).Define(types.Type{OID: 4072, ArrayOID: 4073, Name: "jsonpath"}, typed.Forms[*Path]{
	Parse:  func(_ *types.Env, text string) *Path { return parse(text) },
	Format: func(_ *types.Env, p *Path) string { return p.text() },
})

// call is one of a function: of a document, a path, and perhaps variables and whether to be silent.
type call struct {
	evaluation
	root   *node
	silent bool
}

func newCall(ctx *functions.Context, args []types.Value, usesZone bool) *call {
	path := Type.Get(args[1])
	c := &call{root: path.root, silent: len(args) > 3 && args[3].Bool()}
	c.evaluation = evaluation{Context: ctx, strict: path.strict, forgiving: !path.strict, usesZone: usesZone}
	c.document = args[0].Document().Outlined()
	c.current = item{Value: c.document}
	c.variables = jsondoc.Of("{}")
	if len(args) > 2 {
		c.variables = args[2].Document()
	}
	if c.variables.Kind() != jsondoc.Object {
		sqlerr.Abort(sqlerr.New(sqlerr.InvalidParameterValue, "\"vars\" argument is not an object").
			WithDetail("Jsonpath parameters should be encoded as key-value pairs of \"vars\" object."))
	}
	return c
}

func (c *call) check(err error) {
	if err != nil && !c.silent {
		sqlerr.Abort(err)
	}
}

func (c *call) results() []string {
	items, err := c.collect(c.root, false)
	c.check(err)
	return typed.Map(items, func(i item) string { return i.Text })
}

func (c *call) anyResult() types.Value {
	found, err := c.exists(c.root)
	c.check(err)
	if err != nil {
		return types.Null
	}
	return types.NewBool(found)
}

func (c *call) match() types.Value {
	switch result := strings.Join(c.results(), ","); result {
	case "true", "false":
		return types.NewBool(result == "true")
	case "null":
	default:
		c.check(failure("22038", "single boolean result is expected"))
	}
	return types.Null
}

func (c *call) array() types.Value {
	return types.NewJSONB(typed.NewString("[" + strings.Join(c.results(), ", ") + "]").Str())
}

func (c *call) first() types.Value {
	for _, result := range c.results() {
		return types.NewJSONB(result)
	}
	return types.Null
}

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(Type.Type)
	all := typed.Takes(types.JSONB, Type.Type, types.JSONB, types.Bool)
	for symbol, run := range map[string]func(*call) types.Value{"@?": (*call).anyResult, "@@": (*call).match} {
		r.Add(typed.Function(symbol, all[:2], typed.Raw(types.Bool), func(ctx *functions.Context, args []types.Value) types.Value {
			c := newCall(ctx, args, false)
			c.silent = true
			return run(c)
		}))
	}
	for count := 2; count <= len(all); count++ {
		addFunctions(r, all[:count], "", functions.Immutable)
		addFunctions(r, all[:count], "_tz", functions.Stable)
	}
}

func addFunctions(r *functions.Registry, args []*types.Type, suffix string, volatility functions.Volatility) {
	add := func(f functions.Function) {
		f.Name = "jsonb_path_" + f.Name + suffix
		r.NameParameters("target path vars={} silent=false", f.Name)
		r.Add(typed.With(volatility, f))
	}
	scalar := func(name string, result *types.Type, run func(*call) types.Value) {
		add(typed.Function(name, args, typed.Raw(result), func(ctx *functions.Context, args []types.Value) types.Value {
			return run(newCall(ctx, args, suffix != ""))
		}))
	}
	scalar("exists", types.Bool, (*call).anyResult)
	scalar("match", types.Bool, (*call).match)
	scalar("query_array", types.JSONB, (*call).array)
	scalar("query_first", types.JSONB, (*call).first)
	add(typed.Set("query", args, typed.Raw(types.JSONB), func(ctx *functions.Context, args []types.Value) []types.Value {
		return typed.Map(newCall(ctx, args, suffix != "").results(), types.NewJSONB)
	}))
}
