package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/deparse"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// notes gathers what the parts of one stored text mean while it is bound, so that it can be written out.
type notes struct {
	*deparse.Facts
	sources map[*relation]*deparse.Source
	// outputs may still get their types, in place, from the query around them.
	outputs map[*pg.SelectStmt][]output
	// keys are the primary keys that let a grouped query select other columns.
	keys []schema.ID
}

// noting reports whether the text that notes are wanted of is being bound, and not one within it.
func (b *binder) noting() bool { return b.notes != nil && b.storedDepth == 1 }

func (b *binder) noteExpr(s *scope, node *pg.Node, e *plan.Expr) {
	if !b.noting() {
		return
	}
	b.notes.Exprs[node] = e
	b.notes.Env = b.Env
	if ref := node.GetColumnRef(); ref != nil {
		b.notes.Columns[ref] = []deparse.Column{b.notes.columnNamed(s, ref)}
	}
}

// columnNamed follows columnOrRow, for a name that has been bound.
func (n *notes) columnNamed(s *scope, ref *pg.ColumnRef) deparse.Column {
	parts := words(ref.Fields)
	name := parts[len(parts)-1]
	if len(parts) > 1 {
		r, _ := s.qualifier(parts[:len(parts)-1])
		if i, _ := findColumn(r.columns, name); i >= 0 {
			return n.column(r.namespace(), r.columns[i])
		}
		return deparse.Column{Source: n.source(r), Ordinal: -1, Name: name}
	}
	for level := s; level != nil; level = level.outer {
		if i, _ := findColumn(level.columns, name); i >= 0 {
			return n.column(level.namespace, level.columns[i])
		}
		if holders := systemColumnHolders(level.relations, name); holders != nil {
			return deparse.Column{Source: n.source(holders[0]), Ordinal: -1, Name: name}
		}
	}
	if r, err := s.qualifier(parts); err == nil {
		return deparse.Column{Source: n.source(r), Ordinal: -1}
	}
	return deparse.Column{Name: name}
}

// column finds the relation that has a column. One that a join has merged may be in none.
func (n *notes) column(among namespace, wanted output) deparse.Column {
	for _, r := range among.relations {
		i := slices.IndexFunc(r.columns, func(o output) bool {
			return o.name == wanted.name && o.expr != nil && o.expr.Column == wanted.expr.Column
		})
		if i >= 0 {
			source := n.source(r)
			return deparse.Column{Source: source, Ordinal: ordinalIn(source, r, i)}
		}
	}
	return deparse.Column{Name: parser.QuoteIdentifier(wanted.name)}
}

// ordinalIn returns where a column that the text knew is now.
func ordinalIn(source *deparse.Source, r *relation, position int) int {
	columns := schema.ColumnsOf(source.Object)
	if columns == nil || source.Object.Head().Database == schema.Shared {
		return position
	}
	return slices.IndexFunc(columns, func(c schema.Column) bool { return c.ID == r.columns[position].expr.Described.Column })
}

func (n *notes) source(r *relation) *deparse.Source {
	if n.sources[r] == nil {
		source := &deparse.Source{Name: r.name}
		for _, column := range r.columns {
			source.Known = append(source.Known, column.name)
		}
		source.Current, n.sources[r] = source.Known, source
	}
	return n.sources[r]
}

func (b *binder) noteSource(node *pg.Node, bound source) {
	if join := node.GetJoinExpr(); !b.noting() || join != nil && join.Alias == nil {
		return
	}
	r := bound.relations[0]
	noted := b.notes.source(r)
	b.notes.Sources[node] = noted
	if name := node.GetRangeVar(); name != nil && b.withQueryNamed(name) == nil {
		ref, _ := b.reference(name) // both have succeeded before
		found, _ := b.resolve(ref)
		noted.Object = found.Object
	}
	columns := schema.ColumnsOf(noted.Object)
	if columns == nil || noted.Object.Head().Database == schema.Shared {
		return
	}
	noted.Known, noted.Current = make([]string, len(columns)), make([]string, len(columns))
	for i, column := range r.columns {
		if column.expr != nil {
			noted.Known[ordinalIn(noted, r, i)] = column.name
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

// noteStar records what a * in a list stands for.
func (b *binder) noteStar(s *scope, node *pg.Node, outputs []output) {
	if !b.noting() {
		return
	}
	ref, among := node.GetColumnRef(), s.namespace
	if len(ref.GetFields()) > 1 {
		r, _ := s.qualifier(words(ref.Fields[:len(ref.Fields)-1]))
		among = r.namespace()
	}
	var columns []deparse.Column
	var fields []string
	for _, o := range outputs {
		fields = append(fields, o.name)
		if ref != nil {
			columns = append(columns, b.notes.column(among, o))
		}
	}
	if ref != nil {
		b.notes.Columns[ref] = columns
	} else {
		b.notes.Fields[node] = fields
	}
}

func (b *binder) noteType(name *pg.TypeName, t *types.Type, modifier types.Modifier) {
	if b.noting() {
		b.notes.Types[name] = deparse.Type{Type: t, Modifier: modifier, Domain: b.domainNamed(name)}
	}
}

func (b *binder) noteOutputs(stmt *pg.SelectStmt, outputs []output) {
	if b.noting() {
		b.notes.outputs[stmt] = outputs
	}
}

// facts completes the notes, once the text is bound.
func (n *notes) facts() *deparse.Facts {
	for stmt, outputs := range n.outputs {
		for _, o := range outputs {
			n.Outputs[stmt] = append(n.Outputs[stmt], deparse.Output{Name: o.name, Type: o.expr.Type})
		}
	}
	return n.Facts
}
