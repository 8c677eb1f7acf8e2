package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// rowSet answers IN over rows. Those without a NULL are hashed. Any other can at
// best make the answer NULL, and is looked for only if the hash finds nothing.
type rowSet struct {
	whole             map[string]struct{}
	complete, partial [][]types.Value
	key               []byte
}

func (c *compiler) inRows(e *plan.Expr, subject evaluators) evaluator {
	rows, index := c.operator(e.Query, plan.Columns{}.With(e.Columns...)), c.newMemo()
	correlated := !plan.UsageOfNode(e.Query).Free().Empty()
	return func(f *frame) (types.Value, error) {
		row := make([]types.Value, len(subject))
		if err := subject.into(f, row); err != nil {
			return types.Null, err
		}
		set := f.memos[index].rows
		if set == nil {
			set = &rowSet{whole: map[string]struct{}{}}
			memory := account{frame: f}
			if correlated {
				defer memory.release()
			}
			if err := rows(f, func() error { return set.add(layout(e.Columns).save(f, nil), &memory) }); err != nil {
				return types.Null, err
			}
			if !correlated {
				f.memos[index].rows = set
			}
		}
		return set.contains(row), nil
	}
}

func (s *rowSet) has(row []types.Value) bool {
	s.key = s.key[:0]
	for _, v := range row {
		s.key = types.AppendKey(s.key, v)
	}
	_, found := s.whole[string(s.key)]
	return found
}

func (s *rowSet) add(row []types.Value, memory *account) error {
	if s.has(row) {
		return nil
	}
	s.whole[string(s.key)] = struct{}{}
	if slices.ContainsFunc(row, types.Value.IsNull) {
		s.partial = append(s.partial, row)
	} else {
		s.complete = append(s.complete, row)
	}
	if err := memory.grow(len(s.key) + entryOverhead); err != nil {
		return err
	}
	return memory.hold(row)
}

func (s *rowSet) contains(row []types.Value) types.Value {
	mayEqual := func(other []types.Value) bool {
		return slices.EqualFunc(row, other, func(a, b types.Value) bool { return a.IsNull() || b.IsNull() || types.Compare(a, b) == 0 })
	}
	partial := slices.ContainsFunc(row, types.Value.IsNull)
	switch {
	case !partial && s.has(row):
		return types.NewBool(true)
	case slices.ContainsFunc(s.partial, mayEqual), partial && slices.ContainsFunc(s.complete, mayEqual):
		return types.Null
	}
	return types.NewBool(false)
}
