package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// scope is the context in which an expression is bound.
type scope struct {
	// outer is the scope of the enclosing query, or nil.
	outer *scope
	namespace
	// clause names where the expression stands, for messages: "WHERE".
	clause string
	// block collects aggregates and set-returning calls. It is nil where neither
	// is allowed.
	block *block
	// noSets names a construct that cannot hold a set-returning call.
	noSets string
	// through is set in the scope of a write whose target is a view.
	through *passage
}

// namespace is the names that a FROM clause, or a part of one, makes visible.
type namespace struct {
	// relations are reached by qualified names.
	relations []*relation
	// columns are reached by bare names, and are what * stands for.
	columns []output
}

type relation struct {
	name string
	// schema is set for a table without an alias.
	schema string
	// hides is the table's name, if there is an alias.
	hides   string
	columns []output
	node    plan.Node // that yields its rows
	// named is the table or view that gives the whole row its type, and fields its
	// columns before any alias.
	named  schema.Object
	fields []output
	lockReach
	// unlockable says what it is, if FOR UPDATE OF may not name it.
	unlockable string
	// rowID and tableOID, if not nil, bind ctid and tableoid.
	rowID, tableOID func() *plan.Expr
	// onRead is set for the target of a write.
	onRead func()
	// scalar marks a function's one value, which stands for the whole row too.
	scalar bool
	// optional is the input of the innermost outer join that may find no row of the
	// relation. present, once it is needed, is a column that is then NULL.
	optional *plan.Node
	present  *plan.Expr
	// isWorkTable is set for a recursive query's reference to itself.
	isWorkTable bool
	// unlisted are the columns that * leaves out.
	unlisted []*plan.Expr
}

// output is a named expression. A nil expr stands for a column that a stored
// query could once see and that has since been dropped.
type output struct {
	name string
	expr *plan.Expr
}

// in returns the scope for a clause that allows no aggregates.
func (s scope) in(clause string) *scope {
	s.clause = clause
	s.block = nil
	return &s
}

// withoutSets returns the scope inside a construct that evaluates conditionally.
func (s scope) withoutSets(construct string) *scope {
	s.noSets = construct
	return &s
}

func (r *relation) namespace() namespace {
	return namespace{relations: []*relation{r}, columns: r.columns}
}

// join returns the names of two sides together.
func (n namespace) join(other namespace) (namespace, error) {
	for _, r := range other.relations {
		if slices.ContainsFunc(n.relations, r.clashes) {
			return n, sqlerr.New(sqlerr.DuplicateAlias, "table name \"%s\" specified more than once", r.name)
		}
	}
	return namespace{slices.Concat(n.relations, other.relations), slices.Concat(n.columns, other.columns)}, nil
}

// clashes reports whether two relations cannot be told apart, even by their schemas.
func (r *relation) clashes(other *relation) bool {
	return r.name != "" && r.name == other.name && (r.schema == other.schema || r.schema == "" || other.schema == "")
}

func (n namespace) relation(schemaName, name string) *relation {
	for _, r := range n.relations {
		if r.name == name && (schemaName == "" || schemaName == r.schema) {
			return r
		}
	}
	return nil
}

// findColumn returns the position of a name among columns, or -1.
func findColumn(columns []output, name string) (int, error) {
	found := -1
	for i, column := range columns {
		if column.name != name {
			continue
		}
		if found >= 0 {
			return 0, errAmbiguousColumn(name)
		}
		found = i
	}
	return found, nil
}

// at returns the column as written at a location.
func (o output) at(location int32) (*plan.Expr, error) {
	if o.expr == nil {
		return nil, undefinedColumn(o.name).At(int(location))
	}
	e := *o.expr
	e.Offset = int(location)
	return &e, nil
}

func errAmbiguousColumn(name string) error {
	return sqlerr.New(sqlerr.AmbiguousColumn, "column reference \"%s\" is ambiguous", name)
}

func undefinedColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" does not exist", name)
}

func isStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

func (s *scope) column(ref *pg.ColumnRef) (*plan.Expr, error) {
	parts := words(ref.Fields)
	name := parts[len(parts)-1]
	if s.clause == defaultClause {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	missing, qualifier, searched := undefinedColumn(name), "", s
	if len(parts) > 1 {
		r, err := s.qualifier(parts[:len(parts)-1])
		if err != nil {
			return nil, err
		}
		qualifier = r.name
		searched = &scope{namespace: r.namespace()}
		missing = sqlerr.New(sqlerr.UndefinedColumn, "column %s.%s does not exist", r.name, name)
	}
	for level := searched; level != nil; level = level.outer {
		if i, err := findColumn(level.columns, name); err != nil {
			return nil, err
		} else if i >= 0 {
			level.readColumn(level.columns[i])
			return level.columns[i].at(ref.Location)
		} else if e, err := systemColumn(level.relations, name); e != nil || err != nil {
			return e, err
		}
	}
	return nil, s.withSuggestion(missing, qualifier, name)
}

// qualifier returns the relation that the leading parts of a name refer to.
func (s *scope) qualifier(parts []string) (*relation, error) {
	schemaName, name := "", parts[len(parts)-1]
	if len(parts) > 2 {
		return nil, sqlerr.Unsupported("a cross-database reference (%s)", strings.Join(parts, "."))
	}
	if len(parts) == 2 {
		schemaName = parts[0]
	}
	var alias string
	for level := s; level != nil; level = level.outer {
		if r := level.relation(schemaName, name); r != nil {
			if schemaName == "" && slices.ContainsFunc(level.relations, func(other *relation) bool { return other.name == name && other.schema != r.schema }) {
				return nil, sqlerr.New(sqlerr.AmbiguousAlias, "table reference \"%s\" is ambiguous", name)
			}
			r.read()
			return r, nil
		}
		if i := slices.IndexFunc(level.relations, func(r *relation) bool { return r.hides == name }); i >= 0 {
			alias = level.relations[i].name
		}
	}
	if alias != "" {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "invalid reference to FROM-clause entry for table \"%s\"", name).
			WithHint("Perhaps you meant to reference the table alias \"%s\".", alias)
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "missing FROM-clause entry for table \"%s\"", name)
}

// expand returns the columns that * or relation.* stands for.
func (s *scope) expand(ref *pg.ColumnRef) ([]output, error) {
	columns, relations := s.columns, s.relations
	if qualifier := words(ref.Fields[:len(ref.Fields)-1]); len(qualifier) > 0 {
		r, err := s.qualifier(qualifier)
		if err != nil {
			return nil, placed(err, ref.Location)
		}
		columns = r.columns
		relations = []*relation{r}
	} else if len(s.relations) == 0 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "SELECT * with no tables specified is not valid").At(int(ref.Location))
	}
	for _, r := range relations {
		r.read()
		if len(r.unlisted) > 0 {
			columns = slices.DeleteFunc(slices.Clone(columns), func(o output) bool { return slices.Contains(r.unlisted, o.expr) })
		}
	}
	return each(columns, func(column output) (output, error) {
		e, err := column.at(ref.Location)
		return output{column.name, e}, err
	})
}
