// Package plan defines what the planner hands to the executor: typed
// expressions, a tree of relational operators, and statements. Nothing here
// refers to a parse tree, and a finished plan is never modified.
//
// Every column that a statement reads or computes has its own Column number,
// defined by exactly one operator. Expressions name columns by number, not by
// position, so moving a predicate or swapping a join rewrites nothing, and a
// correlated subquery is simply one that mentions a column defined outside it.
package plan
