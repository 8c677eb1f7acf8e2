package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// jsonBinder binds SQL/JSON's constructors and IS JSON.
type jsonBinder struct{ *Binder }

// jsonConstruction is what the five parse nodes of the SQL/JSON constructors say.
type jsonConstruction struct {
	functions.JSONConstructor
	args    []*pg.JsonValueExpr // an object's keys and values alternate
	query   *pg.Node            // gives the values of args[0], for JSON_ARRAY(SELECT ...)
	clauses *pg.JsonAggConstructor
	output  *pg.JsonOutput
}

func jsonConstructionOf(node *pg.Node) (c jsonConstruction) {
	addPair := func(pair *pg.JsonKeyValue) { c.args = append(c.args, &pg.JsonValueExpr{RawExpr: pair.Key}, pair.Value) }
	switch n := node.Node.(type) {
	case *pg.Node_JsonObjectConstructor:
		object := n.JsonObjectConstructor
		c.Object = true
		c.AbsentOnNull = object.AbsentOnNull
		c.UniqueKeys = object.Unique
		c.output = object.Output
		for _, pair := range object.Exprs {
			addPair(pair.GetJsonKeyValue())
		}
	case *pg.Node_JsonArrayConstructor:
		c.AbsentOnNull, c.output = n.JsonArrayConstructor.AbsentOnNull, n.JsonArrayConstructor.Output
		for _, value := range n.JsonArrayConstructor.Exprs {
			c.args = append(c.args, value.GetJsonValueExpr())
		}
	case *pg.Node_JsonArrayQueryConstructor:
		array := n.JsonArrayQueryConstructor
		c.AbsentOnNull = array.AbsentOnNull
		c.output = array.Output
		c.query = array.Query
		c.args = []*pg.JsonValueExpr{{Format: array.Format}}
	case *pg.Node_JsonObjectAgg:
		c.Object = true
		c.AbsentOnNull = n.JsonObjectAgg.AbsentOnNull
		c.UniqueKeys = n.JsonObjectAgg.Unique
		c.clauses = n.JsonObjectAgg.Constructor
		addPair(n.JsonObjectAgg.Arg)
	case *pg.Node_JsonArrayAgg:
		c.AbsentOnNull = n.JsonArrayAgg.AbsentOnNull
		c.clauses = n.JsonArrayAgg.Constructor
		c.args = []*pg.JsonValueExpr{n.JsonArrayAgg.Arg}
	}
	if c.clauses != nil {
		c.output = c.clauses.Output
	}
	c.Aggregate = c.clauses != nil || c.query != nil
	return c
}

func (c jsonConstruction) keyword() string {
	if c.query != nil {
		return "json_array"
	}
	return c.Name()
}

func (b *jsonBinder) constructJSON(s *scope.Scope, c jsonConstruction) (*plan.Expr, error) {
	args, rows, err := b.jsonArguments(s, c)
	if err != nil {
		return nil, err
	}
	returned, modifier := types.JSON, types.NoModifier
	if c.output != nil {
		returned, modifier, err = b.jsonOutput(c.output)
		if err != nil {
			return nil, err
		}
	} else if slices.Contains(build.TypesOf(args), types.JSONB) {
		returned = types.JSONB
	}
	built := types.JSON
	if returned == types.JSONB {
		built = returned
	}
	e, err := b.overloads.Apply(c.Function(build.TypesOf(args), built), args)
	switch {
	case err != nil:
	case c.query != nil:
		result := b.NewColumn(built, types.NoModifier)
		calls := []plan.AggregateCall{{Column: result.Column, Function: e.Function, Args: e.Args}}
		e = plan.NewExpr(plan.Subquery, built)
		b.AttachSubquery(e, &plan.Aggregate{Input: rows, Calls: calls}, result)
	case c.Aggregate:
		clauses := c.clauses
		call := &pg.FuncCall{AggFilter: clauses.AggFilter, AggOrder: clauses.AggOrder, Over: clauses.Over, Location: clauses.Location}
		if call.Over != nil {
			e, err = b.Windows.windowCall(s, call, e)
		} else {
			e, err = b.Calls.aggregate(s, call, e)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case returned == types.Bytea:
		return b.throughUTF8("convert_to", e, types.Text)
	}
	return b.coerce.Cast(e, returned, modifier, functions.Explicit)
}

// jsonArguments also returns the rows that they read, if c has a query.
func (b *jsonBinder) jsonArguments(s *scope.Scope, c jsonConstruction) (args []*plan.Expr, rows plan.Node, err error) {
	args, err = syntax.Each(c.args, func(arg *pg.JsonValueExpr) (*plan.Expr, error) {
		if c.query == nil {
			e, err := b.Bind(s, arg.RawExpr)
			if err != nil {
				return nil, err
			}
			return b.formatted(e, arg.Format)
		}
		inner, err := b.Subqueries.Select(s, &pg.SubLink{Subselect: c.query})
		if err != nil {
			return nil, err
		}
		if len(inner.Outputs) != 1 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column")
		}
		p := b.NewProjection(inner.Node)
		value := p.Column(inner.Outputs[0].Expr)
		rows = p.Finish()
		return b.formatted(value, arg.Format)
	})
	return args, rows, err
}

