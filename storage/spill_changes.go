package storage

import (
	"encoding/binary"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// changeTag starts the keys of row changes in a spillStore, which their numbers end. It follows dataTag.
const changeTag = dataTag + 1

// spilledChanges describes the row changes that a transaction has moved out of memory. They come before the others.
type spilledChanges struct {
	count   int64
	origins []countedOrigin
}

type countedOrigin struct {
	origin
	count int64
}

// spillChanges gives put the changes that a log wants as things stand, and forgets the others.
func (tx *Tx) spillChanges(into *spilled, put visitor) error {
	const uncaptured = -1
	changes := &into.changes
	changes.origins = slices.Clone(changes.origins)
	positions := map[origin]int{}
	for i, known := range changes.origins {
		positions[known.origin] = i
	}
	var key, value []byte
	for change := range tx.rowChanges.all {
		position, known := positions[change.origin]
		if !known {
			position = uncaptured
			if tx.Captures(change.table) {
				position = len(changes.origins)
				changes.origins = append(changes.origins, countedOrigin{origin: change.origin})
			} else if !slices.Contains(into.unlogged, change.table) {
				into.unlogged = append(into.unlogged, change.table)
			}
			positions[change.origin] = position
		}
		if position == uncaptured {
			continue
		}
		key = binary.BigEndian.AppendUint64(append(key[:0], changeTag), uint64(changes.count))
		value = binary.AppendUvarint(append(value[:0], byte(change.op)), uint64(position))
		value = appendStrings(value, change.author.Role, change.author.Actor, change.old, change.new)
		if err := put(key, value); err != nil {
			return err
		}
		changes.count++
		changes.origins[position].count++
		into.bytes += int64(len(key) + len(value))
	}
	return nil
}

// eachChange visits the proposal's row changes in order. Each lasts only for the call.
func (p *proposal) eachChange(visit func(rowChange) error) error {
	if err := p.own.spilled.eachChange(visit); err != nil {
		return err
	}
	for change := range p.rowChanges.all {
		if err := visit(change); err != nil {
			return err
		}
	}
	return nil
}

// eachChange does nothing for nil.
func (s *spilled) eachChange(visit func(rowChange) error) error {
	if s == nil {
		return nil
	}
	var author Author
	decode := func(_, value []byte) error {
		position, width := binary.Uvarint(value[1:])
		change := rowChange{origin: s.changes.origins[position].origin, author: &author, op: Op(value[0])}
		decodeStrings(value[1+width:], &author.Role, &author.Actor, &change.old, &change.new)
		return visit(change)
	}
	return withCursor(s.data, PrefixSpan([]byte{changeTag}), false, func(c cursor) error { return c.visitUntil(nil, decode) })
}

func errUnlogged(table *schema.Table) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded,
		"transaction is too large for capture of table \"%s\" to have begun during it", table.Name.Name).
		WithHint("Turn capture on in a transaction of its own, and then run this one again.")
}
