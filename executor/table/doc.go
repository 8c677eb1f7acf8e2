// Package table is the one path by which rows are written. It maintains a table's indexes, enforces its constraints,
// takes the locks that make them hold under concurrency, fires its triggers, and records each change for the change log.
//
// After a Writer's call succeeds, every index has exactly the entries that its method gives for the table's rows. Verify
// checks that of stored data. Foreign keys and deferrable unique keys are checked by Statement.Finish, or at commit.
// After an error the caller must roll back, as a row may be half written.
package table
