package query

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
)

// inlineSet returns the query of a SQL function that returns a set, with the columns that the call would have.
// It returns nil if the function must be called.
func (b *FromBinder) inlineSet(call rangeCall) (selected *scope.Selection, err error) {
	in := b.exprs.Calls.Inlining(call.expr)
	if in == nil {
		return nil, nil
	}
	routine := call.routine()
	if !routine.ReturnsSet || routine.Strict || routine.Volatility == schema.Volatile {
		return nil, nil
	}
	if isLateral := !plan.UsageOf(call.expr.Args...).Free().Empty(); isLateral && hasWith(in.Select) {
		return nil, nil // a WITH query would keep its rows from one outer row to the next
	}
	trial := b.NewTrial(b.Request)
	fits := in.Try(trial.names, func() (plan.Usage, bool) {
		tried, err := trial.From.resultOf(call, in.Select)
		if tried == nil || err != nil {
			return plan.Usage{}, false
		}
		return plan.UsageOfNode(&plan.Filter{Input: tried.Node, Conditions: scope.ExprsOf(tried.Outputs)}), true
	})
	if !fits {
		return nil, nil
	}
	err = in.Bind(func() (err error) {
		selected, err = b.resultOf(call, in.Select)
		return err
	})
	return selected, err
}

func hasWith(stmt *pg.SelectStmt) (found bool) {
	parser.Visit(stmt, func(message proto.Message) {
		_, isWith := message.(*pg.WithClause)
		found = found || isWith
	})
	return found
}

// resultOf binds a function's query, and converts its outputs to the call's columns. It returns nil if they do not fit.
func (b *FromBinder) resultOf(call rangeCall, stmt *pg.SelectStmt) (*scope.Selection, error) {
	selected, err := b.TypedSelect(nil, stmt)
	if err != nil {
		return nil, err
	}
	outputs := selected.Outputs
	columns := b.columnsOf(call)
	if t := call.expr.Type; len(outputs) == 1 && t.IsRecord() && outputs[0].Expr.Type.IsRecord() {
		return nil, nil // which may be the whole result, or its one field
	}
	if len(outputs) != len(columns) {
		return nil, nil
	}
	for i, column := range columns {
		e, err := b.coerce.Convert(outputs[i].Expr, column.Type.Type, column.Modifier, functions.Assignment)
		if e == nil || err != nil {
			return nil, err
		}
		if column.Domain != 0 && e.Domain != column.Domain {
			e, err = b.domains.Check(e, column.Domain)
		}
		if err != nil {
			return nil, err
		}
		e = plan.NewExpr(plan.Relabel, e.Type, e)
		e.Modifier = column.Modifier
		e.Domain = column.Domain
		e.Collation.Name = cmp.Or(column.Collation, e.Type.Collation())
		outputs[i] = scope.Output{Name: column.Name, Expr: e}
	}
	return &scope.Selection{Node: selected.Node, Outputs: outputs}, nil
}

// columnsOf returns the columns that a call of a stored function has in FROM.
func (b *FromBinder) columnsOf(call rangeCall) (columns []schema.Column) {
	t := call.expr.Type
	if !t.IsRecord() {
		return []schema.Column{schema.NewColumn(call.columnName(), t)}
	}
	declared := slices.Concat(call.domains, call.outputDomains())
	for i, field := range t.Fields {
		column := schema.Column{Name: field.Name, Type: field.Type, Modifier: field.Modifier, Collation: field.Collation}
		column.Domain = b.domains.OfField(t, field.Name)
		if declared != nil {
			column.Domain = declared[i]
		}
		columns = append(columns, column)
	}
	return columns
}
