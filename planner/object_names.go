package planner

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// A constant such as 'orders'::regclass means the object that has the name when the
// definition is made. A default or an expression is stored with the OID in place of the name.
// A view and a subscription keep their text, and beside it a schema.BoundName.
//
// A built-in object keeps its name, since its OID may differ in another release.

// mayNameObjects reports whether a value of t can hold a regclass or one of its kin.
func mayNameObjects(t *types.Type) bool {
	return t.NamesObjects() || slices.ContainsFunc(t.Innermost().Fields, func(field types.Field) bool {
		return mayNameObjects(field.Type.Type)
	})
}

// objectConstant is a literal of such a type.
type objectConstant struct {
	written string
	expr    *plan.Expr
}

func (b *binder) noteObjectConstant(written string, e *plan.Expr) {
	if b.objectConstants == nil {
		b.objectConstants = map[int32]objectConstant{}
	}
	b.objectConstants[int32(e.Offset)] = objectConstant{written, e}
}

// lookups returns what looks names up in a search path, whatever the role's rights.
func (b *binder) lookups(path []string) *functions.Context {
	return &functions.Context{Catalog: b.Catalog, Database: b.Database, SearchPath: path}
}

// boundNames is a types.Relations in which some names keep their meaning while their objects exist.
type boundNames struct {
	*functions.Context
	names []schema.BoundName
}

func (r boundNames) ObjectOID(kind *types.Type, written string) (int64, error) {
	for _, name := range r.names {
		if name.Kind == kind.Name && name.Written == written && written != "" && r.ObjectName(kind, int64(name.OID)) != "" {
			return int64(name.OID), nil
		}
	}
	return r.Context.ObjectOID(kind, written)
}

// nameRecorder is a types.Relations that notes the users' objects that pass through it. It
// writes those as OIDs, and the built-in ones with their schemas.
type nameRecorder struct {
	binder *binder
	source types.Relations
	names  []schema.BoundName
	seen   map[schema.BoundName]bool
}

// recordingEnv returns an Env that writes values exactly, and reads names as the statement does.
func (b *binder) recordingEnv() (*types.Env, *nameRecorder) {
	recorder := &nameRecorder{binder: b, source: b.Env.Relations, seen: map[schema.BoundName]bool{}}
	env := types.NewEnv(b.Env.Zone)
	env.Relations = recorder
	env.TransactionTime = b.Env.TransactionTime
	return &env, recorder
}

func (r *nameRecorder) ObjectOID(kind *types.Type, written string) (int64, error) {
	oid, err := r.source.ObjectOID(kind, written)
	if err == nil {
		r.record(kind, written, schema.ID(oid))
	}
	return oid, err
}

func (r *nameRecorder) ObjectName(kind *types.Type, oid int64) string {
	if r.record(kind, "", schema.ID(oid)) {
		return ""
	}
	lookups := r.binder.lookups(nil)
	name := lookups.ObjectName(kind, oid)
	if again, err := lookups.ObjectOID(kind, name); err != nil || again != oid { // as for an overloaded function
		return ""
	}
	return name
}

// record reports whether an OID is that of a user's object.
func (r *nameRecorder) record(kind *types.Type, written string, oid schema.ID) bool {
	name := schema.BoundName{Kind: kind.Name, Written: written, OID: oid}
	name.Object, _ = oid.Element()
	switch holder := r.binder.Catalog.Holder(oid); {
	case kind == types.RegProc || kind == types.RegProcedure || kind == types.RegCollation:
		return false
	case name.Object == r.binder.newTableID:
	case holder == nil || r.binder.lookups(nil).ObjectName(kind, int64(oid)) == "":
		return false
	case schema.IsType(holder):
		name.Object = holder.Head().ID
	}
	if !r.seen[name] {
		r.seen[name] = true
		r.names = append(r.names, name)
	}
	return true
}

// namesInConstants returns the users' objects that the statement's constants name, in the order written.
func (b *binder) namesInConstants() []schema.BoundName {
	env, recorder := b.recordingEnv()
	for _, offset := range slices.Sorted(maps.Keys(b.objectConstants)) {
		constant := b.objectConstants[offset]
		_, _ = constant.expr.Type.Parse(env, constant.written) // as it was read before
		constant.expr.Type.Text(env, constant.expr.Value)
	}
	return recorder.names
}

// storedValue returns a value as text that means the same in every session, and the objects that it names.
func (b *binder) storedValue(t *types.Type, v types.Value) (text string, uses []schema.ID) {
	env, recorder := b.recordingEnv()
	text = t.Text(env, v)
	b.keepNamed(recorder.names)
	for _, name := range recorder.names {
		uses = append(uses, name.Object)
	}
	return text, uses
}

// keepNamed locks the objects that a definition is about to name.
func (b *binder) keepNamed(names []schema.BoundName) {
	for _, name := range names {
		if holder := b.Catalog.Holder(name.OID); holder != nil {
			b.lockAgainstDrop(holder)
			b.storedObjects = append(b.storedObjects, holder)
		}
	}
}

// refuseUntrackedNames refuses a definition that names what could go without it: a role, as
// PostgreSQL does, or a temporary object.
func (d *definer) refuseUntrackedNames() error {
	for _, object := range d.storedObjects {
		if _, isRole := object.(*schema.Role); isRole {
			return sqlerr.New(sqlerr.FeatureNotSupported, "constant of the type regrole cannot be used here")
		}
		if object.Head().Temporary() && d.definesPermanent() {
			return sqlerr.Unsupported("a constant that names a temporary object in a permanent definition")
		}
	}
	return nil
}

func (d *definer) definesPermanent() bool {
	for _, edit := range d.edits {
		if edit.New != nil && !edit.New.Temporary() {
			return true
		}
	}
	return slices.ContainsFunc(d.objects, func(change plan.ObjectChange) bool {
		return change.New != nil && !change.New.Head().Temporary()
	})
}

// withNewTable is a types.Relations in which the table that is being created exists.
type withNewTable struct {
	types.Relations
	edit *tableEdit
}

// unreservedID stands for the new table until a name turns out to mean it.
const unreservedID schema.ID = 1<<31 - 1

func (r withNewTable) ObjectOID(kind *types.Type, written string) (int64, error) {
	table := &schema.Table{Header: schema.Header{ID: unreservedID, Name: r.edit.New.Name}, Indexes: []schema.Index{{}}}
	lookups := r.edit.lookups(r.edit.SearchPath)
	lookups.Catalog = lookups.Catalog.With(schema.Change{ID: table.ID, Object: table})
	oid, err := lookups.ObjectOID(kind, written)
	id, isArray := schema.ID(oid).Element()
	if err != nil || id != unreservedID {
		return r.Relations.ObjectOID(kind, written)
	}
	if r.edit.ReservedID == 0 {
		r.edit.ReservedID, err = r.edit.NewID()
		if err != nil {
			return 0, err
		}
		r.edit.newTableID = r.edit.ReservedID
	}
	if isArray {
		return int64(schema.ArrayOf(r.edit.ReservedID)), nil
	}
	return int64(r.edit.ReservedID), nil
}

// admitOwnName lets a new table's defaults and checks name it, as those in a dump may.
func (t *tableEdit) admitOwnName() {
	env := *t.Env
	env.Relations = withNewTable{env.Relations, t}
	t.Env = &env
}
