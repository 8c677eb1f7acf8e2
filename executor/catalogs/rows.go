package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// version is one database in one catalog.
type version struct {
	catalog  *schema.Catalog
	database schema.ID
}

func versionOf(ctx *functions.Context) version { return version{ctx.Catalog, ctx.Database} }

// rows collects rows of one table.
type rows struct {
	ordinals map[string]int
	// blank is what a row has where it is given nothing: NULL or, under NOT NULL, the type's zero.
	blank []types.Value
	list  [][]types.Value
	// err is set by a filler that fails.
	err error
}

// cells gives some of a row's columns their values.
type cells []struct {
	column string
	value  types.Value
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

// emptyCopy returns a collector for the same table.
func (r *rows) emptyCopy() *rows { return &rows{ordinals: r.ordinals, blank: r.blank} }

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
func (r *rows) common(values cells) {
	r.blank = slices.Clone(r.blank) // which copies share
	r.set(r.blank, values)
}

// add makes a row of its parts, of which the later win.
func (r *rows) add(parts ...cells) {
	row := slices.Clone(r.blank)
	for _, values := range parts {
		r.set(row, values)
	}
	r.list = append(r.list, row)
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

// hashedOIDs hands out OIDs to things that are always computed together, and for which schema.PartOIDs has none.
type hashedOIDs map[schema.ID]bool

// take returns the first free OID from the hash of an identity, which thus keeps it from one version to the next.
func (taken hashedOIDs) take(holder schema.ID, name string) schema.ID {
	oid := schema.HashOID(holder, name)
	for taken[oid] {
		oid++
	}
	taken[oid] = true
	return oid
}
