package isolation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// operation appends element, which no other does, to a key's list. If that is 0, it has read list.
type operation struct {
	key, element int
	list         []int
}

type outcome uint8

const (
	aborted outcome = iota
	committed
	unknown // the connection was lost during COMMIT
)

type transaction struct {
	session    int
	operations []operation
	outcome    outcome
}

// history is transactions, each session's in order, and the lists that they left.
type history struct {
	transactions []transaction
	final        map[int][]int
}

// dependency says that one transaction must precede another. It is anti if the first did not see the second's write.
type dependency struct {
	from, to int
	anti     bool
}

// anomaly returns what a level forbids of the history, or "".
func (h history) anomaly(level string) string {
	writers, fault := h.writers()
	if fault != "" {
		return fault
	}
	var edges []dependency
	for _, list := range h.final {
		for i := 1; i < len(list); i++ {
			edges = append(edges, dependency{from: writers[list[i-1]], to: writers[list[i]]})
		}
	}
	previous := map[int]int{}
	for reader, tx := range h.transactions {
		if tx.outcome != committed {
			continue
		}
		if earlier, found := previous[tx.session]; found {
			edges = append(edges, dependency{from: earlier, to: reader})
		}
		previous[tx.session] = reader
		for _, op := range tx.operations {
			final, seen := h.final[op.key], len(op.list)
			switch {
			case op.element != 0:
				continue
			case seen > len(final) || !slices.Equal(op.list, final[:seen]):
				return fmt.Sprintf("dirty read: %v of %v", op.list, final)
			case seen > 0 && seen < len(final) && writers[final[seen-1]] == writers[final[seen]] && writers[final[seen]] != reader:
				return fmt.Sprintf("intermediate read: %v of %v", op.list, final)
			case seen > 0:
				edges = append(edges, dependency{from: writers[final[seen-1]], to: reader})
			}
			if seen < len(final) && level != readCommitted {
				edges = append(edges, dependency{reader, writers[final[seen]], true})
			}
		}
	}
	if hasCycle(edges, level == repeatableRead) {
		return "cycle"
	}
	return ""
}

// writers returns the transaction of each element that lasted, and checks that those are the right ones.
func (h history) writers() (writers map[int]int, fault string) {
	writers = map[int]int{}
	for i, tx := range h.transactions {
		var kept, lost int
		for _, op := range tx.operations {
			if slices.Contains(h.final[op.key], op.element) {
				kept = kept + 1
				writers[op.element] = i
			} else if op.element != 0 {
				lost++
			}
		}
		if kept > 0 && (lost > 0 || tx.outcome == aborted) || lost > 0 && tx.outcome == committed {
			return nil, fmt.Sprintf("lost or partial write: %+v", tx)
		}
	}
	elements := 0
	for _, list := range h.final {
		elements += len(list)
	}
	if elements != len(writers) {
		return nil, "duplicate write"
	}
	return writers, ""
}

// hasCycle leaves out, for snapshot isolation, those with two anti-dependencies in a row.
func hasCycle(edges []dependency, snapshots bool) bool {
	type node struct {
		transaction int
		byAnti      bool
	}
	next, entries := map[node][]node{}, map[node]int{}
	for _, e := range edges {
		for _, byAnti := range []bool{false, true} {
			from, to := (node{e.from, byAnti}), (node{e.to, e.anti})
			if e.from != e.to && (!snapshots || !byAnti || !e.anti) {
				next[from] = append(next[from], to)
				entries[to] = entries[to] + 1
			}
		}
	}
	var free []node
	for n := range next {
		if entries[n] == 0 {
			free = append(free, n)
		}
	}
	for i := 0; i < len(free); i++ {
		for _, n := range next[free[i]] {
			entries[n]--
			if entries[n] == 0 {
				delete(entries, n)
				free = append(free, n)
			}
		}
	}
	return len(entries) > 0
}

func TestCheckerFindsAnomalies(t *testing.T) {
	add := func(key, element int) operation { return operation{key: key, element: element} }
	read := func(key int, list ...int) operation { return operation{key: key, list: list} }
	for name, c := range map[string]struct {
		first, second []operation
		final         map[int][]int
		allowedUpTo   int // levels
	}{
		"serial":            {[]operation{add(0, 1)}, []operation{read(0, 1), add(0, 2)}, map[int][]int{0: {1, 2}}, 3},
		"write skew":        {[]operation{read(0), add(1, 1)}, []operation{read(1), add(0, 2)}, map[int][]int{0: {2}, 1: {1}}, 2},
		"read skew":         {[]operation{read(0), read(1, 2)}, []operation{add(0, 1), add(1, 2)}, map[int][]int{0: {1}, 1: {2}}, 1},
		"dirty write":       {[]operation{add(0, 1), add(1, 2)}, []operation{add(0, 3), add(1, 4)}, map[int][]int{0: {1, 3}, 1: {4, 2}}, 0},
		"intermediate read": {[]operation{add(0, 1), add(0, 2)}, []operation{read(0, 1)}, map[int][]int{0: {1, 2}}, 0},
		"dirty read":        {[]operation{read(0, 9)}, nil, nil, 0},
		"lost write":        {[]operation{add(0, 1)}, []operation{add(0, 2)}, map[int][]int{0: {2}}, 0},
	} {
		h := history{[]transaction{{0, c.first, committed}, {1, c.second, committed}}, c.final}
		for i, level := range levels {
			if got := h.anomaly(level); (got == "") != (i < c.allowedUpTo) {
				t.Errorf("%s at %s: got %q", name, strings.ToLower(level), got)
			}
		}
	}
}
