package plan

// GroupingSets yields what an Aggregate would for each of Sets in turn. The columns
// of Keys that are not in the set are NULL, even those that never are in Input.
type GroupingSets struct {
	Input Node
	Keys  []Column
	Sets  [][]Column
	Calls []AggregateCall
	Masks []GroupingMask
}

// GroupingMask is a call of GROUPING. It has a bit for each of Keys, the last
// lowest, which is set if the row's set lacks that key.
type GroupingMask struct {
	Column Column
	Keys   []Column
}

// Parts implements Node.
func (n *GroupingSets) Parts() Parts {
	parts := (&Aggregate{GroupBy: n.Keys, Calls: n.Calls}).Parts()
	parts.Inputs = []*Node{&n.Input}
	for _, mask := range n.Masks {
		parts.Defines = append(parts.Defines, mask.Column)
	}
	return parts
}
