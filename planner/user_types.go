package planner

import (
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// findType returns the user's type of a name that no built-in type hides, or nil.
func (b *binder) findType(names []*pg.Node) schema.Object {
	base, builtin := builtinName(names)
	if builtin && (types.ByName(base) != nil || types.NotYetBuilt(base)) || len(names) > 2 {
		return nil
	}
	name := schema.Name{Database: b.Database, Name: base}
	if len(names) == 2 {
		name.Schema = words(names)[0]
	}
	b.needUsage(name.Schema)
	object, _ := b.Catalog.Search(name, b.SearchPath)
	if id, err := strconv.Atoi(base); err == nil && name.Schema == schema.Internal && b.stored {
		object = b.Catalog.Object(schema.ID(id))
	} else if meant := b.meant(strings.Join(words(names), ".")); meant != nil {
		object = meant
	}
	if !schema.IsType(object) {
		return nil
	}
	return object
}

// userType returns the type of the values of a user's type, or of a relation's rows.
func (b *binder) userType(object schema.Object, name *pg.TypeName) (*types.Type, types.Modifier, error) {
	b.mention(object, strings.Join(words(name.Names), "."), int(name.Location))
	b.plan.NamesTypes = true
	domain, isDomain := object.(*schema.Domain)
	switch {
	case name.Typmods != nil:
		return nil, 0, sqlerr.New(sqlerr.SyntaxError, "type modifier is not allowed for type \"%s\"", object.Head().Name.Name).At(int(name.Location))
	case !isDomain:
		return b.Catalog.TypeOf(object), types.NoModifier, nil
	case name.ArrayBounds != nil && domain.Value.Type.Element != nil:
		return nil, 0, sqlerr.Unsupported("an array of a domain over an array").At(int(name.Location))
	}
	return domain.Value.Type.Type, domain.Value.Modifier, nil
}

// domainNamed returns what a column of a type has for its Domain.
func (b *binder) domainNamed(name *pg.TypeName) schema.ID {
	if domain, ok := b.findType(name.Names).(*schema.Domain); ok && name.ArrayBounds != nil {
		return schema.ArrayOf(domain.ID)
	} else if ok {
		return domain.ID
	}
	return 0
}

// setType gives a column a type, which it keeps from being dropped meanwhile.
func (d *definer) setType(column *schema.Column, name *pg.TypeName) (err error) {
	if object := d.findType(name.Names); object != nil {
		d.lock(object, lock.AccessShare)
	}
	column.Domain = d.domainNamed(name)
	column.Collation = d.domainCollation(column.Domain)
	column.Type.Type, column.Modifier, err = d.resolveType(name)
	if err == nil && d.hasRowType(*column) {
		return errStoredRowType()
	}
	return err
}

// storedConstant returns a value as stored text that means the same in every session.
func (b *binder) storedConstant(t *types.Type, v types.Value) (text string, uses []schema.ID) {
	text, uses = b.storedValue(t, v)
	text = parser.QuoteLiteral(text)
	if !t.IsUserDefined() {
		return text + "::" + parser.QuoteIdentifier(t.Name), uses
	}
	object := b.Catalog.Object(schema.ID(t.Innermost().OID))
	b.keep(object)
	text += fmt.Sprintf(`::%s."%d"`, schema.Internal, object.Head().ID)
	if t.Element != nil {
		text += "[]"
	}
	return text, append(uses, object.Head().ID)
}
