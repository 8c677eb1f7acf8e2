package functions

// Growing is an Accumulator whose state can be large.
type Growing interface {
	// Size estimates the bytes that it holds.
	Size() int
}

func (f *fold) Size() int               { return f.state.Footprint() }
func (t *exactTotal) Size() int         { return t.sum.Footprint() }
func (a *stringAggregate) Size() int    { return a.joined.Cap() }
func (c *itemCollector) Size() int      { return c.size }
func (a *jsonArrayAggregate) Size() int { return cap(a.writer.document) }

func (a *jsonObjectAggregate) Size() int {
	const keyOverhead = 48
	return cap(a.writer.document) + keyOverhead*len(a.writer.seen)
}
