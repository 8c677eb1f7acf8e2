package lookup

import (
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Stored text never searches the path for a routine, so no later overload can take over one of its calls.
// An expression spells the routine's ID out, as eddy_internal."16384".f(x). A view keeps its text, and has the ID
// in its Uses under the call's key. Any other call in stored text is of a built-in function.

// mentionedCall is a call of a stored routine in the statement's own text.
type mentionedCall struct {
	routine      *schema.Routine
	key, written string
	// name is the last part of the name as it was written.
	name *pg.Node
}

// callKey tells a call from those in the same text that may mean another overload. No rename changes it.
// schema.Renumbering knows its form.
func callKey(name []string, call functions.Call) string {
	args := make([]string, len(call.Args))
	for i, t := range call.Args {
		args[i] = strconv.Itoa(int(schema.Declare(t, call.Domains[i]).OID()))
		if call.Names != nil && call.Names[i] != "" {
			args[i] = strconv.Quote(call.Names[i]) + " " + args[i]
		}
	}
	key := fmt.Sprintf("%q(%s)", name, strings.Join(args, ","))
	if call.Variadic {
		return key + " variadic"
	}
	return key
}

// AddCall notes the routine that a call means. It ignores stored text.
func (m *Mentions) AddCall(routine *schema.Routine, name []*pg.Node, call functions.Call) {
	if !m.InStoredText {
		words := syntax.Words(name)
		m.calls = append(m.calls, mentionedCall{routine, callKey(words, call), strings.Join(words, "."), name[len(name)-1]})
	}
}

// BindsCalls reports whether any call of a name in the view that is being bound is of a stored routine.
func (r *Resolver) BindsCalls(name []string) bool {
	prefix := fmt.Sprintf("%q(", name)
	for key := range r.boundUses() {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// StoredCall returns the routine that a call in stored text was bound to, or nil if it was bound to none.
func (r *Resolver) StoredCall(name []string, call functions.Call) (*functions.Match, error) {
	id := r.boundUses()[callKey(name, call)]
	if len(name) == 3 && name[0] == schema.Internal {
		number, _ := strconv.Atoi(name[1]) // withIDs has written it
		id = schema.ID(number)
	}
	if id == 0 {
		return nil, nil
	}
	if routine, ok := r.Catalog.Object(id).(*schema.Routine); ok {
		if match := functions.MatchRoutine(call, routine); match != nil {
			return match, nil
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", name[len(name)-1])
}

// callsIn returns the routines that an expression calls, by the offsets of the calls.
func (m *Mentions) callsIn(tree *pg.Node) (routines map[int32]schema.Object, err error) {
	byName := map[*pg.Node]*schema.Routine{}
	for _, call := range m.calls {
		byName[call.name] = call.routine
	}
	routines = map[int32]schema.Object{}
	parser.Visit(tree, func(message proto.Message) {
		var fields []*pg.Node
		switch n := message.(type) {
		case *pg.FuncCall:
			if routine := byName[n.Funcname[len(n.Funcname)-1]]; routine != nil {
				routines[n.Location] = routine
			}
		case *pg.ColumnRef:
			fields = n.Fields
		case *pg.A_Indirection:
			fields = n.Indirection
		}
		for _, field := range fields {
			if routine := byName[field]; routine != nil {
				err = sqlerr.Unsupported("a stored function that is written as a field in a stored expression").
					WithHint("Write it as %s(...).", routine.Name.Name)
			}
		}
	})
	return routines, err
}
