package deparse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// storedCall writes the name and the arguments of a call of a stored routine. As in PostgreSQL, variadic ones are gathered in an array.
func (w *Writer) storedCall(noted Call, node *pg.FuncCall) (name string, args []phrase) {
	w.keepsDomains = false
	call := functions.Call{Variadic: node.FuncVariadic || noted.Spread, WithOutputs: noted.Routine.Kind == schema.Procedure}
	for i, arg := range node.Args {
		position := noted.Parameters[i]
		t := noted.typeOfParameter(position)
		label := arg.GetNamedArgExpr().GetName()
		call.Args = append(call.Args, t.Type.Type)
		call.Domains = append(call.Domains, t.Domain)
		call.Names = append(call.Names, label)
		if noted.Spread && noted.Routine.Parameters[position].Mode == schema.Variadic {
			items := join(node.Args[i:], ", ", func(item *pg.Node) string { return w.passed(item, t.Item(), false).text })
			args = append(args, phrase{"VARIADIC ARRAY[" + items + "]", atom})
			break
		}
		if label != "" {
			arg = arg.GetNamedArgExpr().Arg
		}
		p := w.passed(arg, t, noted.Routine.Parameters[position].Type.IsPlaceholder())
		p.text = when(node.FuncVariadic && i == len(node.Args)-1, "VARIADIC ") + when(label != "", quote(label)+" => ") + p.text
		args = append(args, p)
	}
	if strings.Join(call.Names, "") == "" {
		call.Names = nil
	}
	return w.routineName(noted.Routine, call), args
}

func (c Call) typeOfParameter(position int) schema.DeclaredType {
	return schema.Declare(c.Types[position], c.Routine.Parameters[position].Domain)
}

// passed writes an argument with the cast to its parameter's type, so that it picks the same overload when it is read again.
func (w *Writer) passed(node *pg.Node, to schema.DeclaredType, isPlaceholder bool) phrase {
	from, t := w.typeOf(node), to.Type.Type
	switch {
	case to.Domain != 0 && from.Domain == to.Domain, isPlaceholder && from.Type == t:
		return w.expr(node)
	case to.Domain != 0:
		return w.cast(w.unconverted(node, plain(t)), from.Type, Type{Type: t, Modifier: types.NoModifier, Domain: to.Domain})
	case isRow(node) && t.IsComposite():
		return phrase{w.row(node.GetRowExpr().Args, t.Fields) + "::" + w.typeName(plain(t)), atom}
	}
	return w.converted(node, t)
}

// routineName adds the schema unless the reader's search path gives a call that very routine.
func (w *Writer) routineName(routine *schema.Routine, call functions.Call) string {
	name := quote(routine.Name.Name)
	if match, _ := w.choose(routine.Name.Name, call); match != nil && match.Routine.ID == routine.ID {
		return name
	}
	if routine.Temporary() && slices.Contains(w.Context.SearchPath, routine.Schema) {
		return schema.TemporaryAlias + "." + name
	}
	return quote(routine.Schema) + "." + name
}

// isHidden reports whether the reader's search path has a routine that would take over a call of a built-in function.
func (w *Writer) isHidden(name string, args []*types.Type) bool {
	match, ambiguous := w.choose(name, functions.Call{Args: args, Domains: make([]schema.ID, len(args))})
	return match != nil || ambiguous
}

func (w *Writer) choose(name string, call functions.Call) (match *functions.Match, ambiguous bool) {
	overloads := functions.Overloads{Builtin: name}
	ctx := w.Context
	overloads.Routines, overloads.BuiltinAt = ctx.Catalog.SearchRoutines(schema.Name{Database: ctx.Database, Name: name}, ctx.SearchPath)
	if overloads.Routines == nil {
		return nil, false
	}
	return functions.Builtin().ChooseRoutine(call, overloads)
}

// fieldCall writes value.name as the call that it is. It reports false if the name is a field's.
func (w *Writer) fieldCall(name *pg.Node, value string) (string, bool) {
	noted, ok := w.Calls[name]
	if !ok {
		return "", false
	}
	t := noted.typeOfParameter(noted.Parameters[0])
	if noted.Spread {
		t = t.Item()
	}
	call := functions.Call{Args: []*types.Type{t.Type.Type}, Domains: []schema.ID{t.Domain}}
	return w.routineName(noted.Routine, call) + "(" + value + ")", true
}

// rowCall is fieldCall for relation.name.
func (w *Writer) rowCall(ref *pg.ColumnRef) (string, bool) {
	name := ref.Fields[len(ref.Fields)-1]
	if _, ok := w.Calls[name]; !ok {
		return "", false
	}
	return w.fieldCall(name, w.column(Column{Source: w.Columns[ref][0].Source, Ordinal: -1}))
}

// isColumns reports whether a reference, which may be nil, stands for columns and not for a call.
func (w *Writer) isColumns(ref *pg.ColumnRef) bool {
	return ref != nil && w.Calls[ref.Fields[len(ref.Fields)-1]].Match == nil
}
