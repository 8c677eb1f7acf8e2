package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Call is what resolution knows of a call: its arguments as they were written.
type Call struct {
	Args []*types.Type
	// Domains has the domain of each argument, or 0.
	Domains []schema.ID
	// Names has the name of each argument, or "". It is nil if all are given by position.
	Names []string
	// Variadic is set if the last argument is marked VARIADIC.
	Variadic bool
	// WithOutputs is set in a CALL, which gives an argument for each output too.
	WithOutputs bool
}

// Overloads are all that the name in a call may mean, in the order of the search path.
type Overloads struct {
	Routines []*schema.Routine
	// Builtin is the name among the built-in functions or operators, or "" if they are not searched.
	// They come before Routines[BuiltinAt:].
	Builtin   string
	BuiltinAt int
}

// Match says how the arguments of a call reach the parameters of a stored routine.
type Match struct {
	Routine *schema.Routine
	// Parameters has, for each argument, a position in the routine's. The inputs that are missing take their defaults.
	Parameters []int
	// Spread is set if the arguments of the variadic parameter are the items of its array.
	Spread bool
}

// candidate is an overload whose Args are in the order of one call's arguments.
type candidate struct {
	*Function
	// match is nil for a built-in overload.
	match *Match
	// ambiguous is set if another overload in its schema looks the same to this call.
	ambiguous bool
}

// ChooseRoutine lets stored routines and built-in overloads compete for a call. It returns nil if none
// of the routines wins, which leaves the call to Resolve.
func (r *Registry) ChooseRoutine(call Call, overloads Overloads) (match *Match, ambiguous bool) {
	candidates := r.candidates(call, overloads)
	best := filter(candidates, func(c candidate) bool { return c.takesExactly(call) })
	if best == nil {
		signatures := make([]*Function, len(candidates))
		for i, c := range candidates {
			signatures[i] = c.Function
		}
		winners := r.bestOverloads(signatures, call.Args)
		best = filter(candidates, func(c candidate) bool { return slices.Contains(winners, c.Function) })
	}
	switch {
	case !slices.ContainsFunc(best, func(c candidate) bool { return c.match != nil }):
		return nil, false
	case len(best) > 1 || best[0].ambiguous:
		return nil, true
	}
	return best[0].match, false
}

// candidates returns the overloads that have room for a call's arguments, and that no other hides.
func (r *Registry) candidates(call Call, overloads Overloads) (candidates []candidate) {
	for i := 0; i <= len(overloads.Routines); i++ {
		if i == overloads.BuiltinAt {
			for _, f := range r.builtinSignatures(call, overloads.Builtin) {
				candidates = addCandidate(candidates, candidate{Function: f})
			}
		}
		if i == len(overloads.Routines) {
			break
		}
		if match := MatchRoutine(call, overloads.Routines[i]); match != nil {
			candidates = addCandidate(candidates, candidate{Function: match.signature(), match: match})
		}
	}
	return candidates
}

// addCandidate settles between overloads that take the same types. The earlier schema wins, and within
// one schema the overload that need not gather an array.
func addCandidate(candidates []candidate, c candidate) []candidate {
	i := slices.IndexFunc(candidates, func(other candidate) bool {
		return slices.Equal(other.Args, c.Args) && slices.Equal(other.domains, c.domains)
	})
	if i < 0 {
		return append(candidates, c)
	}
	earlier := candidates[i].match
	switch {
	case earlier == nil || c.match == nil || earlier.Routine.Schema != c.match.Routine.Schema:
	case earlier.Spread == c.match.Spread:
		candidates[i].ambiguous = true
	case earlier.Spread:
		candidates[i] = c
	}
	return candidates
}

func (c candidate) takesExactly(call Call) bool {
	return slices.Equal(c.Args, call.Args) && slices.Equal(c.domains, call.Domains)
}

// builtinSignatures returns the types that each built-in overload takes for a call's arguments.
func (r *Registry) builtinSignatures(call Call, name string) (signatures []*Function) {
	positions := make([]int, len(call.Args))
	for i := range positions {
		positions[i] = i
	}
	count := len(positions)
	if call.Names != nil {
		placements := r.PlaceArguments(name, call.Names)
		if placements == nil {
			return nil
		}
		count = len(placements)
		for position, placement := range placements {
			if placement.Argument >= 0 {
				positions[placement.Argument] = position
			}
		}
	}
	for _, f := range r.overloadsOf(name) {
		if !f.takesCount(count) || f.Variadic && call.Variadic {
			continue
		}
		signature := &Function{domains: make([]schema.ID, len(positions))}
		for _, position := range positions {
			signature.Args = append(signature.Args, f.parameter(position))
		}
		signatures = append(signatures, signature)
	}
	return signatures
}

// MatchRoutine pairs a call's arguments with a routine's parameters, whatever their types. It returns nil if they do not pair.
func MatchRoutine(call Call, routine *schema.Routine) *Match {
	var open []int
	for position, parameter := range routine.Parameters {
		if parameter.Mode.IsInput() || call.WithOutputs && parameter.Mode == schema.Out {
			open = append(open, position)
		}
	}
	last := len(open) - 1
	spreads := last >= 0 && routine.Parameters[open[last]].Mode == schema.Variadic && !call.Variadic
	if spreads && call.Names != nil {
		return nil
	}
	match := &Match{Routine: routine, Spread: spreads && len(call.Args) > last}
	if len(call.Args) > len(open) && !match.Spread {
		return nil
	}
	for i := range call.Args {
		place := min(i, last)
		if call.Names != nil && call.Names[i] != "" {
			place = slices.IndexFunc(open, func(position int) bool { return routine.Parameters[position].Name == call.Names[i] })
		}
		isMarked := call.Variadic && i == len(call.Args)-1
		if place < 0 || isMarked && place != i || !match.Spread && slices.Contains(match.Parameters, open[place]) {
			return nil
		}
		match.Parameters = append(match.Parameters, open[place])
	}
	for _, position := range open {
		if routine.Parameters[position].Default == nil && !slices.Contains(match.Parameters, position) {
			return nil
		}
	}
	return match
}

// signature returns the type that the routine declares for each argument.
func (m *Match) signature() *Function {
	f := &Function{Args: make([]*types.Type, len(m.Parameters)), domains: make([]schema.ID, len(m.Parameters))}
	for i, position := range m.Parameters {
		parameter := m.Routine.Parameters[position]
		declared := parameter.DeclaredType
		if m.Spread && parameter.Mode == schema.Variadic {
			declared = declared.Item()
		}
		f.Args[i] = declared.Type.Type
		f.domains[i] = declared.Domain
	}
	return f
}
