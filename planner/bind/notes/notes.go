package notes

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/deparse"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Recorder gathers the facts about one stored text.
type Recorder struct {
	// Facts is nil until Start.
	*deparse.Facts
	names   *lookup.Resolver
	sources map[*scope.Relation]*deparse.Source
	// outputs may still get their types, in place, from the query around them.
	outputs map[*pg.SelectStmt][]scope.Output
	// Keys are the primary keys that let a grouped query select other columns.
	Keys []schema.ID
}

// New returns a recorder that is off.
func New(names *lookup.Resolver) *Recorder { return &Recorder{names: names} }

// Start turns the recorder on, before anything is bound.
func (n *Recorder) Start() {
	n.Facts = deparse.NewFacts()
	n.sources = map[*scope.Relation]*deparse.Source{}
	n.outputs = map[*pg.SelectStmt][]scope.Output{}
	n.names.OnType = n.Type
}

// Active reports whether the text that notes are wanted of is being bound, and not one within it.
func (n *Recorder) Active() bool { return n.Facts != nil && n.names.StoredDepth == 1 }

// Expr records what an expression was bound to.
func (n *Recorder) Expr(s *scope.Scope, node *pg.Node, e *plan.Expr) {
	if !n.Active() {
		return
	}
	n.Exprs[node] = e
	n.Env = n.names.Env
	n.Functions = n.names.Functions
	n.Operators = n.names.OperatorScope()
	ref := node.GetColumnRef()
	if ref == nil {
		return
	}
	column, isInput := inputIn(e, ref.Fields[len(ref.Fields)-1].GetString_().GetSval())
	if !isInput {
		column = n.columnNamed(s, ref)
	}
	n.Columns[ref] = []deparse.Column{column}
}

// Collation records what a COLLATE clause means.
func (n *Recorder) Collation(clause *pg.CollateClause, collation types.Collation) {
	if n.Active() {
		n.Collations[clause] = collation
	}
}

// inputIn reports whether a name was bound to one of a routine's inputs, or to a field of one.
func inputIn(e *plan.Expr, name string) (deparse.Column, bool) {
	if e.Op == plan.Param {
		return deparse.Column{Input: e.Index + 1}, true
	}
	if len(e.Args) == 0 || e.Args[0].Op != plan.Param {
		return deparse.Column{}, false
	}
	return deparse.Column{Input: e.Args[0].Index + 1, Name: name}, true
}

// columnNamed follows columnOrRow, for a name that has been bound.
func (n *Recorder) columnNamed(s *scope.Scope, ref *pg.ColumnRef) deparse.Column {
	parts := syntax.Words(ref.Fields)
	name := parts[len(parts)-1]
	if len(parts) > 1 {
		r, _ := s.Qualifier(parts[:len(parts)-1])
		if i, _ := scope.FindColumn(r.Columns, name); i >= 0 {
			return n.column(r.Namespace(), r.Columns[i])
		}
		return deparse.Column{Source: n.source(r), Ordinal: -1, Name: name}
	}
	for level := s; level != nil; level = level.Outer {
		if i, _ := scope.FindColumn(level.Columns, name); i >= 0 {
			return n.column(level.Namespace, level.Columns[i])
		}
		if holders := scope.SystemColumnHolders(level.Relations, name); holders != nil {
			return deparse.Column{Source: n.source(holders[0]), Ordinal: -1, Name: name}
		}
	}
	if r, err := s.Qualifier(parts); err == nil {
		return deparse.Column{Source: n.source(r), Ordinal: -1}
	}
	return deparse.Column{Name: name}
}

// column finds the relation that has a column. One that a join has merged may be in none.
func (n *Recorder) column(among scope.Namespace, wanted scope.Output) deparse.Column {
	for _, r := range among.Relations {
		i := slices.IndexFunc(r.Columns, func(o scope.Output) bool {
			return o.Name == wanted.Name && o.Expr != nil && o.Expr.Column == wanted.Expr.Column
		})
		if i < 0 {
			continue
		}
		source := n.source(r)
		if ordinal := ordinalIn(source, r, i); ordinal >= 0 {
			return deparse.Column{Source: source, Ordinal: ordinal}
		}
		return deparse.Column{Source: source, Ordinal: -1, Name: wanted.Name}
	}
	return deparse.Column{Name: parser.QuoteIdentifier(wanted.Name)}
}

// ordinalIn returns where a column that the text knew is now.
func ordinalIn(source *deparse.Source, r *scope.Relation, position int) int {
	columns := schema.ColumnsOf(source.Object)
	if columns == nil || source.Object.Head().Database == schema.Shared {
		return position
	}
	return slices.IndexFunc(columns, func(c schema.Column) bool { return c.ID == r.Columns[position].Known })
}

