// Package functions holds functions, operators, aggregates and casts, and picks among overloads by PostgreSQL's rules.
//
// They are looked up in a Registry. Each file here has a Module that adds one family to it, and builtin.go lists
// the modules. A new type is such a file too: its module adds the type, and then what works on it.
//
// All choices are made when a statement is bound. At run time a function is a plain Go call on values of the types
// that it declared, and depends on nothing but those and its Context.
package functions
