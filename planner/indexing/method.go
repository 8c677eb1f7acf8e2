package indexing

import (
	"fmt"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Methods lists the index methods. A new one goes at the end, since the OIDs of operator classes follow this order.
var Methods = []*Method{BTree, GiST, GIN, SPGiST, BRIN}

// Method is a kind of index.
type Method struct {
	// Name is what follows USING. It is stored in an index's definition.
	Name string
	// OID and Handler are shown in pg_am.
	OID     schema.ID
	Handler string
	Abilities
	Implementation
}

// Abilities says what the indexes of a method can do.
type Abilities struct {
	// Ordered promises that a row has one key, made of its columns as storage.AppendKeyColumn encodes them.
	// Such an index takes ASC and DESC, and serves ORDER BY, min, max and foreign keys.
	Ordered bool
	// Unique allows CREATE UNIQUE INDEX. It requires Ordered.
	Unique bool
	// MultiColumn allows more than one key column.
	MultiColumn bool
	// Include allows an INCLUDE clause.
	Include bool
	// Exclusion allows exclusion constraints.
	Exclusion bool
	// Parameters are those that WITH may give.
	Parameters map[string]reloptions.Parameter
}

// Implementation is what a method does. It must be safe for concurrent use.
type Implementation interface {
	// Classes lists the method's operator classes.
	Classes() []OperatorClass
	// DefaultClass returns the class of a key column of type t whose definition stores none.
	DefaultClass(t *types.Type) string
	// CheckColumn fails unless a key column may have type t and a class, which is "" for the default.
	// It returns the class to store in the definition.
	CheckColumn(class string, t *types.Type) (stored string, err error)

	// AppendKeys appends the keys of a row whose key columns have values. They may repeat, and need not be in order.
	// Each is built on its own index.NewKey(). No key may be a prefix of a different one, as the row's primary key is
	// appended to it. Keys are stored, so what they are for given values is part of the data format.
	AppendKeys(keys [][]byte, index Index, values []types.Value) ([][]byte, error)
}

// Index is an index that is ready to have its keys encoded.
type Index struct {
	*schema.Index
	Table  *schema.Table
	orders types.Orders
	// inverted is nil for a B-tree.
	inverted []invertedColumn
	scope    scope
}

// Open resolves the order and the class of each of an index's columns. Call it once, and not for each row.
func Open(table *schema.Table, index *schema.Index) Index {
	opened := Index{Index: index, Table: table, orders: table.KeyOrders(index)}
	if method, ok := MethodOf(index).Implementation.(inverted); ok {
		method.open(&opened)
	}
	return opened
}

const usualKeyLength = 32

// NewKey returns the prefix of all of the index's keys, in a new slice with room to append to.
func (i Index) NewKey() []byte {
	return storage.AppendPrefix(make([]byte, 0, usualKeyLength), i.Table.Database, i.ID)
}

// AppendColumn appends a value of the key column at a position, in a form that sorts as the column does.
func (i Index) AppendColumn(key []byte, column int, v types.Value) []byte {
	return storage.AppendKeyColumn(key, i.Columns[column], i.orders[column], v)
}

// Search is an Access to a B-tree with the values that its expressions have in one run. A search by a NULL
// bound finds nothing, and does not reach the index.
type Search struct {
	Access *plan.Access
	// Fixed holds the values, at least one, that each of Access.Fixed allows. NULL is among them only for IS NULL.
	Fixed [][]types.Value
	// Lower and Upper are NULL where Access has no bound.
	Lower, Upper types.Value
}

// MethodOf returns an index's method.
func MethodOf(index *schema.Index) *Method {
	if index.Method == "" {
		return BTree
	}
	method := lookup(index.Method)
	if method == nil { // only DDL stores a name, and data of a later format is refused at start-up
		panic(fmt.Sprintf("index %q has the unknown method %q", index.Name, index.Method))
	}
	return method
}

// Class returns the operator class with a name or, for "", the default for a type. If there is none, it returns the zero class.
func (m *Method) Class(name string, t *types.Type) OperatorClass {
	if name == "" {
		name = m.DefaultClass(t)
	}
	for _, class := range m.Classes() {
		if class.Name == name {
			return class
		}
	}
	return OperatorClass{}
}

// StoredName returns the value of schema.Index.Method for an index of this method.
func (m *Method) StoredName() string {
	if m == BTree {
		return ""
	}
	return m.Name
}

// InPrimaryKeyOrder reports whether an access, with one value for each fixed column, returns rows in the order of their primary key.
func InPrimaryKeyOrder(table *schema.Table, access plan.Access) bool {
	index := access.Index
	return index.ID == table.Primary().ID || !MethodOf(index).Ordered || len(access.Fixed) == len(index.Columns)
}

// Resolve returns the method for CREATE INDEX ... USING name, and what the statement may ask of it.
func Resolve(name string) (*Method, Abilities, error) {
	if method := lookup(name); method != nil {
		return method, method.Abilities, nil
	}
	switch name {
	case "hash": // a B-tree does all that PostgreSQL's hash index does
		return BTree, Abilities{Exclusion: true, Parameters: reloptions.Index}, nil
	case "rtree":
		return GiST, GiST.Abilities, nil
	case "hnsw", "ivfflat":
		return nil, Abilities{}, sqlerr.Unsupported("index method \"%s\"", name)
	}
	return nil, Abilities{}, sqlerr.New(sqlerr.UndefinedObject, "access method \"%s\" does not exist", name)
}

func lookup(name string) *Method {
	i := slices.IndexFunc(Methods, func(m *Method) bool { return m.Name == name })
	if i < 0 {
		return nil
	}
	return Methods[i]
}
