package scope

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Scope is the context in which an expression is bound.
type Scope struct {
	// Outer is the scope of the enclosing query, or nil.
	Outer *Scope
	Namespace
	// Clause names where the expression stands, for messages: "WHERE".
	Clause string
	// Block collects aggregates and set-returning calls. It is nil where neither
	// is allowed.
	Block *Block
	// NoSets names a construct that cannot hold a set-returning call.
	NoSets string
	// HasGroupingSets is set in a SELECT where two expressions can differ although they compute the same.
	HasGroupingSets bool
}

// Namespace is the names that a FROM clause, or a part of one, makes visible.
type Namespace struct {
	// Relations are reached by qualified names.
	Relations []*Relation
	// Columns are reached by bare names, and are what * stands for.
	Columns []Output
}

// Relation is an item of FROM, or the target of a write, as names see it.
type Relation struct {
	Name string
	// Schema is set for a table without an alias.
	Schema string
	// Unaliased is the table's name, if there is an alias.
	Unaliased string
	Columns   []Output
	Node      plan.Node // that yields its rows
	// RowTypeOwner is the table or view that gives the whole row its type, and fields its
	// columns before any alias.
	RowTypeOwner schema.Object
	Fields       []Output
	LockReach
	// Unlockable says what it is, if FOR UPDATE OF may not name it.
	Unlockable string
	// RowID and TableOID, if not nil, bind ctid and tableoid.
	RowID, TableOID func() *plan.Expr
	// OnSystemRead, if not nil, is called when an expression uses either.
	OnSystemRead func()
	// Scalar marks a function's one value, which stands for the whole row too.
	Scalar bool
	// NullableInput is the input of the innermost outer join that may find no row of the
	// relation. present, once it is needed, is a column that is then NULL.
	NullableInput  *plan.Node
	PresenceColumn *plan.Expr
	// IsWorkTable is set for a recursive query's reference to itself.
	IsWorkTable bool
	// Unlisted are the columns that * leaves out.
	Unlisted []*plan.Expr
}

// Output is a named expression. A nil expr stands for a column that a stored
// query could once see and that has since been dropped.
type Output struct {
	Name string
	Expr *plan.Expr
	// Known is the column that stored text means by the name, if that is a user's relation's.
	Known schema.ColumnID
	// OnRead, if not nil, is called when an expression uses the column.
	OnRead func()
}

// In returns the scope for a clause that allows no aggregates.
func (s Scope) In(clause string) *Scope {
	s.Clause = clause
	s.Block = nil
	return &s
}

// WithoutSets returns the scope inside a construct that evaluates conditionally.
func (s Scope) WithoutSets(construct string) *Scope {
	s.NoSets = construct
	return &s
}

// Namespace returns the names that a relation alone makes visible.
func (r *Relation) Namespace() Namespace {
	return Namespace{Relations: []*Relation{r}, Columns: r.Columns}
}

// Join returns the names of two sides together.
func (n Namespace) Join(other Namespace) (Namespace, error) {
	for _, r := range other.Relations {
		if slices.ContainsFunc(n.Relations, r.clashes) {
			return n, sqlerr.New(sqlerr.DuplicateAlias, "table name \"%s\" specified more than once", r.Name)
		}
	}
	return Namespace{slices.Concat(n.Relations, other.Relations), slices.Concat(n.Columns, other.Columns)}, nil
}

// clashes reports whether two relations cannot be told apart, even by their schemas.
func (r *Relation) clashes(other *Relation) bool {
	return r.Name != "" && r.Name == other.Name && (r.Schema == other.Schema || r.Schema == "" || other.Schema == "")
}

// Relation returns the relation of a name, or nil. The schema may be empty.
func (n Namespace) Relation(schemaName, name string) *Relation {
	for _, r := range n.Relations {
		if r.Name == name && (schemaName == "" || schemaName == r.Schema) {
			return r
		}
	}
	return nil
}

// FindColumn returns the position of a name among columns, or -1.
func FindColumn(columns []Output, name string) (int, error) {
	found := -1
	for i, column := range columns {
		if column.Name != name {
			continue
		}
		if found >= 0 {
			return 0, errAmbiguousColumn(name)
		}
		found = i
	}
	return found, nil
}

// At returns the column as written at a location.
func (o Output) At(location int32) (*plan.Expr, error) {
	if o.Expr == nil {
		return nil, UndefinedColumn(o.Name).At(int(location))
	}
	if o.OnRead != nil {
		o.OnRead()
	}
	e := *o.Expr
	e.Offset = int(location)
	return &e, nil
}

