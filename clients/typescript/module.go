package typescript

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

const header = `// Written by "eddy types" from the schema api. Do not edit.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json }

`

// Generate returns a module that exports the interface Api. With a role, it has only the functions which that may execute.
func Generate(ctx context.Context, conn *pgx.Conn, role string) (string, error) {
	c, err := readCatalog(ctx, conn, role)
	if err != nil {
		return "", err
	}
	queries, calls := overloads{}, overloads{}
	for _, f := range c.functions {
		inputs, outputs := f.parameters()
		args, callable := c.arguments(inputs)
		if !callable {
			continue
		}
		calls.add(f.Name, fmt.Sprintf("{ args: %s; result: %s }", args, c.result(f, outputs)))
		if !f.Volatile && !c.isVoid(f) {
			queries.add(f.Name, fmt.Sprintf("{ args: %s; row: %s }", args, c.row(f, outputs)))
		}
	}
	return fmt.Sprintf("%sexport interface Api {\n  queries: %s\n  calls: %s\n}\n", header, queries, calls), nil
}

// overloads has the signatures of each name.
type overloads map[string][]string

func (o overloads) add(name, signature string) { o[name] = append(o[name], signature) }

func (o overloads) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(o)) {
		fmt.Fprintf(&text, "    %s: %s\n", key(name), strings.Join(o[name], " | "))
	}
	return "{\n" + text.String() + "  }"
}

// direction says which way a value goes.
type direction bool

const toServer, fromServer direction = true, false

// arguments reports false for a function that needs one which JSON cannot give.
func (c *catalog) arguments(inputs []field) (text string, callable bool) {
	var named []field
	for _, input := range inputs {
		if input.Name != "" && c.types[input.Type].Kind != "p" {
			named = append(named, input)
		} else if !input.optional {
			return "", false
		}
	}
	return c.object(named, toServer), true
}

func (c *catalog) isVoid(f function) bool {
	return c.types[f.Result].System && c.types[f.Result].Name == "void"
}

// result is what a call answers.
func (c *catalog) result(f function, outputs []field) string {
	one := c.value(f.Result, fromServer)
	isObject := len(outputs) > 1 || c.types[f.Result].Kind == "c"
	if len(outputs) > 1 {
		one = c.row(f, outputs)
	}
	switch {
	case c.isVoid(f):
		one = "null"
	case !isObject || !f.ReturnsSet:
		one += " | null"
	}
	if f.ReturnsSet {
		return arrayOf(one)
	}
	return one
}

// row is what a watch has of each.
func (c *catalog) row(f function, outputs []field) string {
	var columns []field
	switch {
	case len(outputs) > 1:
		for i, output := range outputs {
			columns = append(columns, field{Name: cmp.Or(output.Name, fmt.Sprint("column", i+1)), Type: output.Type})
		}
	case c.types[f.Result].Kind == "c":
		for _, column := range c.fields[f.Result] {
			column.NotNull = column.NotNull && f.ReturnsSet // or else no row comes as a row of NULLs
			columns = append(columns, column)
		}
	case len(outputs) == 1:
		columns = []field{{Name: cmp.Or(outputs[0].Name, f.Name), Type: f.Result}}
	default:
		columns = []field{{Name: f.Name, Type: f.Result}}
	}
	return c.object(columns, fromServer)
}

func (c *catalog) object(fields []field, way direction) string {
	if len(fields) == 0 {
		return "Record<string, never>"
	}
	members := make([]string, len(fields))
	for i, f := range fields {
		name := key(f.Name)
		if f.optional || way == toServer && f.Owner != 0 {
			name += "?"
		}
		members[i] = name + ": " + c.value(f.Type, way)
		if way == toServer || !f.NotNull && !c.types[f.Type].NotNull {
			members[i] += " | null"
		}
	}
	return "{ " + strings.Join(members, "; ") + " }"
}

// value is the type of a value other than NULL.
func (c *catalog) value(oid uint32, way direction) string {
	t := c.types[oid]
	switch {
	case t.Base != 0:
		return c.value(t.Base, way)
	case t.Element != 0:
		return arrayOf(c.value(t.Element, way))
	case t.Kind == "c":
		return c.object(c.fields[oid], way)
	case t.Kind == "e":
		labels := make([]string, len(t.Labels))
		for i, label := range t.Labels {
			labels[i] = quote(label)
		}
		return cmp.Or(strings.Join(labels, " | "), "never")
	case t.System:
		return systemType(t, way)
	}
	return "string"
}

func systemType(t sqlType, way direction) string {
	switch {
	case t.Name == "bool":
		return "boolean"
	case slices.Contains([]string{"int2", "int4", "float4", "float8"}, t.Name):
		return "number"
	case (t.Name == "int8" || t.Name == "numeric") && way == toServer:
		return "number | string"
	case t.Name == "json" || t.Name == "jsonb" || t.Kind == "p":
		return "Json"
	case t.Name == "hstore" && way == fromServer:
		return "Record<string, string | null>"
	}
	return "string"
}

func arrayOf(element string) string {
	if identifier.MatchString(element) {
		return element + "[]"
	}
	return "Array<" + element + ">"
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$]*$`)

func key(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return quote(name)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // which no string fails
	return string(quoted)
}
