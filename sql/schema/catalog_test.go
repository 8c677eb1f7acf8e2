package schema

import (
	"slices"
	"sync"
	"testing"
)

func public(name string) Name { return Name{Database: DefaultDatabase, Schema: Public, Name: name} }

func newTable(id ID, name string, indexes ...string) *Table {
	table := &Table{Header: Header{ID: id, Name: public(name)}, Indexes: []Index{{ID: id + 1}}}
	for i, index := range indexes {
		table.Indexes = append(table.Indexes, Index{ID: id + 2 + ID(i), Name: index})
	}
	return table
}

func define(object Object) Change { return Change{ID: object.Head().ID, Object: object} }

func checkNames(t *testing.T, c *Catalog, want map[string]Object) {
	t.Helper()
	for name, object := range want {
		if got := c.Lookup(public(name)); got != object {
			t.Errorf("%q: got %v, want %v", name, got, object)
		}
	}
}

func TestWithLeavesTheOldCatalogAlone(t *testing.T) {
	a, b, renamed, added := newTable(10, "a", "a_idx"), newTable(20, "b", "b_idx"), newTable(10, "c", "c_idx"), newTable(5, "d")
	before := NewCatalog(b, a)
	after := before.With(define(renamed), Change{ID: b.ID}, define(added))
	checkNames(t, before, map[string]Object{"a": a, "a_idx": a, "b": b, "b_idx": b, "c": nil, "": nil})
	checkNames(t, after, map[string]Object{"a": nil, "a_idx": nil, "b": nil, "b_idx": nil, "c": renamed, "c_idx": renamed})
	if before.Object(b.ID) != b || after.Object(b.ID) != nil {
		t.Error("the dropped table must be in the old catalog only")
	}
	if got := slices.Collect(after.Objects()); !slices.Equal(got, []Object{added, renamed}) {
		t.Errorf("got objects %v", got)
	}
}

func TestNamesPassBetweenObjectsInAnyOrder(t *testing.T) {
	before := NewCatalog(newTable(10, "a"), newTable(20, "b"))
	nowB, nowA := newTable(10, "b"), newTable(20, "a")
	for _, changes := range [][]Change{
		{define(nowB), define(nowA)},
		{define(nowA), define(nowB)},
		{define(newTable(10, "spare")), define(nowA), define(nowB)},
		{define(newTable(30, "spare")), define(nowA), {ID: 30}, define(nowB)},
	} {
		checkNames(t, before.With(changes...), map[string]Object{"a": nowA, "b": nowB, "spare": nil})
	}
}

func TestSearch(t *testing.T) {
	table, view := newTable(10, "tasks"), &View{Header: EddyName(20, "tasks")}
	c := NewCatalog(table, view)
	for _, test := range []struct {
		database ID
		schema   string
		path     []string
		want     Object
	}{
		{DefaultDatabase, "", []string{"missing", Public, Eddy}, table},
		{DefaultDatabase, "", []string{Eddy, Public}, view},
		{DefaultDatabase, "", nil, nil},
		{DefaultDatabase, Eddy, []string{Public}, view},
		{DefaultDatabase, "missing", []string{Public}, nil},
		{99, "", []string{Public, Eddy}, view},
	} {
		got, name := c.Search(Name{Database: test.database, Schema: test.schema, Name: "tasks"}, test.path)
		if got != test.want || got != nil && name.Schema != got.Head().Schema {
			t.Errorf("%+v: got %v as %v", test, got, name)
		}
	}
}

func TestWatchesFollowTheNameAndThenTheTable(t *testing.T) {
	table := newTable(10, "a")
	watch := &Watch{Header: Header{ID: 50}, Tables: []TableRef{table.Header}}
	c := NewCatalog(table, watch)
	for _, step := range []struct {
		name    string
		change  Change
		watched ID
	}{
		{"renamed", define(newTable(10, "b")), 10},
		{"an index takes the name", define(newTable(20, "c", "a")), 10},
		{"a table takes the name", define(newTable(20, "a")), 20},
		{"the watch is dropped", Change{ID: watch.ID}, 0},
	} {
		c = c.With(step.change)
		for _, id := range []ID{10, 20} {
			if got := slices.Contains(c.WatchesOf(id), watch); got != (id == step.watched) {
				t.Errorf("%s: table %d watched is %v", step.name, id, got)
			}
		}
	}
}

func TestCatalogCanBeDerivedWhileItIsRead(t *testing.T) {
	shared := NewCatalog(newTable(10, "a"), newTable(20, "b"))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 200 {
				for object := range shared.Objects() {
					head := object.Head()
					if shared.With(Change{ID: head.ID}).Lookup(head.Name) != nil || shared.Object(head.ID) != object {
						t.Errorf("dropping %v must change the new catalog only", head)
					}
				}
			}
		})
	}
	group.Wait()
}
