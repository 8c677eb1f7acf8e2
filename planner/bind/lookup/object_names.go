package lookup

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// A constant such as 'orders'::regclass means the object that has the name when the
// definition is made. A default or an expression is stored with the OID in place of the name.
// A view and a subscription keep their text, and beside it a schema.BoundName.
//
// A built-in object keeps its name, since its OID may differ in another release.

// MayNameObjects reports whether a value of t can hold a regclass or one of its kin.
func MayNameObjects(t *types.Type) bool {
	return t.NamesObjects() || slices.ContainsFunc(t.Innermost().Fields, func(field types.Field) bool {
		return MayNameObjects(field.Type.Type)
	})
}

// objectConstant is a literal of such a type.
type objectConstant struct {
	written string
	expr    *plan.Expr
}

// NoteObjectConstant notes a literal of regclass or the like, with the text that it was read from.
func (m *Mentions) NoteObjectConstant(written string, e *plan.Expr) {
	if m.objectConstants == nil {
		m.objectConstants = map[int32]objectConstant{}
	}
	m.objectConstants[int32(e.Offset)] = objectConstant{written, e}
}

// NoteTimeConstant notes a literal whose value depends on the session's settings, so that it is stored in a form that does not.
func (m *Mentions) NoteTimeConstant(e *plan.Expr) {
	if m.timeConstants == nil {
		m.timeConstants = map[int32]*plan.Expr{}
	}
	offset := int32(e.Offset)
	if other, seen := m.timeConstants[offset]; seen && (other == nil || other.Type != e.Type) {
		e = nil // BETWEEN can read its subject as two types, and no one value stands for both
	}
	m.timeConstants[offset] = e
}

// BoundNames is a types.Relations in which some names keep their meaning while their objects exist.
type BoundNames struct {
	*functions.Context
	Names []schema.BoundName
}

func (r BoundNames) ObjectOID(kind *types.Type, written string) (int64, error) {
	for _, name := range r.Names {
		if name.Kind == kind.Name && name.Written == written && written != "" && r.ObjectName(kind, int64(name.OID)) != "" {
			return int64(name.OID), nil
		}
	}
	return r.Context.ObjectOID(kind, written)
}

// nameRecorder is a types.Relations that notes the users' objects that pass through it. It
// writes those as OIDs, and the built-in ones with their schemas.
type nameRecorder struct {
	resolver *Resolver
	source   types.Relations
	names    []schema.BoundName
	seen     map[schema.BoundName]bool
}

// recordingEnv returns an Env that writes values exactly, and reads names as the statement does.
func (m *Mentions) recordingEnv() (*types.Env, *nameRecorder) {
	recorder := &nameRecorder{resolver: m.Resolver, source: m.Env.Relations, seen: map[schema.BoundName]bool{}}
	env := types.NewEnv(m.Env.Zone)
	env.Relations = recorder
	env.TransactionTime = m.Env.TransactionTime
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
	lookups := r.resolver.NameContext(nil)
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
	switch holder := r.resolver.Catalog.Holder(oid); {
	case (kind == types.RegCollation || namesOverloads(kind)) && name.Object != oid: // a built-in one's OID is no array's
		return false
	case name.Object == r.resolver.Mentions.NewTableID:
	case holder == nil || r.resolver.NameContext(nil).ObjectName(kind, int64(oid)) == "":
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

func namesOverloads(kind *types.Type) bool {
	return kind == types.RegProc || kind == types.RegProcedure || kind == types.RegOper || kind == types.RegOperator
}

// NamesInConstants returns the users' objects that the statement's constants name, in the order written.
func (m *Mentions) NamesInConstants() []schema.BoundName {
	env, recorder := m.recordingEnv()
	env.Styles = m.Env.Styles
	for _, offset := range slices.Sorted(maps.Keys(m.objectConstants)) {
		constant := m.objectConstants[offset]
		_, _ = constant.expr.Type.Parse(env, constant.written) // as it was read before
		constant.expr.Type.Text(env, constant.expr.Value)
	}
	return recorder.names
}

// storedValue returns a value as text that means the same in every session, and the objects that it names.
func (m *Mentions) storedValue(t *types.Type, v types.Value) (text string, uses []schema.ID) {
	env, recorder := m.recordingEnv()
	text = t.Text(env, v)
	m.LockNamed(recorder.names)
	for _, name := range recorder.names {
		uses = append(uses, name.Object)
	}
	return text, uses
}

// LockNamed locks the objects that a definition is about to name.
func (m *Mentions) LockNamed(names []schema.BoundName) {
	for _, name := range names {
		if holder := m.Catalog.Holder(name.OID); holder != nil {
			m.lockAgainstDrop(holder)
			m.StoredObjects = append(m.StoredObjects, holder)
		}
	}
}
