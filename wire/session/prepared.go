package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Prepared is a prepared statement. Its parameters and columns never change.
type Prepared struct {
	// SQL is the text to which error positions are relative.
	SQL    string
	Params []*types.Type
	// Columns is nil if the statement returns no rows.
	Columns []plan.ResultColumn

	statement *parser.Statement // nil if SQL is empty
	// paramDomains has the domain, or 0, that each of the first Params was declared as.
	paramDomains []schema.ID
	// program is the latest plan, made with searchPath.
	program    *executor.Program
	searchPath []string
	executing  bool // under an EXECUTE
}

// Prepare plans a statement under a name. A parameter type that is nil, or left
// out, is inferred. One that was declared as a domain has its base type, and an entry in domains.
func (s *Session) Prepare(name, sql string, params []*types.Type, domains []schema.ID) (err error) {
	defer s.contain(&err)
	s.forgetInterrupt()
	ctx, cancel := s.statementContext()
	defer cancel()
	return s.prepareAs(ctx, name, sql, params, domains)
}

func (s *Session) prepareAs(ctx context.Context, name, sql string, params []*types.Type, domains []schema.ID) error {
	if name == "" {
		s.CloseStatement("")
	}
	statements, err := s.split(sql)
	switch {
	case err != nil:
		return err
	case len(statements) > 1:
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case s.statements[name] != nil:
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, "prepared statement \"%s\" already exists", name)
	}
	s.begin()
	p := &Prepared{SQL: sql, Params: slices.DeleteFunc(slices.Clone(params), func(t *types.Type) bool { return t == nil })}
	if slices.ContainsFunc(domains, func(id schema.ID) bool { return id != 0 }) {
		p.paramDomains = domains
	}
	if len(statements) == 1 {
		p.statement = statements[0]
		if err := s.describe(ctx, p, params); err != nil {
			return p.place(err)
		}
	}
	return s.keepStatement(name, p)
}

func (s *Session) describe(ctx context.Context, p *Prepared, params []*types.Type) (err error) {
	r := s.newRun(ctx, p.statement, append(params, make([]*types.Type, max(0, p.statement.Params-len(params)))...), nil)
	r.request.DescribeOnly = true
	r.request.ParamDomains = p.paramDomains
	if r.program, err = s.prepare(r.request); err != nil {
		return cmp.Or(r.stale, err)
	}
	p.Params = slices.Clone(r.program.Params)
	p.remember(r.request, r.program)
	if p.Columns, err = r.resultOf(r.program.Plan); err != nil {
		return cmp.Or(r.stale, err)
	}
	return nil
}

func (p *Prepared) remember(request planner.Request, program *executor.Program) {
	if p.program, p.searchPath = nil, request.SearchPath; !program.Transient {
		p.program = program
	}
}

// plan returns the statement's program for a request, planning again only if it must.
func (s *Session) plan(p *Prepared, request planner.Request) (*executor.Program, error) {
	if p.program != nil && request.Suits(p.program.Plan) && slices.Equal(p.searchPath, request.SearchPath) {
		return p.program, s.admit(p.program.Statement)
	}
	program, err := s.prepare(request)
	if err == nil {
		p.remember(request, program)
	}
	return program, err
}

// checkColumns refuses a result that a client, going by the description, would misread.
func (p *Prepared) checkColumns(columns []plan.ResultColumn) error {
	if slices.EqualFunc(p.Columns, columns, func(a, b plan.ResultColumn) bool {
		return a.Name == b.Name && types.Same(a.Type, b.Type) && a.Modifier == b.Modifier
	}) {
		return nil
	}
	err := sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	err.Routine = "RevalidateCachedQuery"
	return err
}

// place makes an error's position relative to SQL.
func (p *Prepared) place(err error) error {
	if err == nil || p.statement == nil {
		return err
	}
	return sqlerr.From(err).Shifted(p.statement.Offset)
}

// UserType returns the user's type that has an OID, or nil. For a domain it returns the base type and the domain.
func (s *Session) UserType(oid uint32) (t *types.Type, domain schema.ID) {
	s.begin()
	catalog := s.tx.Catalog()
	if _, isDomain := catalog.Object(schema.ID(oid)).(*schema.Domain); isDomain {
		domain = schema.ID(oid)
	}
	return catalog.TypeByOID(s.database, schema.ID(oid)), domain
}

// Statement returns a prepared statement.
func (s *Session) Statement(name string) (*Prepared, error) {
	if p := s.statements[name]; p != nil {
		return p, nil
	} else if name == "" {
		return nil, sqlerr.New(sqlerr.InvalidStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, "prepared statement \"%s\" does not exist", name)
}

// deallocate drops a named statement, or all for an empty name.
func (s *Session) deallocate(name string) error {
	if name == "" {
		for name := range s.statements {
			if name != "" {
				s.CloseStatement(name)
			}
		}
		return nil
	}
	_, err := s.Statement(name)
	s.CloseStatement(name)
	return err
}

func (s *Session) preparedStatement(name string) (planner.Prepared, error) {
	p, err := s.Statement(name)
	if err != nil {
		return planner.Prepared{}, err
	}
	return planner.Prepared{Statement: p.statement, Params: p.Params, ParamDomains: p.paramDomains}, nil
}

// prepareNamed carries out a PREPARE.
func (r *run) prepareNamed(statement *plan.Prepare) error {
	if err := r.prepareAs(r.call.Cancel, statement.Name, statement.SQL, slices.Clone(statement.Params), statement.ParamDomains); err != nil {
		return sqlerr.From(err).Shifted(statement.Offset)
	}
	return nil
}

// executePrepared turns the run of an EXECUTE into one of the statement that it names.
func (r *run) executePrepared(statement *plan.Execute) (_ int64, err error) {
	p, params := r.statements[statement.Name], make([]types.Value, len(statement.Args))
	if p.statement == nil {
		return 0, nil
	} else if p.executing {
		return 0, sqlerr.New(sqlerr.StatementTooComplex, "prepared statement \"%s\" executes itself", statement.Name)
	}
	p.executing = true
	defer func() { p.executing = false }()
	for i, arg := range statement.Args {
		if params[i], err = r.program.Evaluate(arg, r.inputs()); err != nil {
			return 0, err
		}
	}
	start := r.start
	r.start = func(columns []plan.ResultColumn) error {
		if err := p.checkColumns(columns); err != nil {
			return err
		}
		return start(columns)
	}
	r.request, r.params = r.Session.request(r.call.Cancel, p.statement, p.Params, &r.call.Env), params
	r.request.ParamDomains = p.paramDomains
	var count int64
	program, err := r.plan(p, r.request)
	if err == nil {
		r.program = program
		count, err = r.execute()
	}
	if err != nil {
		return 0, sqlerr.From(err).Unplaced()
	}
	return count, nil
}