// formatted reads a value that is marked FORMAT JSON as a document.
func (b *jsonBinder) formatted(e *plan.Expr, format *pg.JsonFormat) (*plan.Expr, error) {
	e, err := b.coerce.DefaultToText(e)
	switch {
	case err != nil || format.GetFormatType() != pg.JsonFormatType_JS_FORMAT_JSON:
		return e, err
	case format.Encoding != pg.JsonEncoding_JS_ENC_DEFAULT && e.Type != types.Bytea:
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type").
			At(int(format.Location))
	case format.Encoding > pg.JsonEncoding_JS_ENC_UTF8:
		return nil, sqlerr.Unsupported("JSON in an encoding other than UTF8").At(int(format.Location))
	case e.Type == types.JSON || e.Type == types.JSONB:
		return e, nil
	case e.Type == types.Bytea:
		e, err = b.throughUTF8("convert_from", e, types.Bytea)
		if err != nil {
			return nil, err
		}
	case e.Type.Category != types.CategoryString:
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot use non-string types with explicit FORMAT JSON clause").
			At(int(format.Location))
	}
	return b.coerce.Cast(e, types.JSON, types.NoModifier, functions.Explicit)
}

// throughUTF8 calls a function between text and bytea, with e cast to the type it takes.
func (b *jsonBinder) throughUTF8(name string, e *plan.Expr, takes *types.Type) (*plan.Expr, error) {
	e, err := b.coerce.Cast(e, takes, types.NoModifier, functions.Explicit)
	if err != nil {
		return nil, err
	}
	args := []*plan.Expr{e, plan.NewConst(types.Text, types.NewString("UTF8"))}
	function, err := b.Functions.Resolve(name, build.TypesOf(args))
	if err != nil {
		return nil, err
	}
	return b.overloads.Apply(function, args)
}

func (b *jsonBinder) jsonOutput(output *pg.JsonOutput) (*types.Type, types.Modifier, error) {
	t, modifier, err := b.names.ResolveType(output.TypeName)
	switch format := output.Returning.GetFormat(); {
	case err != nil || format.GetFormatType() != pg.JsonFormatType_JS_FORMAT_JSON:
	case format.Encoding != pg.JsonEncoding_JS_ENC_DEFAULT && t != types.Bytea:
		err = sqlerr.New(sqlerr.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types").At(int(format.Location))
	case format.Encoding > pg.JsonEncoding_JS_ENC_UTF8:
		err = sqlerr.Unsupported("JSON in an encoding other than UTF8").At(int(format.Location))
	}
	return t, modifier, err
}

var jsonItemKinds = map[pg.JsonValueType][]jsondoc.Kind{
	pg.JsonValueType_JS_TYPE_ANY:    {jsondoc.Null, jsondoc.String, jsondoc.Number, jsondoc.Boolean, jsondoc.Array, jsondoc.Object},
	pg.JsonValueType_JS_TYPE_SCALAR: {jsondoc.Null, jsondoc.String, jsondoc.Number, jsondoc.Boolean},
	pg.JsonValueType_JS_TYPE_ARRAY:  {jsondoc.Array},
	pg.JsonValueType_JS_TYPE_OBJECT: {jsondoc.Object},
}

func (b *jsonBinder) isJSON(s *scope.Scope, node *pg.JsonIsPredicate) (*plan.Expr, error) {
	e, err := b.Bind(s, node.Expr)
	switch {
	case err != nil || e.Type == types.JSON || e.Type == types.JSONB:
	case e.Type == types.Bytea:
		e, err = b.throughUTF8("convert_from", e, types.Bytea)
	case e.Type == types.Unknown || e.Type.Category == types.CategoryString:
		e, err = b.coerce.Implicit(e, types.Text)
	default:
		err = sqlerr.New(sqlerr.DatatypeMismatch, "cannot use type %s in IS JSON predicate", e.Type)
	}
	if err != nil {
		return nil, err
	}
	return b.overloads.Apply(functions.IsJSON(e.Type, jsonItemKinds[node.ItemType], node.UniqueKeys), []*plan.Expr{e})
}
