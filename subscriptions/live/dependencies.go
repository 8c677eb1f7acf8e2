package live

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// dependencies is what a query's plans and privileges rest on in one catalog. It must be bound again when they change.
type dependencies struct {
	// objects has nil for one that is missing.
	objects []schema.Object
	// incomplete is set if any permanent object may matter too: the query reads a built-in relation, whose rows
	// depend on privileges, or it names a dropped object, whose name a new one can take.
	incomplete bool
	// anyTable is set, with incomplete, if it calls a stored routine, whose body can name anything,
	// or reads events, which any table's policies may hide.
	anyTable bool
}

// relations returns the table or view that each of the query's bindings means in a catalog, or nil if that is gone.
func (q *Query) relations(catalog *schema.Catalog) []schema.Object {
	relations := make([]schema.Object, len(q.Bindings))
	for i, binding := range q.Bindings {
		relations[i] = catalog.FollowRelation(binding.Table)
	}
	return relations
}

func (q *Query) dependenciesIn(catalog *schema.Catalog) dependencies {
	objects := catalog.WithPolicies(catalog.WithBaseRelations(q.relations(catalog)))
	objects = catalog.WithDescendants(objects)
	readsBuiltin := slices.ContainsFunc(objects, isBuiltin)
	named, missing := q.namedObjects(catalog, objects)
	// A query that did not bind when it was upgraded has no record of the types that it names.
	unrecorded := q.NamesTypes && len(q.Meanings.Names) == 0 && len(named) == 0

	objects = append(objects, named...)
	for _, name := range q.SearchPath { // current_schema reads these
		objects = append(objects, catalog.Lookup(schema.NamespaceName(q.Database, name)))
	}
	objects = q.rights(catalog).WithPrivilegeSources(objects)
	if q.SessionRole != 0 {
		objects = append(objects, catalog.Object(q.SessionRole))
	}
	screensEvents := slices.Contains(objects, schema.Object(schema.Changes)) && !q.rights(catalog).Superuser
	anyTable := q.Meanings.UsesRoutines || slices.ContainsFunc(objects, isRoutine) || screensEvents
	return dependencies{objects: objects, incomplete: readsBuiltin || missing || unrecorded || anyTable, anyTable: anyTable}
}

func isRoutine(object schema.Object) bool {
	_, ok := object.(*schema.Routine)
	return ok
}

// watched returns the IDs of whose commits the engine must hear.
func (d dependencies) watched() (ids []schema.ID) {
	for _, object := range d.objects {
		if object != nil {
			ids = append(ids, object.Head().ID)
		}
	}
	if d.anyTable {
		ids = append(ids, schema.AnyTable)
	}
	return ids
}

func isBuiltin(relation schema.Object) bool {
	return relation != nil && relation.Head().Database == schema.Shared
}

// namedObjects returns the objects that the query, its views or its policies name as types or in constants such as a regclass,
// and those that they are defined with. It also reports whether the query names one that is gone.
func (q *Query) namedObjects(catalog *schema.Catalog, relations []schema.Object) (named []schema.Object, missing bool) {
	add := func(oids ...schema.ID) {
		for _, oid := range oids {
			object := catalog.Holder(oid)
			if object != nil && !slices.Contains(named, object) {
				named = append(named, object)
			}
		}
	}
	for _, name := range q.Meanings.Names {
		add(name.OID)
		isUsers := name.Object != 0 || name.OID >= schema.FirstUserID
		missing = missing || isUsers && catalog.Holder(name.OID) == nil
	}
	for _, relation := range relations {
		for _, text := range schema.TextsOf(relation) {
			add(slices.Sorted(maps.Values(text.Uses))...)
			for _, name := range text.Names {
				add(name.OID)
			}
		}
	}
	for i := 0; i < len(named); i++ { // the list grows
		add(schema.UsedBy(named[i])...)
	}
	return named, missing
}

// shapeSet is a set of shapes.
type shapeSet = map[*shape]struct{}

// dependents finds the shapes that a change to the catalog can affect, at a cost that does not depend on the others.
type dependents struct {
	// byKey has each shape under the lookups that found its dependencies, including those that found nothing.
	byKey map[schema.Key]shapeSet
	// incomplete has the shapes that any change can affect.
	incomplete shapeSet
}

func newDependents() dependents {
	return dependents{byKey: map[schema.Key]shapeSet{}, incomplete: shapeSet{}}
}

func (d dependents) add(s *shape) {
	for _, key := range s.lookups {
		if d.byKey[key] == nil {
			d.byKey[key] = shapeSet{}
		}
		d.byKey[key][s] = struct{}{}
	}
	if s.dependencies.incomplete {
		d.incomplete[s] = struct{}{}
	}
}

func (d dependents) remove(s *shape) {
	for _, key := range s.lookups {
		delete(d.byKey[key], s)
		if len(d.byKey[key]) == 0 {
			delete(d.byKey, key)
		}
	}
	delete(d.incomplete, s)
}

// candidates returns the shapes whose dependencies may differ between two catalogs.
func (d dependents) candidates(before, after *schema.Catalog) shapeSet {
	found := maps.Clone(d.incomplete)
	if len(d.byKey) == 0 {
		return found
	}
	for change := range after.ChangesSince(before) {
		keys := slices.Concat(schema.KeysOf(before.Object(change.ID)), schema.KeysOf(change.Object))
		for _, key := range keys {
			maps.Copy(found, d.byKey[key])
		}
	}
	return found
}

// followCatalog wakes the queries whose dependencies a new catalog changes.
func (e *Engine) followCatalog(catalog *schema.Catalog) {
	candidates := e.dependents.candidates(e.catalog, catalog)
	e.catalog = catalog
	for s := range candidates {
		before := s.dependencies
		e.watch(s, catalog)
		if !before.incomplete && slices.Equal(before.objects, s.dependencies.objects) {
			continue
		}
		s.redefined = e.position
		for _, q := range s.queries {
			e.wakeForCommit(q)
		}
	}
}

// watch has the engine follow a shape's dependencies in a catalog: their definitions, and the commits to their rows.
func (e *Engine) watch(s *shape, catalog *schema.Catalog) {
	recording, reads := catalog.Record()
	current := s.dependenciesIn(recording)
	reads.Stop()
	for _, id := range current.watched() { // before unwatch, so that a table which stays is watched without a gap
		e.watchObject(id)
	}
	e.unwatch(s)
	s.dependencies = current
	s.lookups = reads.Keys()
	e.dependents.add(s)
}

func (e *Engine) unwatch(s *shape) {
	for _, id := range s.dependencies.watched() {
		e.unwatchObject(id)
	}
	e.dependents.remove(s)
	s.dependencies = dependencies{}
	s.lookups = nil
}

func (e *Engine) watchObject(id schema.ID) {
	e.watched[id]++
	if e.watched[id] == 1 {
		e.store.Notifiers.Watch(id, e)
		e.changes.Resume(id, e.position)
	}
}

func (e *Engine) unwatchObject(id schema.ID) {
	e.watched[id]--
	if e.watched[id] == 0 {
		delete(e.watched, id)
		e.store.Notifiers.Unwatch(id, e)
	}
}
