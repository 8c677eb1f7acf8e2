package expr

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

var sequenceFunctions = []string{"nextval", "currval", "setval"}

func takesSequence(node *pg.FuncCall) bool {
	name, builtin := syntax.BuiltinName(node.Funcname)
	return builtin && len(node.Args) > 0 && slices.Contains(sequenceFunctions, name)
}

// sequenceCall binds a call whose first argument is a regclass, which is passed as
// its text. A constant is looked up now, and passed as its OID.
func (b *CallBinder) sequenceCall(s *scope.Scope, node *pg.FuncCall) (*plan.Expr, error) {
	if err := syntax.RefuseOtherFields(node, "funcname", "args", "funcformat"); err != nil {
		return nil, err
	}
	nodes := slices.Clone(node.Args)
	if cast := nodes[0].GetTypeCast(); cast != nil {
		if name, builtin := syntax.BuiltinName(cast.TypeName.Names); builtin && name == "regclass" {
			nodes[0] = cast.Arg
		}
	}
	args, err := b.BindAll(s, nodes)
	if err != nil {
		return nil, err
	}
	written := nodes[0].GetAConst().GetSval()
	if written != nil && b.literals.OnLiteral != nil { // to which it is a regclass, whatever it is passed as
		name := plan.NewConst(types.RegClass, types.Null)
		name.Offset = syntax.LocationOf(nodes[0])
		b.literals.OnLiteral(written.Sval, name)
	}
	if written != nil && (b.names.SearchesNames() || b.names.StoredMeaning(written.Sval) != nil) {
		args[0], err = b.sequenceConstant(written.Sval, syntax.LocationOf(nodes[0]))
		if err != nil {
			return nil, err
		}
	}
	if t := args[0].Type; t == types.RegClass || t == types.OID {
		args[0], err = b.coerce.Implicit(args[0], types.OID)
		if err == nil {
			args[0], err = b.coerce.Cast(args[0], types.Text, types.NoModifier, functions.Explicit)
		}
		if err != nil {
			return nil, err
		}
	}
	name, _ := syntax.BuiltinName(node.Funcname)
	function, err := b.Functions.Resolve(name, build.TypesOf(args))
	if err != nil {
		return nil, err
	}
	return b.overloads.Apply(function, args)
}

func (b *CallBinder) sequenceConstant(written string, offset int) (*plan.Expr, error) {
	if meant := b.names.StoredMeaning(written); meant != nil {
		return build.OIDText(meant), nil
	}
	parts, err := parser.SplitIdentifiers(written, '.')
	if _, notNumber := strconv.Atoi(written); notNumber == nil || err != nil || len(parts) == 0 || len(parts) > 2 {
		return plan.NewConst(types.Text, types.NewString(written)), nil //nolint:nilerr // the call reports it
	}
	parts = append([]string{""}, parts...)
	ref := lookup.Reference{Name: schema.Name{Database: b.Database, Schema: parts[len(parts)-2], Name: parts[len(parts)-1]}, Offset: offset}
	object, _ := b.names.Find(ref)
	if object == nil {
		return nil, ref.NotFound()
	}
	b.names.Mentions.Add(object, written, offset)
	return build.OIDText(object), nil
}
