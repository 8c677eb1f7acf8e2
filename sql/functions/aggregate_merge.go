package functions

import "github.com/eddydb/eddy/sql/types"

// Merger is an Accumulator whose result does not depend on how its rows are
// bracketed, so that overlapping window frames can share their work.
type Merger interface {
	// Merge is adding all the rows of later, which is of the same aggregate and is left as it is.
	Merge(later Accumulator) error
}

// rowByRow hides the Merge of a sum of floats, which would round differently.
func rowByRow(start func() Accumulator) func() Accumulator {
	return func() Accumulator { return struct{ Accumulator }{start()} }
}

func (c *rowCounter) Merge(later Accumulator) error {
	c.rows += later.(*rowCounter).rows
	return nil
}

func (f *fold) Merge(later Accumulator) error {
	if state := later.(*fold).state; !state.IsNull() {
		return f.Add(nil, []types.Value{state})
	}
	return nil
}

func (t *exactTotal) Merge(later Accumulator) error {
	other := later.(*exactTotal)
	if other.rows == 0 {
		return nil
	}
	err := t.Add(nil, []types.Value{other.sum})
	t.rows += other.rows - 1
	return err
}

func (m *exactMean) Merge(later Accumulator) error {
	return m.exactTotal.Merge(&later.(*exactMean).exactTotal)
}

func (t *intervalTotal) Merge(later Accumulator) (err error) {
	other := later.(*intervalTotal)
	t.count += other.count
	t.sum, err = t.sum.Add(other.sum)
	return err
}
