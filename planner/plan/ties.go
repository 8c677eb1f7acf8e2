package plan

// LimitWithTies is a Limit that goes on for as long as Keys, by which its input
// is sorted, equal those of the last row.
type LimitWithTies struct {
	Limit
	Keys []*Expr
}

// Parts implements Node.
func (n *LimitWithTies) Parts() Parts {
	parts := n.Limit.Parts()
	parts.Exprs = append(parts.Exprs, n.Keys...)
	return parts
}
