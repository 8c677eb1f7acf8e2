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
	rows := bag[int]{}
	if _, _, err := rows.apply(texts("1", "1", "2"), nil); err != nil {
		t.Fatal(err)
	}
	if _, _, err := rows.apply(texts("3", `"four"`), texts("1")); !errors.As(err, new(*json.UnmarshalTypeError)) {
		t.Errorf("adding a row of another type: %v", err)
	}
	if _, _, err := rows.apply(texts("3"), texts("2", "2")); !errors.Is(err, errUnknownRow) {
		t.Errorf("removing a row twice: %v", err)
	}
	if got := slices.Sorted(slices.Values(rows.list())); !slices.Equal(got, []int{1, 1, 2}) {
		t.Errorf("the rows are %v", got)
	}
}
