package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Schema holds the functions that an application's users may call.
const Schema = "api"

// Invocation is a function's name and its arguments, by name.
type Invocation struct {
	Function string                     `json:"function"`
	Args     map[string]json.RawMessage `json:"args"`
}

// Meaning returns a value that encodes alike however the arguments' JSON is spaced, escaped and ordered.
func (i Invocation) Meaning() any {
	args := map[string]any{}
	for name, text := range i.Args {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var value any
		_ = decoder.Decode(&value) // it has been decoded once
		args[name] = value
	}
	return []any{i.Function, args}
}

// Call is an Invocation whose function has been found.
type Call struct {
	Routine *schema.Routine
	// SQL is the call as an expression. Each of its parameters has a type, a domain or 0, and a value.
	SQL     string
	Types   []*types.Type
	Domains []schema.ID
	Values  []types.Value
}

// Bind finds the function that takes an invocation's arguments, and converts those. It leaves EXECUTE to the planner.
func Bind(ctx *functions.Context, invocation Invocation) (*Call, error) {
	if err := ctx.Rights.RequireUsage(Schema); err != nil {
		return nil, err
	}
	routine, err := find(ctx, invocation)
	if err != nil {
		return nil, err
	}
	call := &Call{Routine: routine}
	var arguments []string
	for _, p := range routine.InputParameters() {
		given, found := invocation.Args[p.Name]
		if !found {
			continue
		}
		if p.Type.Category == types.CategoryPseudo {
			return nil, sqlerr.Unsupported("an argument of type %s in JSON", p.Type.SQLName)
		}
		value, err := functions.FromJSON(ctx, p.Name, p.Type.Type, string(given))
		if err != nil {
			return nil, sqlerr.From(err).WithDetail("It is the argument \"%s\".", p.Name)
		}
		call.Types = append(call.Types, p.Type.Type)
		call.Domains = append(call.Domains, p.Domain)
		call.Values = append(call.Values, value)
		argument := fmt.Sprintf("%s => $%d", parser.QuoteIdentifier(p.Name), len(call.Values))
		if p.Mode == schema.Variadic {
			argument = "VARIADIC " + argument
		}
		arguments = append(arguments, argument)
	}
	call.SQL = fmt.Sprintf("%s.%s(%s)", Schema, parser.QuoteIdentifier(routine.Name.Name), strings.Join(arguments, ", "))
	return call, nil
}

// find chooses among overloads by the names of the arguments alone, as JSON says too little about their types.
func find(ctx *functions.Context, invocation Invocation) (*schema.Routine, error) {
	names := slices.Sorted(maps.Keys(invocation.Args))
	var found []*schema.Routine
	for _, routine := range ctx.Catalog.Routines(schema.Name{Database: ctx.Database, Schema: Schema, Name: invocation.Function}) {
		if routine.Kind == schema.Function && accepts(routine, invocation.Args) {
			found = append(found, routine)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	label := fmt.Sprintf("%s.%s(%s)", Schema, invocation.Function, strings.Join(names, ", "))
	if len(found) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", label).
			WithHint("Name each argument that has no default, and no other.")
	}
	return nil, sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", label).
		WithHint("Overloads must differ in the names of their parameters.")
}

func accepts(routine *schema.Routine, args map[string]json.RawMessage) bool {
	matched := 0
	for _, p := range routine.InputParameters() {
		_, given := args[p.Name]
		if given && p.Name != "" {
			matched++
		} else if p.Default == nil {
			return false
		}
	}
	return matched == len(args)
}

// CheckWatchable refuses a function that may write, or has no result.
func (c *Call) CheckWatchable() error {
	name := c.Routine.Name.Name
	if c.Routine.Volatility == schema.Volatile {
		return sqlerr.New(sqlerr.WrongObjectType, "function %s.%s cannot be watched, as it is VOLATILE", Schema, name).
			WithHint("Call it or, if it only reads, declare it STABLE.")
	}
	if c.Routine.Result.Type.Type == types.Void {
		return sqlerr.New(sqlerr.WrongObjectType, "function %s.%s cannot be watched, as it returns void", Schema, name)
	}
	return nil
}
