package storage

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/eddydb/eddy/sql/schema"
)

// storedKinds lists the kinds of object that can be stored. A definition is a JSON
// object with one member, named for its kind.
var storedKinds = map[string]reflect.Type{
	"capture":              reflect.TypeFor[*schema.Capture](),
	"cast":                 reflect.TypeFor[*schema.Cast](),
	"extension":            reflect.TypeFor[*schema.Extension](),
	"collation":            reflect.TypeFor[*schema.Collation](),
	"operator":             reflect.TypeFor[*schema.Operator](),
	"database":             reflect.TypeFor[*schema.Database](),
	"policy":               reflect.TypeFor[*schema.Policy](),
	"publication":          reflect.TypeFor[*schema.Publication](),
	"role":                 reflect.TypeFor[*schema.Role](),
	"routine":              reflect.TypeFor[*schema.Routine](),
	"schema":               reflect.TypeFor[*schema.Namespace](),
	"view":                 reflect.TypeFor[*schema.View](),
	"domain":               reflect.TypeFor[*schema.Domain](),
	"composite":            reflect.TypeFor[*schema.Composite](),
	"enum":                 reflect.TypeFor[*schema.Enum](),
	"search_configuration": reflect.TypeFor[*schema.SearchConfiguration](),
	"sequence":             reflect.TypeFor[*schema.Sequence](),
	"statistics":           reflect.TypeFor[*schema.Statistics](),
	"table":                reflect.TypeFor[*schema.Table](),
	"watch":                reflect.TypeFor[*schema.Watch](),
}

// tombstone is stored for one of schema.Initial that has been dropped, or it would come back.
const tombstone = "null"

var catalogSpan = PrefixSpan([]byte{catalogTag})

// encodeObject returns the value of an object's catalog key: nil for nil.
func encodeObject(object schema.Object) ([]byte, error) {
	if object == nil {
		return nil, nil
	}
	for name, kind := range storedKinds {
		if kind == reflect.TypeOf(object) {
			return json.Marshal(map[string]schema.Object{name: object})
		}
	}
	return nil, fmt.Errorf("cannot store a %T", object)
}

func decodeCatalogChange(key, value []byte) (schema.Change, error) {
	change := schema.Change{ID: catalogID(key)}
	if value == nil || string(value) == tombstone {
		return change, nil
	}
	var stored map[string]json.RawMessage
	err := json.Unmarshal(value, &stored)
	for name, definition := range stored {
		if kind, known := storedKinds[name]; known {
			change.Object = reflect.New(kind.Elem()).Interface().(schema.Object)
			err = json.Unmarshal(definition, change.Object)
		}
	}
	if err != nil {
		return change, fmt.Errorf("definition of object %d: %w", change.ID, err)
	}
	if change.Object == nil {
		return change, fmt.Errorf("object %d is of an unknown kind", change.ID)
	}
	return change, nil
}

// catalogAfter returns the catalog once writes are applied: the same pointer if
// they define nothing.
func catalogAfter(catalog *schema.Catalog, writes *WriteSet) (*schema.Catalog, error) {
	var changes []schema.Change
	for _, w := range writes.Within(catalogSpan) {
		change, err := decodeCatalogChange(w.Key, w.Value)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return catalog, nil
	}
	return catalog.With(changes...), nil
}

func loadCatalog(view *View, builtin []schema.Object) (*schema.Catalog, error) {
	var changes []schema.Change
	err := view.Scan(catalogSpan, false, func(key, value []byte) error {
		change, err := decodeCatalogChange(key, value)
		changes = append(changes, change)
		return err
	})
	if err != nil {
		return nil, err
	}
	return schema.NewCatalog(append(schema.Initial(), builtin...)...).With(changes...), nil
}
