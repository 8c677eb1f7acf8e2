package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// OptionText returns the value of an option, which is "true" if it has none.
func OptionText(option *pg.DefElem) string {
	switch arg := option.Arg.GetNode().(type) {
	case *pg.Node_String_:
		return arg.String_.Sval
	case *pg.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *pg.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case nil:
		return "true"
	}
	return ""
}

// OptionBool returns the value of a Boolean option.
func OptionBool(option *pg.DefElem) (bool, error) {
	v, err := types.Bool.Parse(nil, OptionText(option))
	if err != nil {
		return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", option.Defname)
	}
	return v.Bool(), nil
}

// OptionsByName indexes a list of options, and refuses one that is given twice.
func OptionsByName(nodes []*pg.Node) (map[string]*pg.DefElem, error) {
	options := map[string]*pg.DefElem{}
	for _, node := range nodes {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return nil, ErrRedundant.At(int(option.Location))
		}
		options[option.Defname] = option
	}
	return options, nil
}

// ErrRedundant refuses an option that is given twice.
var ErrRedundant = sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options")

// OptionValue is OptionText for a value that may also be a fraction or a bare word.
func OptionValue(option *pg.DefElem) string {
	word := strings.Join(Words(option.Arg.GetTypeName().GetNames()), ".")
	return cmp.Or(OptionText(option), option.Arg.GetFloat().GetFval(), word)
}

// SwitchedOn returns the value of a Boolean option, which is false if it is left out.
func SwitchedOn(options []*pg.Node, name string) (bool, error) {
	for _, node := range slices.Backward(options) {
		if option := node.GetDefElem(); option.Defname == name {
			on, err := types.Bool.Parse(nil, OptionValue(option))
			if err != nil {
				return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", name)
			}
			return on.Bool(), nil
		}
	}
	return false, nil
}

// HasOption reports whether a list has an option, whatever its value.
func HasOption(options []*pg.Node, name string) bool {
	return slices.ContainsFunc(options, func(node *pg.Node) bool { return node.GetDefElem().Defname == name })
}
