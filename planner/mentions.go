package planner

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// Stored text names a sequence or a user's type by its ID, as nextval('16384') and
// eddy_internal."16385", so that it follows a rename and ignores the search path.

// A view keeps its text as it was written, and beside it the ID that each name meant.

// mentioned is a sequence or a type that the statement names.
type mentioned struct {
	schema.Object
	written string
}

func (b *binder) mention(object schema.Object, written string, offset int) {
	if b.stored {
		return
	}
	if b.mentions == nil {
		b.mentions = map[int32]mentioned{}
	}
	b.mentions[int32(offset)] = mentioned{object, written}
}

// keep locks an object that a definition is about to name.
func (b *binder) keep(object schema.Object) {
	b.lockAgainstDrop(object)
	b.storesRowType = b.storesRowType || slices.Contains(b.rowTypes, object)
}

func (b *binder) lockAgainstDrop(object schema.Object) { b.lock(object, lock.AccessShare) }

// viewUses returns and locks all that the statement mentions.
func (b *binder) viewUses() map[string]schema.ID {
	uses := map[string]schema.ID{}
	for _, m := range b.mentions {
		uses[m.written] = m.Head().ID
		b.keep(m.Object)
	}
	return uses
}

// meant returns what the name of a sequence or a type means in the view or the subscription
// that is being bound, or nil.
func (b *binder) meant(written string) schema.Object {
	switch {
	case len(b.views.open) > 0:
		return b.Catalog.Object(b.views.open[len(b.views.open)-1].Uses[written])
	case b.stored:
		return nil
	}
	return b.meantInSubscription(written)
}

// withIDs returns a copy of a tree that has been bound, with IDs for the names that it
// mentions. It locks those objects, so that none is dropped before the text is stored.
func (b *binder) withIDs(node *pg.Node) (_ *pg.Node, uses []schema.ID) {
	use := func(location int32) (id string, ok bool) {
		object := b.mentions[location].Object
		if object == nil {
			return "", false
		}
		b.keep(object)
		if !slices.Contains(uses, object.Head().ID) {
			uses = append(uses, object.Head().ID)
		}
		return strconv.Itoa(int(object.Head().ID)), true
	}
	node = proto.Clone(node).(*pg.Node)
	parser.Visit(node, func(message proto.Message) {
		switch n := message.(type) {
		case *pg.A_Const:
			if id, ok := use(n.Location); ok {
				n.Val = &pg.A_Const_Sval{Sval: &pg.String{Sval: id}}
			} else if constant, ok := b.objectConstants[n.Location]; ok {
				text, named := b.storedValue(constant.expr.Type, constant.expr.Value)
				n.Val = &pg.A_Const_Sval{Sval: &pg.String{Sval: text}}
				uses = append(uses, named...)
			}
		case *pg.TypeName:
			if id, ok := use(n.Location); ok {
				n.Names = []*pg.Node{pg.MakeStrNode(schema.Internal), pg.MakeStrNode(id)}
			}
		}
	})
	return node, uses
}

// storedText returns an expression that has been bound in the form in which it is kept.
func (b *binder) storedText(node *pg.Node) (text string, uses []schema.ID, err error) {
	node, uses = b.withIDs(node)
	text, err = parser.FormatExpression(node)
	return text, uses, err
}
