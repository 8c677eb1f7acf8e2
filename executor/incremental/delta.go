package incremental

// Delta is what a step did to a result. It is valid until the next.
type Delta struct {
	entries *bag
	result  *window
}

// Rows returns the rows that came and went, each in the result's order. A row may be in both.
func (d Delta) Rows() (added, removed []Row) {
	for entry, weight := range d.entries.all() {
		_, row := splitEntry(entry)
		if weight > 0 {
			added = append(added, Row(row))
		} else {
			removed = append(removed, Row(row))
		}
	}
	return added, removed
}

// Indexes returns where the added rows stand in the result, and where the removed ones stood before the step.
func (d Delta) Indexes() (added, removed []int) {
	for entry, weight := range d.entries.all() {
		index := d.result.shownBefore(entry)
		if weight > 0 {
			added = append(added, index)
		} else {
			removed = append(removed, index-len(added)+len(removed))
		}
	}
	return added, removed
}
