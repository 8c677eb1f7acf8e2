package plpgsql

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Scope is a block or a loop: what declares variables, and what an EXIT leaves.
type Scope struct {
	outer  *Scope
	label  string
	isLoop bool
	names  map[string]declaration
}

// declaration is a name of a variable. order counts the names that the body has declared before it.
type declaration struct {
	*Variable
	order int
}

// Names are those that are visible at one place in a body.
type Names struct {
	scope    *Scope
	declared int
}

// Find returns the variable that the first parts of a name mean, and how many those are. It returns nil if there is none.
// Only a record can be followed by more parts.
func (n Names) Find(name []string) (*Variable, int) {
	for s := n.scope; s != nil; s = s.outer {
		if v := n.in(s, name); v != nil {
			return v, 1
		}
		if len(name) > 1 && s.label == name[0] {
			if v := n.in(s, name[1:]); v != nil {
				return v, 2
			}
		}
	}
	return nil, 0
}

func (n Names) in(s *Scope, name []string) *Variable {
	found, ok := s.names[name[0]]
	if !ok || found.order >= n.declared || len(name) > 1 && !found.IsRecord() {
		return nil
	}
	return found.Variable
}

// IsRecord reports whether the variable has fields.
func (v *Variable) IsRecord() bool { return v.Type == types.AnyRecord || v.Type.IsRecord() }

// IsDynamic reports whether the variable takes the type of each value that it is given.
func (v *Variable) IsDynamic() bool { return v.Type == types.AnyRecord || v.Type == types.Any }

// IsRow reports whether targets are one record, which takes all of a row.
func IsRow(targets []Target) bool {
	return len(targets) == 1 && targets[0].Field == "" && targets[0].IsRecord()
}

func (p *bodyParser) openScope(label string, isLoop bool) *Scope {
	p.names.scope = &Scope{outer: p.names.scope, label: label, isLoop: isLoop, names: map[string]declaration{}}
	return p.names.scope
}

func (p *bodyParser) closeScope() { p.names.scope = p.names.scope.outer }

// newVariable returns a variable that has no name in any scope yet.
func (p *bodyParser) newVariable(name string, t schema.ValueType) *Variable {
	if len(p.function.Variables) >= MaxVariables {
		sqlerr.Abort(sqlerr.New(sqlerr.ProgramLimitExceeded, "a function can have at most %d variables", MaxVariables))
	}
	v := &Variable{Name: name, Slot: len(p.function.Variables), Line: p.line(), ValueType: t}
	p.function.Variables = append(p.function.Variables, v)
	return v
}

// addName makes a name mean a variable, from here to the end of the innermost scope.
func (p *bodyParser) addName(name string, v *Variable) {
	p.names.scope.names[name] = declaration{v, p.names.declared}
	p.names.declared++
}

// declare adds a variable that the body does not declare itself.
func (p *bodyParser) declare(name string, t *types.Type) *Variable {
	v := p.newVariable(name, schema.PlainType(t))
	p.addName(name, v)
	return v
}
