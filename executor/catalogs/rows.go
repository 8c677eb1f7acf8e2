package catalogs

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// fillers has the function that adds a table's rows, by its name.
var fillers = map[string]func(*snapshot, *rows){}

// rows collects the rows of one table.
type rows struct {
	ordinals map[string]int
	// blank is what a row has where it is given nothing: NULL or, under NOT NULL, the type's zero.
	blank   []types.Value
	entries Index
	// err is set by a filler that fails.
	err error
}

// cells gives some of a row's columns their values.
type cells []struct {
	column string
	value  types.Value
}

func (s *snapshot) fill(table *schema.Table) (Index, error) {
	filler := fillers[table.Name.Name]
	if filler == nil {
		return nil, nil
	}
	out := newRows(table)
	filler(s, out)
	return out.entries, out.err
}

func newRows(table *schema.Table) *rows {
	out := &rows{ordinals: map[string]int{}, blank: make([]types.Value, len(table.Columns))}
	for i, column := range table.Columns {
		out.ordinals[column.Name] = i
		if column.NotNull {
			out.blank[i] = zeroOf(column.Type.Type)
		}
	}
	return out
}

func zeroOf(t *types.Type) types.Value {
	switch {
	case t == types.Bool:
		return no
	case t == types.Float4:
		return types.NewFloat(0)
	case t.Element != nil:
		return types.NewArray(nil)
	case t.Category == types.CategoryString || t == types.NodeTree:
		return text("")
	}
	return number(0)
}

// common sets what the rows that follow have, unless they say otherwise.
func (r *rows) common(values cells) { r.set(r.blank, values) }

// add makes a row of its parts, of which the later win.
func (r *rows) add(parts ...cells) {
	row := slices.Clone(r.blank)
	for _, values := range parts {
		r.set(row, values)
	}
	r.entries = append(r.entries, entry{row: row})
}

func (r *rows) set(row []types.Value, values cells) {
	for _, cell := range values {
		ordinal, known := r.ordinals[cell.column]
		if !known {
			panic("catalogs: no column " + cell.column)
		}
		row[ordinal] = cell.value
	}
}

var (
	yes, no    = types.NewBool(true), types.NewBool(false)
	text, flag = types.NewString, types.NewBool
)

type integer interface {
	~int | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32
}

// number returns an integer, an OID or a "char".
func number[T integer](n T) types.Value { return types.NewInt(int64(n)) }

func numbers[T integer](list []T) []types.Value {
	items := make([]types.Value, len(list))
	for i, n := range list {
		items[i] = number(n)
	}
	return items
}

// arrayOrNull returns NULL for no items.
func arrayOrNull(items []types.Value) types.Value {
	if len(items) == 0 {
		return types.Null
	}
	return types.NewArray(items)
}

func choose[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// Made-up OIDs stay positive as 32-bit integers, which is how many clients read them.
const firstMadeUpOID, madeUpOIDs = 1 << 30, 1 << 29

// numbered holds things that have no ID in the schema, such as constraints. Each gets an
// OID from a hash of its identity, so that it keeps it from one version to the next.
type numbered[T any] struct {
	byOID map[schema.ID]T
	oids  []schema.ID
}

func (n *numbered[T]) add(item T, holder schema.ID, name any) {
	hash := fnv.New32a()
	fmt.Fprint(hash, holder, " ", name)
	n.addFrom(schema.ID(firstMadeUpOID+hash.Sum32()%madeUpOIDs), item)
}

// addFrom gives an item the first OID that is free, from one on.
func (n *numbered[T]) addFrom(oid schema.ID, item T) {
	for _, taken := n.byOID[oid]; taken; _, taken = n.byOID[oid] {
		oid++
	}
	if n.byOID == nil {
		n.byOID = map[schema.ID]T{}
	}
	n.byOID[oid], n.oids = item, append(n.oids, oid)
}

func (n *numbered[T]) all(yield func(schema.ID, T) bool) {
	for _, oid := range n.oids {
		if !yield(oid, n.byOID[oid]) {
			return
		}
	}
}
