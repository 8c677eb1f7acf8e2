// Package query turns a SELECT into a tree of operators, stacked in the order in which SQL applies its clauses.
// Views, and WITH queries that are used once, are expanded in place, so the optimizer sees through them.
//
// Every table that a query reads comes through FromBinder.NamedRelation, which locks it and notes the privilege that it needs.
package query
