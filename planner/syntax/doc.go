// Package syntax reads the parts of a parse tree that mean the same in every statement: names, options and positions.
// It looks nothing up and changes no node. It also gives SQL's names to what is refused.
package syntax
