package table

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// keyCast converts a foreign key between its two tables, where their columns hold equal
// values in different forms, as integer and numeric do. Nil leaves a key as it is.
type keyCast struct {
	context functions.Context
	columns []functions.Scalar // nil for a column that needs no conversion
}

// keyCasts returns the casts from a child's key to its parent's, and back.
func keyCasts(r schema.Reference, env *types.Env) (toParent, toChild *keyCast) {
	for i := range r.Columns {
		child, parent := r.Types(i)
		if functions.Builtin().SameForm(child, parent) {
			continue
		}
		if toParent == nil {
			toParent = &keyCast{functions.Context{Env: *env}, make([]functions.Scalar, len(r.Columns))}
			toChild = &keyCast{functions.Context{Env: *env}, make([]functions.Scalar, len(r.Columns))}
		}
		toParent.columns[i] = functions.Builtin().FindCast(child, parent, functions.Implicit).Convert
		toChild.columns[i] = functions.Builtin().FindCast(parent, child, functions.Assignment).Convert
	}
	return toParent, toChild
}

func (c *keyCast) apply(key []types.Value) ([]types.Value, error) {
	if c == nil {
		return key, nil
	}
	key = slices.Clone(key)
	for i, convert := range c.columns {
		if convert == nil || key[i].IsNull() {
			continue
		}
		converted, err := convert(&c.context, key[i:i+1])
		if err != nil {
			return nil, err
		}
		key[i] = converted
	}
	return key, nil
}
