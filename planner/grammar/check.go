package grammar

import (
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Check returns the error of a statement whose binding ended in bindErr. It is nil only if
// the planner understands every node, field and option in the tree, so that nothing can be
// accepted and then ignored. Every statement in PostgreSQL's grammar passes through it.
// planned is false for a statement that was only described, whose options nothing has read yet.
func Check(tree *pg.Node, bindErr error, planned bool) error {
	if sqlerr.Is(bindErr, sqlerr.FeatureNotSupported) { // the binder has the better name for it
		return bindErr
	}
	check := clauseCheck{options: bindErr == nil && planned}
	if err := check.node(tree.ProtoReflect(), nil); err != nil {
		return err
	}
	return bindErr
}

// clauseCheck compares a parse tree with grammar.
type clauseCheck struct {
	// options is unset if binding has failed or is yet to come. It gives PostgreSQL's error for a misspelt option.
	options bool
}

// fieldRule is what grammar says of one field.
type fieldRule struct {
	protoreflect.FieldDescriptor
	allowed bool
	options []string
}

// fieldRules has, for each kind of node in grammar, the fields that must be unset or looked into.
var fieldRules = sync.OnceValue(func() map[protoreflect.Name][]fieldRule {
	rules := map[protoreflect.Name][]fieldRule{}
	for kind, spec := range grammar {
		allowed := strings.Fields(spec.read + " " + spec.inert + " location")
		fields := pg.File_pg_query_proto.Messages().ByName(protoreflect.Name(kind)).Fields()
		list := []fieldRule{}
		for i := range fields.Len() {
			name := string(fields.Get(i).Name())
			rule := fieldRule{fields.Get(i), slices.Contains(allowed, name), strings.Fields(optionLists[kind+"."+name])}
			if !rule.allowed || rule.Message() != nil {
				list = append(list, rule)
			}
		}
		rules[protoreflect.Name(kind)] = list
	}
	return rules
})

// node checks a message, in a place where it may be one of some options.
func (c clauseCheck) node(message protoreflect.Message, options []string) error {
	var within []string
	switch n := message.Interface().(type) {
	case *pg.Node:
		if n.Node == nil || isLeaf(n) {
			return nil
		}
		return c.node(syntax.Content(n), options)
	case *pg.List:
		within = options
	case *pg.DefElem:
		if c.options && !slices.Contains(options, n.Defname) {
			return sqlerr.Unsupported("the option %s", n.Defname).At(int(n.Location))
		}
	}
	kind := message.Descriptor().Name()
	rules, known := fieldRules()[kind]
	if !known {
		return syntax.Unsupported(string(kind)).At(syntax.LocationIn(message))
	}
	for _, rule := range rules {
		if within != nil {
			rule.options = within
		}
		if err := c.field(message, rule); err != nil {
			return err
		}
	}
	return nil
}

// isLeaf spares the most common nodes, which have nothing to refuse, the cost of reflection.
func isLeaf(node *pg.Node) bool {
	return node.GetString_() != nil || node.GetAConst() != nil
}

func (c clauseCheck) field(message protoreflect.Message, rule fieldRule) error {
	switch {
	case !message.Has(rule.FieldDescriptor):
		return nil
	case !rule.allowed:
		return syntax.Unsupported(string(rule.Name())).At(syntax.LocationIn(message))
	case !rule.IsList():
		return c.node(message.Get(rule.FieldDescriptor).Message(), rule.options)
	}
	items := message.Get(rule.FieldDescriptor).List()
	for i := range items.Len() {
		if err := c.node(items.Get(i).Message(), rule.options); err != nil {
			return err
		}
	}
	return nil
}
