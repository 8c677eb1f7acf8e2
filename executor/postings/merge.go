package postings

import "bytes"

type lists []list

func (all lists) close() {
	for _, l := range all {
		l.close()
	}
}

// intersection has the rows that are in all of its lists.
type intersection struct {
	// lists has those first that have most lately skipped ahead, as the rarest terms do. The others are seldom moved.
	lists
	candidate []byte
}

func (n *intersection) seek(target []byte) ([]byte, error) {
	if n.candidate != nil && bytes.Compare(n.candidate, target) >= 0 {
		return n.candidate, nil
	}
	for i := 0; i < len(n.lists); {
		l := n.lists[i]
		row, err := l.seek(target)
		if row == nil {
			n.candidate = nil
			return nil, err
		}
		if bytes.Equal(row, target) {
			i++
			continue
		}
		n.candidate = append(n.candidate[:0], row...)
		target = n.candidate
		copy(n.lists[1:i+1], n.lists[:i])
		n.lists[0] = l
		i = 1
	}
	n.candidate = append(n.candidate[:0], target...)
	return n.candidate, nil
}

// quorum has the rows that are in at least so many of its lists. A union needs one.
type quorum struct {
	lists
	needed int
	// heads has the lists that have not ended, by the row at which each stands.
	heads []head
	pivot []byte
}

type head struct {
	list
	// row is nil before the first seek.
	row []byte
}

func newQuorum(parts lists, needed int) *quorum {
	q := &quorum{lists: parts, needed: needed}
	for _, l := range parts {
		q.heads = append(q.heads, head{list: l})
	}
	return q
}

// seek relies on this: no row before that of the needed-th head can be in enough lists.
func (q *quorum) seek(target []byte) ([]byte, error) {
	if len(q.heads) == 1 && q.needed == 1 {
		return q.heads[0].seek(target)
	}
	for len(q.heads) >= q.needed {
		first := q.heads[0].row
		if first != nil && bytes.Compare(first, target) >= 0 {
			if bytes.Equal(first, q.heads[q.needed-1].row) {
				return first, nil
			}
			q.pivot = append(q.pivot[:0], q.heads[q.needed-1].row...)
			target = q.pivot
		}
		if err := q.advanceFirst(target); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// advanceFirst moves the first head to target, and then to its place among the others.
func (q *quorum) advanceFirst(target []byte) error {
	moved := q.heads[0]
	var err error
	moved.row, err = moved.seek(target)
	if moved.row == nil {
		q.heads = q.heads[1:]
		return err
	}
	i := 1
	for ; i < len(q.heads) && bytes.Compare(q.heads[i].row, moved.row) < 0; i++ {
		q.heads[i-1] = q.heads[i]
	}
	q.heads[i-1] = moved
	return nil
}
