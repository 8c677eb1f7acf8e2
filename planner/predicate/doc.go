// Package predicate decides whether two expressions are the same, and whether one
// condition implies another. Conflict targets, partial and expression indexes, GROUP BY,
// DISTINCT and ORDER BY all ask it, so none of them cares how an expression was spelled.
//
// Both questions are answered on a normal form, in which
//
//   - casts that only relabel a value are gone,
//   - immutable functions of constants are folded,
//   - IN, ANY and ALL over a known list are OR and AND,
//   - NOT stands only before what has no opposite, and AND and OR are flat.
//
// The rules of implication are those of PostgreSQL's predtest. They are sound and not
// complete: "no" means that no proof was found.
//
// A plan serves many values of its literals and parameters. A Prover therefore first
// looks for an answer that holds for all values, and reports each literal or parameter
// whose value an answer rests on.
package predicate
