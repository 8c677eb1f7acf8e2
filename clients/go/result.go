package eddy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

var errMisfit = errors.New("eddy: a diff does not fit the result")

// held is a row with its JSON text, which tells apart rows that decode alike.
type held[Row any] struct {
	text string
	row  Row
}

// result is a query's rows, in its order.
type result[Row any] []held[Row]

// change takes out the rows at removedAt, and then puts each of added at its index in addedAt. Indexes ascend.
type change struct {
	added              []json.RawMessage
	addedAt, removedAt []int
}

// effect is the least that a change adds and removes. Rows that only move are in neither list.
type effect[Row any] struct {
	added, removed []Row
	changed        bool
}

func (r result[Row]) rows() []Row {
	rows := make([]Row, len(r))
	for i, h := range r {
		rows[i] = h.row
	}
	return rows
}

func (r result[Row]) indexes() []int {
	indexes := make([]int, len(r))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// apply makes a change. If it fails, the result is as it was.
func (r *result[Row]) apply(c change) (effect[Row], error) {
	added := make(result[Row], len(c.added))
	for i, text := range c.added {
		added[i].text = string(text)
		if err := json.Unmarshal(text, &added[i].row); err != nil {
			return effect[Row]{}, fmt.Errorf("eddy: decoding a row: %w", err)
		}
	}
	from, to := c.span()
	if to > len(*r) || len(c.addedAt) != len(added) {
		return effect[Row]{}, errMisfit
	}
	before := (*r)[from:to]
	var kept, removed result[Row]
	for i, h := range before {
		if len(removed) < len(c.removedAt) && c.removedAt[len(removed)] == from+i {
			removed = append(removed, h)
		} else {
			kept = append(kept, h)
		}
	}
	after := make(result[Row], 0, len(kept)+len(added))
	for i, h := range added {
		between := c.addedAt[i] - from - len(after)
		after = append(after, kept[:between]...)
		after = append(after, h)
		kept = kept[between:]
	}
	after = append(after, kept...)
	changed := !slices.EqualFunc(before, after, func(a, b held[Row]) bool { return a.text == b.text })
	*r = slices.Replace(*r, from, to, after...)
	return effect[Row]{added.without(removed), removed.without(added), changed}, nil
}

// span returns the part of the result in which all of the change happens.
func (c change) span() (from, to int) {
	var starts []int
	untouched := 0 // rows before the end of the span
	for _, indexes := range [][]int{c.removedAt, c.addedAt} {
		if count := len(indexes); count > 0 {
			starts = append(starts, indexes[0])
			untouched = max(untouched, indexes[count-1]+1-count)
		}
	}
	if starts == nil {
		return 0, 0
	}
	return slices.Min(starts), untouched + len(c.removedAt)
}

// without returns the rows that others has no copy for.
func (r result[Row]) without(others result[Row]) []Row {
	copies := map[string]int{}
	for _, h := range others {
		copies[h.text]++
	}
	var rows []Row
	for _, h := range r {
		if copies[h.text] > 0 {
			copies[h.text]--
		} else {
			rows = append(rows, h.row)
		}
	}
	return rows
}
