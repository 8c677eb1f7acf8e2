// Package storage keeps ordered keys on Pebble and runs transactions over them.
//
// Every durable change is a numbered commit with a self-contained WriteSet, and
// goes through one pipeline: number, apply, sync, publish. Pebble holds only the
// current value of a key. The pipeline takes a Snapshot after each commit, and
// those are the older versions. Since a commit is published only once it is on
// disk, and every reader starts from a published Snapshot, nobody sees what a
// crash could take back.
//
// A Tx keeps its writes to itself until it commits. It holds its locks until its
// commit is published, so whoever gets a lock finds the latest value of what it
// guards in the latest Snapshot.
package storage
