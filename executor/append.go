package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func (c *compiler) append(n *plan.Append, needed plan.Columns) operator {
	inputs := make([]operator, len(n.Inputs))
	all := make([]int, len(n.Inputs))
	size := c.Size
	for i, input := range n.Inputs {
		c.Size = size // only one is on the stack at a time
		inputs[i] = c.operator(input, needed)
		all[i] = i
	}
	var pruning *pruner
	if n.Pruning != nil {
		pruning = c.pruner(n.Scan.Partitioner.Map, n.Pruning)
	}
	return func(f *frame, emit func() error) (err error) {
		positions := all
		if pruning != nil {
			positions, err = pruning.narrow(f, all)
		}
		for i := 0; err == nil && i < len(positions); i++ {
			if n.Reverse {
				err = inputs[positions[len(positions)-1-i]](f, emit)
			} else {
				err = inputs[positions[i]](f, emit)
			}
		}
		return err
	}
}

// maxPrunedKeys bounds the combinations of values by which partitions are looked up. Past it, all are read.
const maxPrunedKeys = 1 << 16

// pruner is a compiled Pruning.
type pruner struct {
	*plan.Pruning
	partitions *schema.PartitionMap
	// fixed has an array in the place of each Items. lower and upper may be nil.
	fixed        []evaluators
	lower, upper evaluator
	alternatives [][]*pruner
}

func (c *compiler) pruner(partitions *schema.PartitionMap, n *plan.Pruning) *pruner {
	p := &pruner{Pruning: n, partitions: partitions}
	for _, values := range n.Fixed {
		p.fixed = append(p.fixed, compileEach(values, func(e *plan.Expr) evaluator {
			if e.Op == plan.Items {
				e = e.Args[0]
			}
			return c.expr(e)
		}))
	}
	if n.Lower.Value != nil {
		p.lower = c.expr(n.Lower.Value)
	}
	if n.Upper.Value != nil {
		p.upper = c.expr(n.Upper.Value)
	}
	for _, arms := range n.Alternatives {
		compiled := make([]*pruner, len(arms))
		for i, arm := range arms {
			compiled[i] = c.pruner(partitions, arm)
		}
		p.alternatives = append(p.alternatives, compiled)
	}
	return p
}

// narrow returns those of some sorted positions whose partitions may have a wanted row.
func (p *pruner) narrow(f *frame, positions []int) ([]int, error) {
	if p.fixed != nil || p.lower != nil || p.upper != nil {
		found, all, err := p.search(f)
		if err != nil {
			return nil, err
		}
		if !all {
			positions = among(found, positions)
		}
	}
	for _, arms := range p.alternatives {
		var found []int
		for _, arm := range arms {
			more, err := arm.narrow(f, positions)
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
		positions = among(found, positions)
	}
	return positions, nil
}

// among sorts found in place, and keeps one of each that sorted has too.
func among(found, sorted []int) []int {
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(position int) bool {
		_, has := slices.BinarySearch(sorted, position)
		return !has
	})
}

// search looks the key's own limits up, or reports that there are too many keys to try.
func (p *pruner) search(f *frame) (found []int, all bool, _ error) {
	prefixes := [][]types.Value{nil}
	for column := range p.fixed {
		values, err := p.valuesOf(f, column)
		if err != nil || len(values)*len(prefixes) > maxPrunedKeys {
			return nil, true, err
		}
		var longer [][]types.Value
		for _, prefix := range prefixes {
			for _, v := range values {
				longer = append(longer, append(slices.Clip(prefix), v))
			}
		}
		prefixes = longer
	}
	for _, prefix := range prefixes {
		if len(prefix) == len(p.partitions.Table.Partitioning.Columns) {
			found = append(found, p.partitions.Find(prefix))
			continue
		}
		lower, err := limitAfter(f, prefix, p.lower, p.Lower.Inclusive)
		if err != nil {
			return nil, false, err
		}
		upper, err := limitAfter(f, prefix, p.upper, p.Upper.Inclusive)
		if err != nil {
			return nil, false, err
		}
		found = append(found, p.partitions.Between(lower, upper)...)
	}
	return found, false, nil
}

// valuesOf returns those that a fixed column may have.
func (p *pruner) valuesOf(f *frame, column int) (values []types.Value, _ error) {
	if len(p.fixed[column]) == 0 { // IS NULL
		return []types.Value{types.Null}, nil
	}
	for i, evaluate := range p.fixed[column] {
		switch v, err := evaluate(f); {
		case err != nil:
			return nil, err
		case v.IsNull():
		case p.Fixed[column][i].Op == plan.Items:
			values = append(values, v.List().Items...)
		default:
			values = append(values, v)
		}
	}
	return values, nil
}

// limitAfter returns one end of the keys with a prefix, whose next value a bound limits unless it is nil.
func limitAfter(f *frame, prefix []types.Value, bound evaluator, inclusive bool) (schema.KeyLimit, error) {
	if bound == nil {
		return schema.KeyLimit{Values: prefix}, nil
	}
	v, err := bound(f)
	return schema.KeyLimit{Values: append(slices.Clip(prefix), v), Exclusive: !inclusive}, err
}
