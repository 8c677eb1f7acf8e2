// Package dataflow translates an optimized query into the few operators that can be maintained
// incrementally, or says why the query has to be re-evaluated. Package incremental runs them.
//
// Subqueries, full joins, INTERSECT and EXCEPT become joins and aggregates. No Sort is left. Instead every row has a
// position: a string that orders it as the executor would, ties included. An operator that needs order holds its rows
// by position. The one difference from the executor is that groups come in the order of their keys. So a result
// depends only on the data, and never on the changes that led to it.
package dataflow
