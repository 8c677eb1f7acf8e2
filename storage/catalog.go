package storage

import (
	"encoding/json"
	"fmt"

	"github.com/eddydb/eddy/sql/schema"
)

// storedObject is the JSON form of a definition. One field is set.
type storedObject struct {
	Table    *schema.Table    `json:"table,omitempty"`
	Sequence *schema.Sequence `json:"sequence,omitempty"`
	Watch    *schema.Watch    `json:"watch,omitempty"`
	Capture  *schema.Capture  `json:"capture,omitempty"`
}

var catalogSpan = PrefixSpan([]byte{catalogTag})

// encodeObject returns the value of an object's catalog key: nil for nil.
func encodeObject(object schema.Object) ([]byte, error) {
	switch object := object.(type) {
	case nil:
		return nil, nil
	case *schema.Table:
		return json.Marshal(storedObject{Table: object})
	case *schema.Sequence:
		return json.Marshal(storedObject{Sequence: object})
	case *schema.Watch:
		return json.Marshal(storedObject{Watch: object})
	case *schema.Capture:
		return json.Marshal(storedObject{Capture: object})
	}
	return nil, fmt.Errorf("cannot store a %T", object)
}

func decodeCatalogChange(key, value []byte) (schema.Change, error) {
	change := schema.Change{ID: catalogID(key)}
	if value == nil {
		return change, nil
	}
	var stored storedObject
	if err := json.Unmarshal(value, &stored); err != nil {
		return change, fmt.Errorf("definition of object %d: %w", change.ID, err)
	}
	switch {
	case stored.Table != nil:
		change.Object = stored.Table
	case stored.Sequence != nil:
		change.Object = stored.Sequence
	case stored.Watch != nil:
		change.Object = stored.Watch
	case stored.Capture != nil:
		change.Object = stored.Capture
	default:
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
	return schema.NewCatalog(builtin...).With(changes...), nil
}
