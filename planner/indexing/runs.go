package indexing

import (
	"slices"

	"github.com/eddydb/eddy/storage"
)

// Where many rows share each term, an entry for each is slow to write and to read. So building an index packs a term's rows into
// runs. A run never changes, so no writer waits for another: a row that is added later gets an entry of its own, and one that
// leaves a run gets a removal. Removals never outnumber the rows in runs, and the next build does away with both.

// The bits that tell the kinds of key apart, in the byte that has the column's position.
const (
	kindBits    = 0xe0
	runKind     = 0x20
	removalKind = 0x40
)

// Packs reports whether the column of a key in the index has runs. Its classes are those that give a value several terms.
func (i Index) Packs(key []byte) bool {
	column := int(key[storage.PrefixLength])
	return column < len(i.inverted) && i.inverted[column].packs()
}

func (c invertedColumn) packs() bool { return !c.class.isScalar && !c.class.isSpatial }

// HasRuns reports whether any of the index's columns Packs.
func (i Index) HasRuns() bool { return slices.ContainsFunc(i.inverted, invertedColumn.packs) }

// RunKey turns the key of an entry into that of the run which ends with its row. It does the same for the start of a key.
func RunKey(entry []byte) []byte { return withKind(entry, runKind) }

// RemovalKey turns the key of an entry into that which takes its row out of a run. It does the same for the start of a key.
func RemovalKey(entry []byte) []byte { return withKind(entry, removalKind) }

func withKind(key []byte, kind byte) []byte {
	key = slices.Clone(key)
	key[storage.PrefixLength] = key[storage.PrefixLength]&^kindBits | kind
	return key
}

// IsRun reports whether a key in an index that HasRuns is that of a run.
func IsRun(key []byte) bool { return key[storage.PrefixLength]&kindBits == runKind }

// IsRemoval is IsRun for a removal.
func IsRemoval(key []byte) bool { return key[storage.PrefixLength]&kindBits == removalKind }
