package schema

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// randomChange defines or drops one of a few tables, whose IDs are far enough apart to use every level of the trie.
func randomChange(random *rand.Rand, catalog *Catalog) Change {
	randomID := func() ID { return 0x100 << (4 * random.IntN(6)) * ID(1+random.IntN(3)) }
	id := randomID()
	if random.IntN(3) == 0 {
		return Change{ID: id}
	}
	name := fmt.Sprint("t", random.IntN(30))
	if catalog.Lookup(public(name)) != nil {
		name = fmt.Sprint("only", id)
	}
	table := newTable(id, name)
	table.ForeignKeys = []ForeignKey{{Name: fmt.Sprint("key", random.IntN(3)), Parent: randomID()}}
	return define(table)
}

func TestIndexesAndDifferencesAgreeWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	model := map[ID]Object{}
	history := []*Catalog{NewCatalog()}
	for step := range 1000 {
		change := randomChange(random, history[step])
		catalog := history[step].With(change)
		history = append(history, catalog)
		model[change.ID] = change.Object
		maps.DeleteFunc(model, func(_ ID, object Object) bool { return object == nil })

		var want []Object
		var referrers []*Table
		for _, id := range slices.Sorted(maps.Keys(model)) {
			table := model[id].(*Table)
			want = append(want, table)
			if table.ForeignKeys[0].Parent == change.ID && change.Object != nil {
				referrers = append(referrers, table)
			}
		}
		other := history[random.IntN(len(history))]
		patched := other.With(slices.Collect(catalog.ChangesSince(other))...)
		for _, c := range []*Catalog{catalog, patched} {
			if !slices.Equal(slices.Collect(c.Objects()), want) || !slices.Equal(c.Members(DefaultDatabase, Public), want) {
				t.Fatalf("step %d: the objects differ from %v", step, want)
			}
			isChild := func(r Reference, child *Table) bool { return r.Child == child }
			if c.Len() != len(want) || !slices.EqualFunc(c.Referrers(change.ID), referrers, isChild) {
				t.Fatalf("step %d: %d objects, with referrers %v", step, c.Len(), c.Referrers(change.ID))
			}
		}
	}
}

func TestReadsHoldUntilTheirAnswersChange(t *testing.T) {
	parent := newTable(10, "parent")
	child := newTable(20, "child")
	child.ForeignKeys = []ForeignKey{{Name: "key", Parent: parent.ID}}
	member := NewRole(30, "member")
	member.MemberOf = []Membership{{Role: SuperuserID}}
	base := NewCatalog(parent, NewRole(30, "member"))
	base.RightsOf(member.ID, DefaultDatabase) // which is now cached

	for name, test := range map[string]struct {
		read    func(*Catalog)
		outdate Change
	}{
		"an object":      {func(c *Catalog) { c.Object(parent.ID) }, define(parent.Clone())},
		"a missing name": {func(c *Catalog) { c.Search(Name{DefaultDatabase, "", "child"}, []string{"first", Public}) }, define(child)},
		"referrers":      {func(c *Catalog) { c.Referrers(parent.ID) }, define(child)},
		"an index":       {func(c *Catalog) { c.Index(child.Primary().ID) }, define(child)},
		"rights":         {func(c *Catalog) { c.RightsOf(member.ID, DefaultDatabase) }, define(member)},
		"after With":     {func(c *Catalog) { c.With(define(newTable(50, "planned"))).Object(child.ID) }, define(child)},
	} {
		view, reads := base.Record()
		test.read(view)
		reads.Stop()
		unrelated := base.With(define(newTable(40, "unrelated")))
		if !reads.HoldIn(unrelated) {
			t.Errorf("%s: outdated by an unrelated table", name)
		}
		if reads.HoldIn(unrelated.With(test.outdate)) {
			t.Errorf("%s: not outdated", name)
		}
	}
}

func TestPartsThatWantOneOIDGetTwo(t *testing.T) {
	var tables []Object
	wanting := map[ID]*Table{}
	for id := FirstUserID; tables == nil; id += 2 {
		table := newTable(id, strconv.Itoa(int(id)))
		table.ForeignKeys = []ForeignKey{{Name: table.Name.Name + "_fkey"}}
		oid := HashOID(id, table.ForeignKeys[0].Name)
		if earlier := wanting[oid]; earlier != nil {
			tables = []Object{earlier, table}
		}
		wanting[oid] = table
	}
	oidIn := func(c *Catalog, table Object) ID {
		return c.PartOIDs(table).Constraints[table.Head().Name.Name+"_fkey"]
	}
	both := NewCatalog(tables...)
	if oidIn(both, tables[0]) == oidIn(both, tables[1]) {
		t.Error("the two constraints have one OID")
	}
	if oidIn(both, tables[0]) != oidIn(NewCatalog(tables[0]), tables[0]) {
		t.Error("the older constraint has lost its OID")
	}
}
