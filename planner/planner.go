// Package planner binds a parsed statement's names and types and produces a
// plan. It is the last package that sees a parse tree.
//
// It accepts only what it understands: grammar lists each kind of parse node with its
// fields and options, and anything else in a statement is refused with 0A000, so a clause
// can never be ignored.
package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/optimize"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/predicate"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Request is a statement and all that its meaning depends on.
type Request struct {
	Statement  *parser.Statement
	Catalog    *schema.Catalog
	Database   schema.ID
	SearchPath []string
	// Rights are the current role's, by the latest catalog. Only DDL's plans depend on them.
	Rights      *schema.Rights
	SessionRole schema.ID
	// CheckSetting checks the SET of a role or a database, and returns the name and the value to store.
	CheckSetting func(plan.Assignment) (name, value string, err error)
	// TemporarySchema is where DDL puts temporary objects. Only SearchPath finds them.
	TemporarySchema string
	// Params has an entry for each $n that may be used: nil asks for its type to
	// be inferred.
	Params []*types.Type
	// ParamDomains has the domain, or 0, that each of the first Params was declared as. Those hold the base types.
	ParamDomains []schema.ID
	// Env is used to check literals. The plan depends on it only as Plan.Zone says.
	Env *types.Env
	// Bindings, from an earlier plan of the statement, fix what its tables mean.
	Bindings []schema.Binding
	// Meanings do the same for a subscription's other names.
	Meanings schema.Meanings
	// NewID reserves an ID for an object that DDL is about to create.
	NewID func() (schema.ID, error)
	// Prepared returns a prepared statement.
	Prepared func(name string) (Prepared, error)
	// Switches and Sizes steer the optimizer. Sizes may be nil.
	Switches plan.Switches
	Sizes    Sizes
	// DescribeOnly leaves DDL Unplanned.
	DescribeOnly bool
	// Cancel, if not nil, ends planning early.
	Cancel context.Context

	// live is set for a subscription's query.
	live bool
}

