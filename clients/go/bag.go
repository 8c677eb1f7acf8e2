package eddy

import (
	"encoding/json"
	"errors"
	"fmt"
)

var errUnknownRow = errors.New("eddy: a diff removes a row that the result does not have")

// bag holds rows by their JSON text, which tells apart rows that decode alike.
type bag[Row any] map[string]copies[Row]

type copies[Row any] struct {
	row   Row
	count int
}

func (b bag[Row]) list() []Row {
	rows := make([]Row, 0, len(b))
	for _, c := range b {
		for range c.count {
			rows = append(rows, c.row)
		}
	}
	return rows
}

// changeTo returns the least that makes the bag hold a snapshot.
func (b bag[Row]) changeTo(snapshot []json.RawMessage) (added, removed []json.RawMessage) {
	kept := map[string]int{}
	for _, text := range snapshot {
		if kept[string(text)] < b[string(text)].count {
			kept[string(text)]++
		} else {
			added = append(added, text)
		}
	}
	for text, c := range b {
		for range c.count - kept[text] {
			removed = append(removed, json.RawMessage(text))
		}
	}
	return added, removed
}

// apply makes a change and returns its rows. If it fails, the bag is as it was.
func (b bag[Row]) apply(add, remove []json.RawMessage) (added, removed []Row, err error) {
	added = make([]Row, len(add))
	for i, text := range add {
		if err := json.Unmarshal(text, &added[i]); err != nil {
			return nil, nil, fmt.Errorf("eddy: decoding a row: %w", err)
		}
	}
	leaving := map[string]int{}
	for _, text := range remove {
		if leaving[string(text)]++; leaving[string(text)] > b[string(text)].count {
			return nil, nil, errUnknownRow
		}
		removed = append(removed, b[string(text)].row)
	}
	for text, count := range leaving {
		b.adjust(text, b[text].row, -count)
	}
	for i, text := range add {
		b.adjust(string(text), added[i], +1)
	}
	return added, removed, nil
}

func (b bag[Row]) adjust(text string, row Row, by int) {
	if count := b[text].count + by; count > 0 {
		b[text] = copies[Row]{row, count}
	} else {
		delete(b, text)
	}
}
