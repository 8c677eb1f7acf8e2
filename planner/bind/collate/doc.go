// Package collate checks the names of collations, and derives an expression's collation by PostgreSQL's rules.
package collate
