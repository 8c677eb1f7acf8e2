package eddy

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"
)

func texts(rows ...string) (raw []json.RawMessage) {
	for _, row := range rows {
		raw = append(raw, json.RawMessage(row))
	}
	return raw
}

func TestFailedChangeLeavesTheRows(t *testing.T) {
	var rows result[int]
	if _, err := rows.apply(change{texts("1", "1", "2"), []int{0, 1, 2}, nil}); err != nil {
		t.Fatal(err)
	}
	if _, err := rows.apply(change{texts("3", `"four"`), []int{0, 1}, []int{0}}); !errors.As(err, new(*json.UnmarshalTypeError)) {
		t.Errorf("adding a row of another type: %v", err)
	}
	if _, err := rows.apply(change{texts("3"), []int{0}, []int{2, 3}}); !errors.Is(err, errMisfit) {
		t.Errorf("removing a row past the end: %v", err)
	}
	if got := rows.rows(); !slices.Equal(got, []int{1, 1, 2}) {
		t.Errorf("the rows are %v", got)
	}
}
