package deparse

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// operator is what a symbol means at one place.
type operator struct {
	// written has the operator's schema, if the reader's search path would find another.
	written string
	// operands are the types that it takes. One that is not known is the zero Type.
	operands []Type
}

func bare(symbol string) schema.Name { return schema.Name{Name: symbol} }

func operatorName(nodes []*pg.Node) schema.Name {
	name := bare(lastWord(nodes))
	if len(nodes) > 1 {
		name.Schema = word(nodes[len(nodes)-2])
	}
	return name
}

func (w *Writer) operatorOn(name schema.Name, nodes ...*pg.Node) operator {
	actual := make([]Type, len(nodes))
	for i, node := range nodes {
		if !isRow(nodes...) {
			actual[i] = w.typeOf(node)
		}
	}
	return w.operator(name, actual...)
}

func (w *Writer) operator(name schema.Name, actual ...Type) operator {
	call, known := callOn(actual)
	if !known {
		return operator{name.Name, make([]Type, len(actual))}
	}
	chosen, _ := w.Functions.ChooseOperator(w.Operators, name, call) // as it was when it was bound
	resolved := operator{name.Name, w.operandsOf(chosen, name.Name, call)}
	call, known = callOn(resolved.operands)
	if !known {
		return resolved
	}
	reader := functions.OperatorScope{Catalog: w.Context.Catalog, Database: w.Context.Database, SearchPath: w.Context.SearchPath}
	if found, _ := functions.Builtin().ChooseOperator(reader, bare(name.Name), call); found != chosen {
		namespace := schema.PGCatalog
		if chosen != nil {
			namespace = quote(chosen.Schema)
		}
		resolved.written = "OPERATOR(" + namespace + "." + name.Name + ")"
	}
	if f, err := w.Functions.ResolveOperator(name.Name, call.Args...); chosen == nil && err == nil && f.Extension != "" {
		if qualifier := w.Context.ExtensionQualifier(f.Extension); qualifier != "" {
			resolved.written = "OPERATOR(" + qualifier + name.Name + ")"
		}
	}
	return resolved
}

func callOn(operands []Type) (call functions.Call, known bool) {
	for _, t := range operands {
		if t.Type == nil {
			return call, false
		}
		call.Args = append(call.Args, t.Type)
		call.Domains = append(call.Domains, t.Domain)
	}
	return call, true
}

// operandsOf returns the types that a user's operator takes or, for nil, the built-in one.
func (w *Writer) operandsOf(chosen *schema.Operator, symbol string, call functions.Call) []Type {
	operands := make([]Type, len(call.Args))
	if chosen == nil {
		for i, t := range w.builtinOperands(symbol, call.Args) {
			operands[i] = plain(t)
		}
		return operands
	}
	function, err := w.Functions.Referred(w.Context.Catalog, chosen.Function, call.Args)
	for i := 0; err == nil && i < len(operands); i++ {
		operands[i] = Type{function.Args[i], types.NoModifier, chosen.Operands[i].Domain}
	}
	return operands
}

// asOperand is converted for a type that may be a domain.
func (w *Writer) asOperand(node *pg.Node, t Type) phrase {
	switch {
	case t.Domain == 0:
		return w.converted(node, t.Type)
	case t.Domain == w.typeOf(node).Domain:
		return w.expr(node)
	}
	return w.cast(w.converted(node, t.Type), t.Type, t)
}

func itemOf(array Type) Type {
	if array.Type == nil {
		return Type{}
	}
	domain, isArray := array.Domain.Element()
	if !isArray {
		domain = 0
	}
	return Type{array.Innermost(), types.NoModifier, domain}
}

func arrayOf(item Type) Type {
	if item.Type == nil {
		return Type{}
	}
	array := plain(item.Array)
	if item.Domain != 0 {
		array.Domain = schema.ArrayOf(item.Domain)
	}
	return array
}