// Plan binds and optimizes a statement. Error positions are relative to its text.
func Plan(request Request) (*plan.Plan, error) {
	p, err := bind(request)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(p.Params, nil); i >= 0 {
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	return p, nil
}

func bind(request Request) (*plan.Plan, error) { return bindThen(request, func(*binder) {}) }

// bindThen calls finish when the plan is optimized, and may still gain columns and pin literals.
func bindThen(request Request, finish func(*binder)) (_ *plan.Plan, err error) {
	defer sqlerr.Catch(&err)
	tree, err := request.Statement.Parse()
	if err != nil {
		return nil, err
	}
	b := newBinder(request)
	if standard, ok := tree.(*parser.Standard); ok {
		b.plan.Statement, err = b.statement(standard.Node)
		err = b.vetted(standard.Node, err)
	} else {
		b.plan.Statement, err = b.eddyStatement(tree)
	}
	if err != nil {
		return nil, b.blameSchema(err)
	}
	if b.showsRowID {
		return nil, types.ErrTIDAsValue
	}
	b.optimizer.Finish()
	finish(b)
	b.plan.Columns, b.plan.Pinned = len(b.origins), b.pinnedLiterals()
	return b.plan, nil
}

// binder holds the state of planning one statement.
type binder struct {
	Request
	plan      *plan.Plan
	optimizer optimize.Optimizer
	// origins says where each plan.Column comes from.
	origins []origin
	// lifted and pinned mark the statement's literals that became slots, and those
	// on whose values the plan came to depend all the same.
	lifted, pinned []bool
	// sessionEnv is the request's Env, which stored text replaces while it is bound.
	sessionEnv *types.Env
	// proofs is made by the first call of prover.
	proofs *predicate.Prover
	// subqueryNames holds the name that each bound subquery gives its column.
	subqueryNames map[*pg.SubLink]string
	with          withState
	// stored is set while binding text from the catalog, not from the statement.
	stored bool
	// frozen is set while its dates and times are to be read once and for all.
	frozen bool
	// mentions holds the sequences and types that the statement names, by offset.
	mentions map[int32]mentioned
	// objectConstants holds its literals of regclass and the like, by offset, and storedObjects
	// what they name in a definition.
	objectConstants map[int32]objectConstant
	storedObjects   []schema.Object
	// newTableID is set once such a literal has named the table that is being created.
	newTableID schema.ID
	// readName, if set, reads all such literals in the binder's place.
	readName func(written string, t *types.Type, offset int) *plan.Expr
	// formerEnums remembers the answers of enumWithLabels.
	formerEnums map[schema.ID]*types.Type
	// rowTypes are the relations named as types. storesRowType is set if a definition would name one.
	rowTypes      []schema.Object
	storesRowType bool
	// showsRowID is set if a result would hold a ctid.
	showsRowID bool
	// storedDepth counts the stored texts, one within another, that are being bound.
	storedDepth int
	// domainDepth and domainChecks count the domains whose constraints are being bound, and those constraints.
	domainDepth, domainChecks int
	// onLiteral, if set, is told of each literal that gets a type.
	onLiteral func(written string, e *plan.Expr)
	// cascading holds the tables whose referrers are in the plan's Rules.
	cascading []*schema.Table
	views     expansion
	// notes is nil unless stored text is bound in order to be written out.
	notes *notes
	// inlined is set while a prepared statement is bound in place of its EXECUTE.
	inlined *plan.Execute
}

// origin names a column for messages and result descriptions.
type origin struct {
	relation, name string
	// scan and ordinal are set for a table's column.
	scan    *plan.Scan
	ordinal int
}

func newBinder(request Request) *binder {
	literals, params := len(request.Statement.Literals), slices.Clone(request.Params)
	for i, t := range params {
		params[i] = request.Catalog.Current(t)
	}
	b := &binder{
		Request: request,
		plan:    &plan.Plan{Catalog: request.Catalog, Params: params, UsedParams: map[int]bool{}},
		origins: make([]origin, 1),
		lifted:  make([]bool, literals),
		pinned:  make([]bool, literals),

		sessionEnv:    request.Env,
		formerEnums:   map[schema.ID]*types.Type{},
		subqueryNames: map[*pg.SubLink]string{},
	}
	b.startOptimizer()
	return b
}

// newColumn returns a reference to a new column.
func (b *binder) newColumn(t *types.Type, modifier types.Modifier, from origin) *plan.Expr {
	sqlerr.AbortIfDone(b.Cancel)
	ref := plan.NewExpr(plan.ColumnRef, t)
	ref.Column = plan.Column(len(b.origins))
	ref.Modifier = modifier
	b.origins = append(b.origins, from)
	return ref
}

func (b *binder) notice(code sqlerr.Code, format string, args ...any) {
	b.plan.Notices = append(b.plan.Notices, sqlerr.New(code, format, args...))
}

func (b *binder) warn(code sqlerr.Code, format string, args ...any) {
	b.plan.Warnings = append(b.plan.Warnings, sqlerr.New(code, format, args...))
}

func (b *binder) statement(node *pg.Node) (plan.Statement, error) {
	if withClauseOf(node) != nil {
		return b.statementWith(node)
	}
	return b.bareStatement(node)
}

// bareStatement binds all of a statement but the WITH clause of a write.
func (b *binder) bareStatement(node *pg.Node) (plan.Statement, error) {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		if intoClause(n.SelectStmt) != nil {
			return b.selectInto(node)
		}
		return b.query(n.SelectStmt)
	case *pg.Node_CreateTableAsStmt:
		return b.createTableAs(n.CreateTableAsStmt)
	case *pg.Node_CreatedbStmt:
		return b.createDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return b.dropDatabase(n.DropdbStmt)
	case *pg.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return b.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return b.delete(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return b.merge(n.MergeStmt)
	case *pg.Node_ConstraintsSetStmt:
		return b.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_CopyStmt:
		return b.copy(n.CopyStmt)
	case *pg.Node_ExplainStmt:
		return b.explain(n.ExplainStmt)
	case *pg.Node_TransactionStmt:
		return b.control(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return b.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return b.show(n.VariableShowStmt)
	case *pg.Node_DeallocateStmt:
		return b.deallocate(n.DeallocateStmt), nil
	case *pg.Node_DiscardStmt:
		return b.discard(n.DiscardStmt)
	case *pg.Node_ListenStmt:
		b.plan.Tag = "LISTEN"
		return &plan.Listen{Channel: n.ListenStmt.Conditionname}, nil
	case *pg.Node_UnlistenStmt:
		b.plan.Tag = "UNLISTEN"
		return &plan.Unlisten{Channel: n.UnlistenStmt.Conditionname}, nil
	case *pg.Node_NotifyStmt:
		b.plan.Tag = "NOTIFY"
		return &plan.Notify{Channel: n.NotifyStmt.Conditionname, Payload: n.NotifyStmt.Payload}, nil
	}
	if statement, err := b.utility(node); statement != nil || err != nil {
		return statement, err
	}
	b.plan.Writes = true
	b.plan.Transient = true
	if b.DescribeOnly {
		return &plan.Unplanned{}, nil
	}
	if statement, err := b.publication(node); statement != nil || err != nil {
		return statement, err
	}
	return b.definition(node)
}

// placed gives an error a position, unless it is nil or has one.
func placed[Offset int | int32](err error, offset Offset) error {
	if err == nil {
		return nil
	}
	return sqlerr.From(err).At(int(offset))
}

// each binds every item of a list.
func each[From, To any](items []From, bind func(From) (To, error)) ([]To, error) {
	bound := make([]To, len(items))
	for i, item := range items {
		var err error
		bound[i], err = bind(item)
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// words returns a list of String nodes, such as the parts of a name.
func words(nodes []*pg.Node) []string {
	list := make([]string, len(nodes))
	for i, node := range nodes {
		list[i] = node.GetString_().GetSval()
	}
	return list
}
