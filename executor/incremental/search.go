package incremental

import (
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/storage"
)

// search finds a Source's rows through the table's own indexes or, where none fits, through an index in memory.
type search struct {
	scanner *executor.Scanner
	// unindexed is nil unless an index in memory would help.
	unindexed *selector
}

func (c *compiler) search(n *dataflow.Source, needed plan.Columns, ordered bool) *search {
	s := &search{scanner: c.kit.Scanner(scanFor(n, needed), needed)}
	hasList := slices.ContainsFunc(n.Lookup().Matches, func(m dataflow.Match) bool { return m.Values.Several() })
	inRowOrder := indexing.InPrimaryKeyOrder(n.Table, n.Access)
	if n.Unindexed() && !hasList && (inRowOrder || !ordered) {
		s.unindexed = c.selector(n.Scan, n.Lookup())
	}
	return s
}

func (s *search) run(r *run, emit func() error) error {
	rejected := 0
	visit := func(key, stored []byte) error {
		r.work++
		if err := r.Step(); err != nil {
			return err
		}
		if ok, err := s.scanner.Load(r.Frame, key, stored); !ok {
			rejected++
			return err
		}
		return emit()
	}
	if s.unindexed == nil {
		return s.scanner.Search(r.Frame, visit)
	}
	index, err := r.state.program.router.indexOf(r, s.unindexed.route)
	if err != nil {
		return err
	}
	if index != nil {
		return s.through(r, index, visit)
	}
	defer func() { s.unindexed.wastedRows.Add(int64(rejected)) }()
	return s.scanner.Search(r.Frame, visit)
}

func (s *search) through(r *run, index *index, visit func(key, stored []byte) error) error {
	hashes, err := s.unindexed.hashes(r, nil)
	if len(hashes) == 0 {
		return err
	}
	view := r.View()
	key := storage.AppendPrefix(nil, s.scanner.Table.Database, s.scanner.Table.Primary().ID)
	return index.each(hashes[0], s.scanner.Access.Reverse, r.since, func(row string) error {
		key = append(key[:storage.PrefixLength], row...)
		stored, err := view.Get(key)
		if stored == nil { // the index has the rows of other commits too
			return err
		}
		return visit(key, stored)
	})
}
