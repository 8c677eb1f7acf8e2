package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// diff is a row of FETCH SUBSCRIPTION. Its rows are written as those of a reply are.
type diff struct {
	at             time.Time
	subscription   int
	kind           string
	added, removed []string
}

// decodeDiffs decodes the replies to fetches.
func decodeDiffs(replies ...reply) ([]diff, error) {
	var diffs []diff
	for _, r := range replies {
		for _, row := range r.rows() {
			d, err := decodeDiff(strings.Split(row, "\t"))
			if err != nil {
				return nil, fmt.Errorf("fetched %.300q: %w", row, err)
			}
			d.at = r.at
			diffs = append(diffs, d)
		}
	}
	return diffs, nil
}

func decodeDiff(columns []string) (d diff, err error) {
	d.kind = columns[2]
	if d.kind != "snapshot" && d.kind != "diff" {
		return d, fmt.Errorf("unexpected kind %q", d.kind)
	}
	d.subscription, err = strconv.Atoi(columns[0])
	if err != nil {
		return d, err
	}
	d.added, err = decodeRows(columns[3])
	if err != nil {
		return d, err
	}
	d.removed, err = decodeRows(columns[4])
	return d, err
}

func decodeRows(text string) ([]string, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var arrays [][]any
	if err := decoder.Decode(&arrays); err != nil {
		return nil, err
	}
	rows := make([]string, len(arrays))
	for i, array := range arrays {
		values := make([]string, len(array))
		for j, value := range array {
			values[j] = fmt.Sprint(value)
		}
		rows[i] = strings.Join(values, "\t")
	}
	return rows, nil
}

// addsUpTo fails unless a client that applies the diffs in order ends up holding exactly the rows.
func addsUpTo(diffs []diff, rows []string) error {
	var held []string
	for _, d := range diffs {
		if d.kind == "snapshot" {
			held = nil
		}
		for _, row := range d.removed {
			i := slices.Index(held, row)
			if i < 0 {
				return fmt.Errorf("a diff removes %q, which the client does not hold", row)
			}
			held = slices.Delete(held, i, i+1)
		}
		held = append(held, d.added...)
	}
	slices.Sort(held)
	if want := slices.Sorted(slices.Values(rows)); !slices.Equal(held, want) {
		return fmt.Errorf("the client holds %q, want %q", held, want)
	}
	return nil
}
