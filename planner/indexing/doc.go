// Package indexing defines the index methods. To add one, write a file like btree.go and put its name in Methods.
//
// A method decides which keys a row has in an index, which conditions it can search by, and which spans of keys a search
// reads. It never touches storage. Every index is a range of the one key space, whose entries are written by the
// row's own transaction, so locks, SERIALIZABLE, live queries, replication and backups need not know its method.
//
// The rest of the system guarantees to a method that:
//   - an index has exactly one entry for each distinct key of each row;
//   - a search returns a row once, however many of its keys are in the spans;
//   - a search of an index that is not Ordered returns rows in the order of the primary key;
//   - each row is rechecked against the query's conditions, except for those that the method calls exact.
//
// So a method may find too many rows, but never too few. The package is in the planner's layer because both
// the planner and the executor ask it.
package indexing
