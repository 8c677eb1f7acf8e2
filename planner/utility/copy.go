package utility

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/bind/write"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func (p *planner) copy(stmt *pg.CopyStmt) (statement plan.Statement, err error) {
	if stmt.Filename != "" || stmt.IsProgram {
		return nil, sqlerr.Unsupported("COPY with a file or program on the server").WithHint("Use STDIN or STDOUT, as psql's \\copy does.")
	}
	p.Body = nil // COPY sees no variables
	formatFor := func(columns []copyformat.Column) (*copyformat.Format, error) { return copyFormat(stmt, columns) }
	if stmt.IsFrom {
		statement, err = p.Writes.CopyFrom(stmt, formatFor)
	} else {
		statement, err = p.copyTo(stmt)
	}
	p.Plan.Tag = "COPY"
	p.Plan.Result = nil
	return statement, err
}

func (p *planner) copyTo(stmt *pg.CopyStmt) (*plan.CopyTo, error) {
	source, err := p.copySource(stmt)
	if err != nil {
		return nil, err
	}
	if p.Plan.Result == nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	columns := make([]copyformat.Column, len(p.Plan.Result))
	for i, column := range p.Plan.Result {
		columns[i] = copyformat.Column{Name: column.Name, Type: column.Type}
	}
	format, err := copyFormat(stmt, columns)
	return &plan.CopyTo{Source: source, Format: format}, err
}

func (p *planner) copySource(stmt *pg.CopyStmt) (plan.Statement, error) {
	switch {
	case stmt.Query == nil:
		return p.copiedTable(stmt)
	case syntax.IntoClause(stmt.Query.GetSelectStmt()) != nil:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY (SELECT INTO) is not supported")
	}
	return p.QueryOrWrite(stmt.Query)
}

func (p *planner) copiedTable(stmt *pg.CopyStmt) (plan.Statement, error) {
	stmt.Relation.Inh = false // COPY reads only the table itself
	from, err := p.Queries.From.NamedRelation(stmt.Relation)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	scan, isTable := from.Node.(*plan.Scan)
	if !isTable || p.Names.NamesView(stmt.Relation) {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot copy from view \"%s\"", stmt.Relation.Relname).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	if scan.Table.IsPartitioned() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot copy from partitioned table \"%s\"", stmt.Relation.Relname).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	ordinals, err := write.CopyOrdinals(scan.Table, syntax.Words(stmt.Attlist))
	outputs, _ := syntax.Each(ordinals, func(ordinal int) (scope.Output, error) {
		e, err := from.Columns[ordinal].At(-1)
		return scope.Output{Name: from.Columns[ordinal].Name, Expr: e}, err
	})
	p.Plan.Result = p.Queries.Describe(outputs)
	return &plan.Query{Root: p.Optimize(scan), Output: scope.ExprsOf(outputs)}, err
}
