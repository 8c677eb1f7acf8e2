package storage

import "slices"

// moveOverhead estimates what a move takes beyond its keys.
const moveOverhead = 128

// moves records where a transaction has put the rows that it took from their keys, so
// that a cursor can find a row again. A row's key is its only identity.
type moves struct {
	list []move
	// byKey has the positions in list of the moves from a key, in order.
	byKey map[string][]int
}

// move is a change of a row's key or, if to is empty, its deletion.
type move struct{ from, to string }

// TrackMoves has the transaction record moves from now on, and returns a mark for FollowRow.
func (tx *Tx) TrackMoves() int {
	if tx.moves.byKey == nil {
		tx.moves.byKey = map[string][]int{}
	}
	return tx.moved
}

// NoteMove follows a change of a row's key, or with a nil key its deletion.
func (tx *Tx) NoteMove(from, to []byte) error {
	m := &tx.moves
	if m.byKey == nil {
		return nil
	}
	added := move{string(from), string(to)}
	m.byKey[added.from] = append(m.byKey[added.from], len(m.list))
	m.list = append(m.list, added)
	tx.moved = len(m.list)
	return tx.Reserve(len(from) + len(to) + moveOverhead)
}

// FollowRow returns the present key of the row that had a key at a mark, or "" if the transaction has deleted it.
func (tx *Tx) FollowRow(key string, mark int) string {
	for key != "" {
		positions := tx.moves.byKey[key]
		i, _ := slices.BinarySearch(positions, mark)
		if i == len(positions) {
			break
		}
		key = tx.moves.list[positions[i]].to
		mark = positions[i] + 1
	}
	return key
}

// undo forgets all but the first keep.
func (m *moves) undo(keep int) {
	for _, undone := range slices.Backward(m.list[keep:]) {
		positions := m.byKey[undone.from]
		m.byKey[undone.from] = positions[:len(positions)-1]
	}
	m.list = m.list[:keep]
}