// Column resolves a reference to a column, in the innermost query that has its name.
func (s *Scope) Column(ref *pg.ColumnRef) (*plan.Expr, error) {
	parts := syntax.Words(ref.Fields)
	name := parts[len(parts)-1]
	if s.Clause == DefaultClause {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	missing := UndefinedColumn(name)
	qualifier := ""
	searched := s
	if len(parts) > 1 {
		r, err := s.Qualifier(parts[:len(parts)-1])
		if err != nil {
			return nil, err
		}
		qualifier = r.Name
		searched = &Scope{Namespace: r.Namespace()}
		missing = sqlerr.New(sqlerr.UndefinedColumn, "column %s.%s does not exist", r.Name, name)
	}
	for level := searched; level != nil; level = level.Outer {
		i, err := FindColumn(level.Columns, name)
		if err != nil {
			return nil, err
		}
		if i >= 0 {
			return level.Columns[i].At(ref.Location)
		}
		e, err := systemColumn(level.Relations, name)
		if e != nil || err != nil {
			return e, err
		}
	}
	return nil, s.withSuggestion(missing, qualifier, name)
}

// Qualifier returns the relation that the leading parts of a name refer to.
func (s *Scope) Qualifier(parts []string) (*Relation, error) {
	schemaName, name := "", parts[len(parts)-1]
	if len(parts) > 2 {
		return nil, sqlerr.Unsupported("a cross-database reference (%s)", strings.Join(parts, "."))
	}
	if len(parts) == 2 {
		schemaName = parts[0]
	}
	var alias string
	for level := s; level != nil; level = level.Outer {
		if r := level.Relation(schemaName, name); r != nil {
			isNamesake := func(other *Relation) bool { return other.Name == name && other.Schema != r.Schema }
			if schemaName == "" && slices.ContainsFunc(level.Relations, isNamesake) {
				return nil, sqlerr.New(sqlerr.AmbiguousAlias, "table reference \"%s\" is ambiguous", name)
			}
			return r, nil
		}
		if i := slices.IndexFunc(level.Relations, func(r *Relation) bool { return r.Unaliased == name }); i >= 0 {
			alias = level.Relations[i].Name
		}
	}
	if alias != "" {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "invalid reference to FROM-clause entry for table \"%s\"", name).
			WithHint("Perhaps you meant to reference the table alias \"%s\".", alias)
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "missing FROM-clause entry for table \"%s\"", name)
}

// Expand returns the columns that * or relation.* stands for.
func (s *Scope) Expand(ref *pg.ColumnRef) ([]Output, error) {
	columns, relations := s.Columns, s.Relations
	if qualifier := syntax.Words(ref.Fields[:len(ref.Fields)-1]); len(qualifier) > 0 {
		r, err := s.Qualifier(qualifier)
		if err != nil {
			return nil, syntax.Placed(err, ref.Location)
		}
		columns = r.Columns
		relations = []*Relation{r}
	} else if len(s.Relations) == 0 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "SELECT * with no tables specified is not valid").At(int(ref.Location))
	}
	for _, r := range relations {
		if len(r.Unlisted) > 0 {
			columns = slices.DeleteFunc(slices.Clone(columns), func(o Output) bool { return slices.Contains(r.Unlisted, o.Expr) })
		}
	}
	return syntax.Each(columns, func(column Output) (Output, error) {
		e, err := column.At(ref.Location)
		return Output{Name: column.Name, Expr: e}, err
	})
}

// LevelOf returns the query to which an aggregate belongs: the innermost whose
// columns it reads, or its own if it reads none.
func (s *Scope) LevelOf(reads plan.Columns) *Scope {
	for level := s; level != nil; level = level.Outer {
		if reads.Intersects(level.OwnColumns()) {
			return level
		}
	}
	return s
}

// OwnColumns returns the columns that the scope's own FROM clause provides.
func (s *Scope) OwnColumns() plan.Columns {
	var columns plan.Columns
	for _, r := range append(slices.Clip(s.Relations), &Relation{Columns: s.Columns}) {
		if r.Table != nil && r.Table.Key != 0 {
			columns.Add(r.Table.Key)
		}
		for _, column := range r.Columns {
			if column.Expr != nil {
				columns.Add(column.Expr.Column)
			}
		}
	}
	return columns
}

// Watch has the columns of a table or a view, as the catalog lists them, call read when an expression uses them.
func (r *Relation) Watch(read func(schema.ColumnID)) {
	r.Columns = slices.Clone(r.Columns)
	for i, column := range schema.ColumnsOf(r.RowTypeOwner) {
		r.Columns[i].OnRead = func() { read(column.ID) }
	}
}
