// Package interpreter runs PL/pgSQL.
//
// It walks the tree that sql/plpgsql has parsed, and leaves every expression and statement of SQL to package spi.
// A Function belongs to one session, and may be running several times at once, one call within another.
// Every loop can be cancelled, and what the variables hold counts in the memory budget.
package interpreter
