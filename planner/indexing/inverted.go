package indexing

import (
	"sync"

	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// PostgreSQL's other methods are all inverted indexes here. They differ in their operator classes, and in what DDL may ask of them.
var (
	GiST = &Method{
		Name: "gist", OID: 783, Handler: "gisthandler", Implementation: newInverted("gist", gistClasses),
		Abilities: Abilities{MultiColumn: true, Include: true, Exclusion: true, Parameters: reloptions.GiST},
	}
	GIN = &Method{
		Name: "gin", OID: 2742, Handler: "ginhandler", Implementation: newInverted("gin", ginClasses),
		Abilities: Abilities{MultiColumn: true, Parameters: reloptions.GIN},
	}
	SPGiST = &Method{
		Name: "spgist", OID: 4000, Handler: "spghandler", Implementation: newInverted("spgist", spgistClasses),
		Abilities: Abilities{Include: true, Exclusion: true, Parameters: reloptions.SPGiST},
	}
	BRIN = &Method{
		Name: "brin", OID: 3580, Handler: "brinhandler", Implementation: newInverted("brin", brinClasses),
		Abilities: Abilities{MultiColumn: true, Parameters: reloptions.BRIN},
	}
)

// inverted has an entry for each term of each column of a row. Its keys are:
//
//	column term                 where column is one byte, the position in the index
//	column|kind term            see runs.go
//	scopedTag values term       see scope.go
type inverted struct {
	method string
	// classes waits for its first use, as the types of modules are added at start-up.
	classes func() classList
}

func newInverted(method string, classes func() classList) inverted {
	return inverted{method, sync.OnceValue(classes)}
}

func (m inverted) Classes() []OperatorClass { return m.classes() }

func (m inverted) DefaultClass(t *types.Type) string {
	if class := m.find("", t); class != nil {
		return class.Name
	}
	return ""
}

// find returns the class with a name or, for "", the default for a type. It returns nil if there is none.
func (m inverted) find(name string, t *types.Type) (found *OperatorClass) {
	classes := m.classes()
	for i := range classes {
		switch class := &classes[i]; {
		case name != "" && class.Name == name, name == "" && class.Default && class.Type == t:
			return class
		case name == "" && class.Default && (found == nil || class.Type.Preferred) && class.accepts(t):
			found = class
		}
	}
	return found
}

// accepts reports whether the values of a type are those of the class's.
func (c *OperatorClass) accepts(t *types.Type) bool {
	switch c.Type.Name {
	case "anyarray":
		return t.Element != nil
	case "anyenum":
		return t.Category == types.CategoryEnum
	case "anyrange":
		return t.Subtype != nil && t.Range == nil
	case "anymultirange":
		return t.Range != nil
	}
	if t == c.Type {
		return true
	}
	cast := functions.Builtin().FindCast(t, c.Type, functions.Implicit)
	return cast != nil && cast.Convert == nil || functions.IsBinaryCoercible(t, c.Type)
}

func (m inverted) CheckColumn(name string, t *types.Type) (string, error) {
	switch class := m.find(name, t); {
	case class == nil && name == "":
		return "", ErrNoDefaultClass(m.method, t)
	case class == nil:
		return "", ErrNoClass(m.method, name)
	case !class.accepts(t):
		return "", sqlerr.New(sqlerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t)
	case t.Element != nil && !t.Element.Ordered:
		return "", sqlerr.New(sqlerr.UndefinedFunction, "could not identify a comparison function for type %s", t.Element)
	case class == m.find("", t):
		return "", nil
	}
	return name, nil
}

// ErrNoDefaultClass refuses a key for whose type a method has no class, or none that is installed.
func ErrNoDefaultClass(method string, t *types.Type) error {
	return sqlerr.New(sqlerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t, method).
		WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
}

// ErrNoClass refuses a class that does not exist, or is not installed.
func ErrNoClass(method, name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
}

// invertedColumn is a key column of an open inverted index.
type invertedColumn struct {
	class *OperatorClass
	terms.Strategy
}

func (m inverted) open(index *Index) {
	index.inverted = make([]invertedColumn, len(index.Columns))
	for i, key := range index.Columns {
		t, _ := index.Table.KeyType(key)
		class := m.find(key.Class, t)
		column := terms.Column{Type: t, Collation: index.Table.KeyCollation(key), Order: index.orders[i]}
		index.inverted[i] = invertedColumn{class, class.strategy(column)}
	}
	index.scope = scopeOf(index)
}

// columnPrefix returns the start of the keys of a column's terms.
func (i Index) columnPrefix(column int) []byte { return append(i.NewKey(), byte(column)) }

func (inverted) AppendKeys(keys [][]byte, index Index, values []types.Value) ([][]byte, error) {
	emit := func(key []byte) {
		const usualRowKeyLength = 9
		keys = append(keys, append(make([]byte, 0, len(key)+usualRowKeyLength), key...))
	}
	for column, v := range values {
		if !v.IsNull() {
			index.inverted[column].Terms(index.columnPrefix(column), v, emit)
		}
	}
	if index.scope.columns != nil {
		index.scopedKeys(values, emit)
	}
	return keys, nil
}
