// Package indexing defines the index methods. There are two structures: the B-tree, and the inverted index that is behind GIN,
// GiST, SP-GiST and BRIN. To index a new type or operator, write a terms.Strategy and give it a class in classes.go.
//
// The package decides which keys a row has in an index, which conditions an index can be searched by, and which keys a search
// reads. It never touches storage. Every index is a range of the one key space, whose entries are written by the
// row's own transaction, so locks, SERIALIZABLE, live queries, replication and backups need not know its method.
//
// The rest of the system guarantees that:
//   - an index has exactly one entry, of its own or in a run, for each distinct key of each row;
//   - a search returns a row once, however many of its keys it reads;
//   - a search of an inverted index returns rows in the order of the primary key;
//   - each row is rechecked against the query's conditions, unless the search is exact.
//
// So a search may find too many rows, but never too few. The package is in the planner's layer because both
// the planner and the executor ask it.
package indexing
