package functions

import (
	"strings"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// jsonFlavor is json or jsonb. Most functions are written once for both.
type jsonFlavor struct {
	*types.Type
	canonical bool
}

var (
	plainJSON   = jsonFlavor{types.JSON, false}
	binaryJSON  = jsonFlavor{types.JSONB, true}
	jsonFlavors = []jsonFlavor{plainJSON, binaryJSON}
)

func isJSON(t *types.Type) bool { return t == types.JSON || t == types.JSONB }

// open returns a document whose strings can all be read as text, as those of a jsonb always can.
func (j jsonFlavor) open(v types.Value) (jsondoc.Value, error) {
	if j.canonical {
		return v.Document(), nil
	}
	return v.Document(), v.Document().CheckEscapes()
}

// wrap returns text that is already in the flavor's form.
func (j jsonFlavor) wrap(text string) types.Value {
	if j.canonical {
		return types.NewJSONB(text)
	}
	return types.NewString(text)
}

// finish returns a document that was put together from others.
func (j jsonFlavor) finish(text string) (types.Value, error) {
	if err := jsondoc.CheckLimits(text); err != nil {
		return types.Null, err
	}
	if j.canonical {
		return types.ToJSONB(text)
	}
	return types.NewString(text), nil
}

// jsonOutput is one of the two ways to return a part of a document. Both copy
// it, so that a small result does not keep a large document in memory.
type jsonOutput struct {
	result         *types.Type
	suffix, symbol string // what its functions and operators add to their names
	convert        func(jsondoc.Value) types.Value
}

func (j jsonFlavor) outputs() []jsonOutput {
	return []jsonOutput{{j.Type, "", "", j.part}, {types.Text, "_text", ">", jsonAsText}}
}

func (j jsonFlavor) part(part jsondoc.Value) types.Value {
	if !part.Exists() {
		return types.Null
	}
	return j.wrap(strings.Clone(part.Text))
}

func jsonAsText(part jsondoc.Value) types.Value {
	switch {
	case !part.Exists() || part.Kind() == jsondoc.Null:
		return types.Null
	case part.Kind() == jsondoc.String:
		return types.NewString(strings.Clone(part.Unquoted()))
	}
	return types.NewString(strings.Clone(part.Text))
}

func invalidParameter(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

// jsonPath returns the steps before the first NULL, and whether there is one.
func jsonPath(items []types.Value) (steps []string, hasNull bool) {
	steps = make([]string, 0, len(items))
	for _, item := range items {
		if item.IsNull() {
			return steps, true
		}
		steps = append(steps, item.Str())
	}
	return steps, false
}
