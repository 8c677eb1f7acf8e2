// Package expr turns the parse tree of an expression into a typed plan.Expr, within a scope.
// An error that it returns has the position of the innermost node at fault.
package expr
