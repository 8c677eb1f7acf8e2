package lookup

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Stored text names a sequence or a user's type by its ID, as nextval('16384') and
// eddy_internal."16385", so that it follows a rename and ignores the search path.

// A view keeps its text as it was written, and beside it the ID that each name meant.

// Mentions collects the objects that a statement's expressions name, so that a definition can be stored with their IDs.
type Mentions struct {
	*Resolver
	// byOffset holds the sequences and types, and objectConstants the literals of regclass and the like.
	byOffset        map[int32]mentioned
	objectConstants map[int32]objectConstant
	timeConstants   map[int32]*plan.Expr
	// StoredObjects are what those literals name in a definition.
	StoredObjects []schema.Object
	// NewTableID is set once such a literal has named the table that is being created.
	NewTableID schema.ID
	calls      []mentionedCall
}

// mentioned is a sequence, a type or a collation that the statement names.
type mentioned struct {
	schema.Object
	written string
}

// Add notes that the statement names a sequence, a type or a collation at an offset. It ignores stored text.
func (m *Mentions) Add(object schema.Object, written string, offset int) {
	if m.InStoredText {
		return
	}
	if m.byOffset == nil {
		m.byOffset = map[int32]mentioned{}
	}
	m.byOffset[int32(offset)] = mentioned{object, written}
}

// lockDependency locks an object that a definition is about to name.
func (m *Mentions) lockDependency(object schema.Object) {
	if _, isRoutine := object.(*schema.Routine); isRoutine {
		m.Lock(object, lock.RowExclusive) // a mode in which an outdated snapshot fails
		return
	}
	m.lockAgainstDrop(object)
}

func (m *Mentions) lockAgainstDrop(object schema.Object) { m.Lock(object, lock.AccessShare) }

// ViewUses returns and locks all that the statement mentions.
func (m *Mentions) ViewUses() (map[string]schema.ID, error) {
	uses := map[string]schema.ID{}
	applied, err := m.StoredUses()
	for _, id := range applied {
		uses[fmt.Sprint("\"\" ", id)] = id // a key that no name has
	}
	for _, mention := range m.byOffset {
		uses[mention.written] = mention.Head().ID
		m.lockDependency(mention.Object)
	}
	for _, call := range m.calls {
		uses[call.key] = call.routine.ID
		m.lockDependency(call.routine)
	}
	return uses, err
}

// withIDs returns a copy of a tree that has been bound, with IDs for the names that it
// mentions. It locks those objects, so that none is dropped before the text is stored.
func (m *Mentions) withIDs(node *pg.Node) (_ *pg.Node, uses []schema.ID, _ error) {
	calls, err := m.callsIn(node)
	if err != nil {
		return nil, nil, err
	}
	use := func(object schema.Object) (id string, ok bool) {
		if object == nil {
			return "", false
		}
		m.lockDependency(object)
		if !slices.Contains(uses, object.Head().ID) {
			uses = append(uses, object.Head().ID)
		}
		return strconv.Itoa(int(object.Head().ID)), true
	}
	node = proto.Clone(node).(*pg.Node)
	parser.Visit(node, func(message proto.Message) {
		switch n := message.(type) {
		case *pg.A_Const:
			if id, ok := use(m.byOffset[n.Location].Object); ok {
				n.Val = &pg.A_Const_Sval{Sval: &pg.String{Sval: id}}
			} else if constant, ok := m.objectConstants[n.Location]; ok {
				text, named := m.storedValue(constant.expr.Type, constant.expr.Value)
				n.Val = &pg.A_Const_Sval{Sval: &pg.String{Sval: text}}
				uses = append(uses, named...)
			} else if constant := m.timeConstants[n.Location]; constant != nil && n.GetSval() != nil {
				text, _ := m.storedValue(constant.Type, constant.Value)
				n.Val = &pg.A_Const_Sval{Sval: &pg.String{Sval: text}}
			}
		case *pg.TypeName:
			if id, ok := use(m.byOffset[n.Location].Object); ok {
				n.Names = []*pg.Node{pg.MakeStrNode(schema.Internal), pg.MakeStrNode(id)}
			}
		case *pg.CollateClause:
			if id, ok := use(m.byOffset[n.Location].Object); ok {
				n.Collname = []*pg.Node{pg.MakeStrNode(schema.Internal), pg.MakeStrNode(id)}
			}
		case *pg.FuncCall:
			if id, ok := use(calls[n.Location]); ok {
				n.Funcname = []*pg.Node{pg.MakeStrNode(schema.Internal), pg.MakeStrNode(id), n.Funcname[len(n.Funcname)-1]}
			}
		}
	})
	return node, uses, nil
}

// StoredText returns an expression that has been bound, since ForgetUses, in the form in which it is kept.
func (m *Mentions) StoredText(node *pg.Node) (text string, uses []schema.ID, err error) {
	node, uses, err = m.withIDs(node)
	if err != nil {
		return "", nil, err
	}
	applied, err := m.StoredUses()
	if err != nil {
		return "", nil, err
	}
	text, err = parser.FormatExpression(node)
	return text, append(uses, applied...), err
}

// A subscription's text is bound again after DDL, with the schema.Meanings of its first plan.
// So it follows a rename of a type, of an enum's label, or of what a regclass names.

// RecordMeanings completes the Meanings of a subscription's plan.
func (m *Mentions) RecordMeanings() {
	names := m.NamesInConstants()
	for _, offset := range slices.Sorted(maps.Keys(m.byOffset)) {
		mention := m.byOffset[offset]
		name := schema.BoundName{Kind: schema.NameOfType, Written: mention.written, OID: mention.Head().ID, Object: mention.Head().ID}
		if _, isCollation := mention.Object.(*schema.Collation); isCollation {
			name.Kind = schema.NameOfCollation
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, call := range m.calls {
		name := schema.BoundName{Kind: schema.NameOfRoutine, Written: call.written, OID: call.routine.ID, Object: call.routine.ID}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if holder := m.Catalog.Holder(name.OID); holder != nil && holder.Head().Temporary() {
			m.Unrepeatable = "the temporary " + schema.KindOf(holder) + " " + holder.Head().Name.Name
		}
	}
	m.NewMeanings.Names = names
	m.NewMeanings.UsesRoutines = m.calls != nil || m.HasUses()
}

// StoredConstant returns a value as stored text that means the same in every session.
func (m *Mentions) StoredConstant(t *types.Type, v types.Value) (text string, uses []schema.ID) {
	text, uses = m.storedValue(t, v)
	text = parser.QuoteLiteral(text)
	if !t.IsUserDefined() {
		return text + "::" + parser.QuoteIdentifier(t.Name), uses
	}
	object := m.Catalog.Object(schema.ID(t.Innermost().OID))
	m.lockDependency(object)
	text += fmt.Sprintf(`::%s."%d"`, schema.Internal, object.Head().ID)
	if t.Element != nil {
		text += "[]"
	}
	return text, append(uses, object.Head().ID)
}
