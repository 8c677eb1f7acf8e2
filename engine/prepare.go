package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Prepare plans a statement under a name. A parameter type that is nil, or left
// out, is inferred. One that was declared as a domain has its base type, and an entry in domains.
func (s *Session) Prepare(name, sql string, params []*types.Type, domains []schema.ID) (err error) {
	defer s.engine.recoverInto(&err)
	s.forgetInterrupt()
	ctx, cancel := s.statementContext()
	defer cancel()
	return prepare(ctx, s, name, &prepared.Statement{SQL: sql, Params: params, ParamDomains: domains})
}

// prepare completes a statement that has its text and its declared parameters, and stores it.
func prepare(ctx context.Context, s *Session, name string, p *prepared.Statement) error {
	if name == "" {
		s.Statements.Close("")
	}
	p.Created = s.engine.now()
	parsed, err := s.split(p.SQL)
	switch {
	case err != nil:
		return err
	case len(parsed) > 1:
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case s.Statements.Find(name) != nil:
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, "prepared statement \"%s\" already exists", name)
	}
	s.txn.Begin()
	if !slices.ContainsFunc(p.ParamDomains, func(id schema.ID) bool { return id != 0 }) {
		p.ParamDomains = nil // so that it shares its plan with statements that declare none
	}
	if len(parsed) == 0 {
		p.Params = slices.DeleteFunc(slices.Clone(p.Params), func(t *types.Type) bool { return t == nil })
		return s.Statements.Add(name, p)
	}
	p.Parsed = parsed[0]
	if err := describe(ctx, s, p); err != nil {
		return p.Place(err)
	}
	return s.Statements.Add(name, p)
}

// describe works out a statement's parameters and columns.
func describe(ctx context.Context, s *Session, p *prepared.Statement) (err error) {
	undeclared := make([]*types.Type, max(0, p.Parsed.Params-len(p.Params)))
	p.Params = slices.Concat(p.Params, undeclared)
	f := s.newFrame(ctx, withArguments(p, nil), s.client)
	f.request.DescribeOnly = true
	if err := f.plan(p); err != nil {
		return cmp.Or(f.stale, err)
	}
	p.Params = slices.Clone(f.program.Params)
	p.Columns, err = resultColumns(f)
	if err != nil {
		return cmp.Or(f.stale, err)
	}
	return nil
}

func withArguments(p *prepared.Statement, arguments []types.Value) Statement {
	return Statement{Parsed: p.Parsed, Params: p.Params, ParamDomains: p.ParamDomains, Arguments: arguments}
}

// CheckDescribable refuses to describe a result in a failed transaction, as PostgreSQL does.
func (s *Session) CheckDescribable(columns []plan.ResultColumn) error {
	if columns != nil && s.Status() == txn.Failed {
		return txn.ErrFailed
	}
	return nil
}

// UserType returns the user's type that has an OID, or nil. For a domain it returns the base type and the domain.
func (s *Session) UserType(oid uint32) (t *types.Type, domain schema.ID) {
	s.txn.Begin()
	catalog := s.txn.Current.Catalog()
	if _, isDomain := catalog.Object(schema.ID(oid)).(*schema.Domain); isDomain {
		domain = schema.ID(oid)
	}
	return catalog.TypeByOID(s.process.Database, schema.ID(oid)), domain
}

// prepareNamed carries out a PREPARE.
func prepareNamed(f *frame, statement *plan.Prepare) error {
	p := &prepared.Statement{SQL: statement.SQL, Params: statement.Params, ParamDomains: statement.ParamDomains}
	p.Command = f.request.Statement.Text
	if err := prepare(f.call.Cancel, f.session, statement.Name, p); err != nil {
		return sqlerr.From(err).Shifted(statement.Offset)
	}
	return nil
}

// executePrepared turns the frame of an EXECUTE into one of the statement that it names.
func executePrepared(f *frame, statement *plan.Execute) (count int64, err error) {
	p := f.session.Statements.Find(statement.Name)
	if p.Parsed == nil {
		return 0, nil
	}
	if p.Executing {
		return 0, sqlerr.New(sqlerr.StatementTooComplex, "prepared statement \"%s\" executes itself", statement.Name)
	}
	p.Executing = true
	defer func() { p.Executing = false }()
	arguments := make([]types.Value, len(statement.Args))
	for i, arg := range statement.Args {
		arguments[i], err = f.program.Evaluate(arg, f.inputs())
		if err != nil {
			return 0, err
		}
	}
	describe := f.describe
	f.describe = func(columns []plan.ResultColumn) error {
		if err := p.CheckColumns(columns); err != nil {
			return err
		}
		return describe(columns)
	}
	f.arguments = arguments
	f.request = f.session.request(f.call.Cancel, withArguments(p, arguments), &f.call.Env)
	if err := f.plan(p); err != nil {
		return 0, sqlerr.From(err).Unplaced()
	}
	count, err = f.execute()
	if err != nil {
		return 0, sqlerr.From(err).Unplaced()
	}
	return count, nil
}
