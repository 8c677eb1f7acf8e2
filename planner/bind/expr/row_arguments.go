package expr

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// bindRows binds the ROW constructors among a call's arguments, given by position. If a stored routine takes
// a composite type for each, their literals are read as its fields. To the Call they are then still records.
func (b *CallBinder) bindRows(s *scope.Scope, node *pg.FuncCall, args arguments, rows map[int]*pg.Node) (_ arguments, err error) {
	if len(rows) == 0 {
		return args, nil
	}
	positions := slices.Sorted(maps.Keys(rows))
	args.match = b.routineForRows(node, args, positions)
	for _, i := range positions {
		if args.match != nil {
			args.exprs[i], err = b.BindToward(s, rows[i], parameterType(args.match, i), functions.Implicit)
		} else {
			args.exprs[i], err = b.Bind(s, rows[i])
		}
		if err != nil {
			return arguments{}, err
		}
		if args.match == nil {
			args.Args[i] = args.exprs[i].Type
		}
	}
	return args, nil
}

// routineForRows returns the routine that a call means whatever is in its rows, if that takes a composite type for each.
// An error is left for the choice that goes by the rows' own types.
func (b *CallBinder) routineForRows(node *pg.FuncCall, args arguments, positions []int) *functions.Match {
	name := syntax.Words(node.Funcname)
	var match *functions.Match
	if b.names.SearchesNames() {
		overloads, _ := b.names.Overloads(name)
		overloads.Routines = slices.DeleteFunc(slices.Clone(overloads.Routines), func(routine *schema.Routine) bool {
			return !takesAll(functions.MatchRoutine(args.Call, routine), positions, mayBeRow)
		})
		overloads.BuiltinAt = min(overloads.BuiltinAt, len(overloads.Routines))
		args.Args = slices.Clone(args.Args)
		for _, i := range positions {
			args.Args[i] = types.Unknown
		}
		match, _ = b.Functions.ChooseRoutine(args.Call, overloads)
	} else {
		match, _ = b.names.StoredCall(name, args.Call)
	}
	if !takesAll(match, positions, isNamedRecord) {
		return nil
	}
	return match
}

func isNamedRecord(t *types.Type) bool { return t.IsRecord() && !t.IsAnonymous() }

func mayBeRow(t *types.Type) bool { return t.IsRecord() || t.IsPlaceholder() }

// takesAll reports whether there is a match, and its types for some arguments all pass a test.
func takesAll(match *functions.Match, positions []int, test func(*types.Type) bool) bool {
	return match != nil && !slices.ContainsFunc(positions, func(i int) bool { return !test(parameterType(match, i)) })
}

// parameterType returns the type that a routine declares for an argument.
func parameterType(match *functions.Match, argument int) *types.Type {
	parameter := match.Routine.Parameters[match.Parameters[argument]]
	if match.Spread && parameter.Mode == schema.Variadic {
		return parameter.Item().Type.Type
	}
	return parameter.Type.Type
}
