package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// KeyType returns the type of a key column of one of the table's indexes, and the collation that the key has without COLLATE.
func (t *Table) KeyType(key IndexColumn) (*types.Type, types.Collation) {
	if key.Expression != nil {
		return key.Type.Type, key.ExpressionCollation
	}
	column := &t.Columns[t.Ordinal(key.ID)]
	return column.Type.Type, column.Collation
}

// KeyCollation returns the collation of a key column, or "" if its type takes none.
func (t *Table) KeyCollation(key IndexColumn) types.Collation {
	keyType, inherent := t.KeyType(key)
	return cmp.Or(key.Collation, inherent, keyType.Collation())
}

// OverridesCollation reports whether COLLATE has given a key another collation than it would have had.
func (t *Table) OverridesCollation(key IndexColumn) bool {
	keyType, inherent := t.KeyType(key)
	return key.Collation != "" && key.Collation.Identity() != cmp.Or(inherent, keyType.Collation()).Identity()
}

// sortingOf returns the collation by which a key column sorts. A pattern class sorts by bytes, so that it can serve LIKE.
func (t *Table) sortingOf(key IndexColumn) (*types.Type, types.Collation) {
	keyType, inherent := t.KeyType(key)
	if key.HasPatternClass() {
		return keyType, types.CCollation
	}
	return keyType, cmp.Or(key.Collation, inherent)
}

// HasPatternClass reports whether the key has text_pattern_ops or one of its kin.
func (c IndexColumn) HasPatternClass() bool { return strings.HasSuffix(c.Class, "_pattern_ops") }

// KeyOrder returns the order in which one of the table's indexes holds a key column, before DESC and NULLS FIRST apply.
// For an Outdated key, that is one which fails the statement that uses it.
func (t *Table) KeyOrder(key IndexColumn) types.Order {
	if key.Outdated() {
		return t.unknownOrder(key)
	}
	keyType, sorting := t.sortingOf(key)
	return keyType.KeyOrderIn(sorting)
}

// KeyOrders returns the KeyOrder of each column of one of the table's indexes.
func (t *Table) KeyOrders(index *Index) types.Orders {
	orders := make(types.Orders, len(index.Columns))
	for i, key := range index.Columns {
		orders[i] = t.KeyOrder(key)
	}
	return orders
}

// KeepsEquality reports whether an index finds equal just what its columns' own collations do.
func (t *Table) KeepsEquality(index *Index) bool {
	return !slices.ContainsFunc(index.Columns, func(key IndexColumn) bool {
		_, inherent := t.KeyType(key)
		return key.Collation != "" && key.Collation.Equality() != inherent.Equality()
	})
}

// Outdated reports whether the index was built with another version of a language's rules, so that its keys cannot be made again.
func (c IndexColumn) Outdated() bool {
	return c.CollationVersion != "" && c.CollationVersion != collation.Version
}

// Outdated reports whether any of the index's key columns is.
func (i *Index) Outdated() bool { return slices.ContainsFunc(i.Columns, IndexColumn.Outdated) }

// StampVersions records the present collation.Version in an index that is about to be built.
func (t *Table) StampVersions(index *Index) {
	index.Columns = slices.Clone(index.Columns)
	for i, key := range index.Columns {
		index.Columns[i].CollationVersion = ""
		if keyType, sorting := t.sortingOf(key); keyType.SortsByLanguage(sorting) {
			index.Columns[i].CollationVersion = collation.Version
		}
	}
}

func (t *Table) unknownOrder(key IndexColumn) types.Order {
	return types.OrderBy(func(v types.Value) types.Value {
		const message = "an index of table \"%s\" was built with collation version %s, but this server has version %s"
		sqlerr.Abort(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message, t.Name.Name, key.CollationVersion, collation.Version).
			WithHint("Rebuild it with REINDEX TABLE. Until then, the table can be read but not changed."))
		return v
	})
}