func (n *Recorder) source(r *scope.Relation) *deparse.Source {
	if n.sources[r] == nil {
		source := &deparse.Source{Name: r.Name}
		for _, column := range r.Columns {
			source.Known = append(source.Known, column.Name)
		}
		source.Current, n.sources[r] = source.Known, source
	}
	return n.sources[r]
}

// Source records what an item of FROM stands for.
func (n *Recorder) Source(node *pg.Node, bound scope.Namespace, isWithQuery bool) {
	if join := node.GetJoinExpr(); !n.Active() || join != nil && join.Alias == nil {
		return
	}
	r := bound.Relations[0]
	noted := n.source(r)
	n.Sources[node] = noted
	if name := node.GetRangeVar(); name != nil && !isWithQuery {
		ref, _ := n.names.Reference(name) // both have succeeded before
		found, _ := n.names.Resolve(ref)
		noted.Object = found.Object
	}
	noteNames(noted, r)
}

// Target records the relation that a write names.
func (n *Recorder) Target(node *pg.RangeVar, r *scope.Relation, object schema.Object) {
	if n.Active() {
		n.Targets[node] = n.relation(r, object)
	}
}

// Same records that a relation is another with more columns.
func (n *Recorder) Same(extended, r *scope.Relation) {
	if n.Active() {
		n.sources[extended] = n.source(r)
	}
}

// Excluded records the row that an upsert could not insert.
func (n *Recorder) Excluded(r *scope.Relation, object schema.Object) {
	if n.Active() {
		n.relation(r, object)
	}
}

// relation is source for a row that has all the columns that the text knew of an object.
func (n *Recorder) relation(r *scope.Relation, object schema.Object) *deparse.Source {
	noted := n.source(r)
	noted.Object = object
	noteNames(noted, r)
	return noted
}

// noteNames sets the names that the columns of a user's relation have in the text and in the catalog.
func noteNames(noted *deparse.Source, r *scope.Relation) {
	columns := schema.ColumnsOf(noted.Object)
	if columns == nil || noted.Object.Head().Database == schema.Shared {
		return
	}
	noted.Known = make([]string, len(columns))
	noted.Current = make([]string, len(columns))
	for i, column := range r.Columns {
		if column.Expr != nil {
			noted.Known[ordinalIn(noted, r, i)] = column.Name
		}
	}
	for i, column := range columns {
		noted.Current[i] = column.Name
		for name := column.Name; noted.Known[i] == ""; name += "_1" { // it is newer than the text
			if !slices.Contains(noted.Known, name) {
				noted.Known[i] = name
			}
		}
	}
}

// Star records what a * in a list stands for.
func (n *Recorder) Star(s *scope.Scope, node *pg.Node, outputs []scope.Output) {
	if !n.Active() {
		return
	}
	ref, among := node.GetColumnRef(), s.Namespace
	if len(ref.GetFields()) > 1 {
		if r, err := s.Qualifier(syntax.Words(ref.Fields[:len(ref.Fields)-1])); err == nil {
			among = r.Namespace()
		}
	}
	var columns []deparse.Column
	var fields []string
	for _, o := range outputs {
		fields = append(fields, o.Name)
		if input, ok := inputIn(o.Expr, o.Name); ok {
			columns = append(columns, input)
		} else if ref != nil {
			columns = append(columns, n.column(among, o))
		}
	}
	if ref != nil {
		n.Columns[ref] = columns
	} else {
		n.Fields[node] = fields
	}
}

// Call records the stored routine that a name means.
func (n *Recorder) Call(name []*pg.Node, match *functions.Match, call *functions.RoutineCall) {
	if n.Active() {
		n.Calls[name[len(name)-1]] = deparse.Call{Match: match, Types: call.Parameters}
	}
}

// Type records what a type's name means.
func (n *Recorder) Type(name *pg.TypeName, t *types.Type, modifier types.Modifier) {
	if n.Active() {
		n.Types[name] = deparse.Type{Type: t, Modifier: modifier, Domain: n.names.DomainNamed(name)}
	}
}

// Select records the outputs of a query.
func (n *Recorder) Select(stmt *pg.SelectStmt, outputs []scope.Output) {
	if n.Active() {
		n.outputs[stmt] = outputs
	}
}

// Finish completes the notes, once the text is bound.
func (n *Recorder) Finish() *deparse.Facts {
	for stmt, outputs := range n.outputs {
		for _, o := range outputs {
			n.Outputs[stmt] = append(n.Outputs[stmt], deparse.Output{Name: o.Name, Type: o.Expr.Type})
		}
	}
	return n.Facts
}
