package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// attributes reads the list in brackets of a CREATE AGGREGATE or a CREATE OPERATOR. It keeps the first
// error, and gives zero values after it.
type attributes struct {
	byName map[string]*pg.DefElem
	err    error
}

// readAttributes takes the known names between spaces, each with its older spellings after slashes. As in PostgreSQL, the
// last of a name counts. PostgreSQL only warns of an unknown one, so a misspelt INITCOND there gives wrong results.
func readAttributes(kind, known string, nodes []*pg.Node) (*attributes, error) {
	a := &attributes{byName: map[string]*pg.DefElem{}}
	names := strings.Fields(known)
	for _, node := range nodes {
		option := node.GetDefElem()
		i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(strings.Split(name, "/"), option.Defname) })
		if i < 0 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s attribute \"%s\" not recognized", kind, option.Defname)
		}
		name, _, _ := strings.Cut(names[i], "/")
		a.byName[name] = option
	}
	return a, nil
}

func (a *attributes) has(name string) bool { return a.byName[name] != nil }

func (a *attributes) fail(format string, option *pg.DefElem) {
	if a.err == nil {
		a.err = sqlerr.New(sqlerr.SyntaxError, format, option.Defname)
	}
}

// value returns nil for an attribute that is left out.
func (a *attributes) value(name string) *pg.Node {
	option := a.byName[name]
	if option != nil && option.Arg == nil {
		a.fail("%s requires a parameter", option)
	}
	return option.GetArg()
}

// name returns the parts of the name of a function or an operator.
func (a *attributes) name(name string) []string {
	switch value := a.value(name).GetNode().(type) {
	case nil:
	case *pg.Node_TypeName:
		return syntax.Words(value.TypeName.Names)
	case *pg.Node_List:
		return syntax.Words(value.List.Items)
	case *pg.Node_String_:
		return []string{value.String_.Sval}
	default:
		a.fail("argument of %s must be a name", a.byName[name])
	}
	return nil
}

func (a *attributes) typeName(name string) *pg.TypeName {
	switch value := a.value(name).GetNode().(type) {
	case nil:
	case *pg.Node_TypeName:
		return value.TypeName
	case *pg.Node_String_:
		return &pg.TypeName{Names: []*pg.Node{{Node: value}}, Location: -1}
	default:
		a.fail("argument of %s must be a type name", a.byName[name])
	}
	return nil
}

func (a *attributes) text(name string) string {
	value := a.value(name)
	if value == nil {
		return ""
	}
	return cmp.Or(syntax.OptionValue(a.byName[name]), strings.Join(syntax.Words(value.GetList().GetItems()), "."))
}

func (a *attributes) integer(name string) int32 {
	value := a.value(name)
	if value != nil && value.GetInteger() == nil {
		a.fail("%s requires an integer value", a.byName[name])
	}
	return value.GetInteger().GetIval()
}

func (a *attributes) flag(name string) bool {
	if !a.has(name) {
		return false
	}
	on, err := syntax.SwitchedOn([]*pg.Node{{Node: &pg.Node_DefElem{DefElem: a.byName[name]}}}, a.byName[name].Defname)
	a.err = cmp.Or(a.err, err)
	return on
}

// choice returns the first letter of one of some words. The first of those is the default.
func (a *attributes) choice(name string, words []string, letters string) string {
	if !a.has(name) {
		return letters[:1]
	}
	if i := slices.Index(words, a.text(name)); i >= 0 {
		return letters[i : i+1]
	}
	a.fail("parameter \"%s\" must be "+strings.ToUpper(words[0]+", "+words[1]+", ")+"or "+strings.ToUpper(words[2]), a.byName[name])
	return letters[:1]
}
