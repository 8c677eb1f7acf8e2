// Package differential runs seeded random statements on Eddy and on PostgreSQL, and
// compares the answers. It needs the build tag "full".
//
// SQL leaves open the order of rows, the order in which conditions are evaluated, and
// which of several equal values stands for a group. The generator avoids depending on
// the last, and the comparison allows for the others: rows are compared as bags unless
// ordered, and a data exception on one side only is put down to evaluation order, if
// the statement reads a table. Those are counted, and must stay rare.
package differential
