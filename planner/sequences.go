package planner

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

var sequenceFunctions = []string{"nextval", "currval", "setval"}

func takesSequence(node *pg.FuncCall) bool {
	name, builtin := builtinName(node.Funcname)
	return builtin && len(node.Args) > 0 && slices.Contains(sequenceFunctions, name)
}

// sequenceCall binds a call whose first argument is a regclass, which is passed as
// its text. A constant is looked up now, and passed as its OID.
func (b *binder) sequenceCall(s *scope, node *pg.FuncCall) (*plan.Expr, error) {
	if err := handles(node, "funcname", "args", "funcformat"); err != nil {
		return nil, err
	}
	nodes := slices.Clone(node.Args)
	if cast := nodes[0].GetTypeCast(); cast != nil {
		if name, builtin := builtinName(cast.TypeName.Names); builtin && name == "regclass" {
			nodes[0] = cast.Arg
		}
	}
	args, err := b.exprs(s, nodes)
	if err != nil {
		return nil, err
	}
	if written := nodes[0].GetAConst().GetSval(); written != nil && (!b.stored || b.meant(written.Sval) != nil) {
		args[0], err = b.sequenceConstant(written.Sval, locationOf(nodes[0]))
		if err != nil {
			return nil, err
		}
	}
	if t := args[0].Type; t == types.RegClass || t == types.OID {
		args[0], err = b.implicitly(args[0], types.OID)
		if err == nil {
			args[0], err = b.cast(args[0], types.Text, types.NoModifier, functions.Explicit)
		}
		if err != nil {
			return nil, err
		}
	}
	name, _ := builtinName(node.Funcname)
	function, err := functions.Resolve(name, typesOf(args))
	if err != nil {
		return nil, err
	}
	return b.apply(function, args)
}

func (b *binder) sequenceConstant(written string, offset int) (*plan.Expr, error) {
	if meant := b.meant(written); meant != nil {
		return oidText(meant), nil
	}
	parts, err := parser.SplitIdentifiers(written, '.')
	if _, notNumber := strconv.Atoi(written); notNumber == nil || err != nil || len(parts) == 0 || len(parts) > 2 {
		return plan.NewConst(types.Text, types.NewString(written)), nil //nolint:nilerr // the call reports it
	}
	parts = append([]string{""}, parts...)
	ref := reference{schema.Name{Database: b.Database, Schema: parts[len(parts)-2], Name: parts[len(parts)-1]}, offset}
	object, _ := b.find(ref)
	if object == nil {
		return nil, ref.undefined()
	}
	b.mention(object, written, offset)
	return oidText(object), nil
}

func oidText(object schema.Object) *plan.Expr {
	return plan.NewConst(types.Text, types.NewString(strconv.Itoa(int(object.Head().ID))))
}

// sequenceRow reads a sequence as a table of one row.
func (b *binder) sequenceRow(sequence *schema.Sequence, alias *pg.Alias) (source, error) {
	b.plan.Unrepeatable = "sequence " + sequence.Name.Name
	r := &relation{name: sequence.Name.Name, schema: sequence.Schema}
	node := &plan.Values{Rows: make([][]*plan.Expr, 1)}
	for _, column := range functions.SequenceColumns {
		value, err := b.apply(column, []*plan.Expr{oidText(sequence)})
		if err != nil {
			return source{}, err
		}
		ref := b.newColumn(value.Type, types.NoModifier, origin{})
		node.Rows[0], node.Columns = append(node.Rows[0], value), append(node.Columns, ref.Column)
		r.columns = append(r.columns, output{column.Name, ref})
	}
	return b.aliased(node, r, alias)
}
