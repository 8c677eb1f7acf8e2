// Package write binds INSERT, UPDATE, DELETE, MERGE and COPY FROM, into tables and through simple views.
//
// Every table that a statement may write, even by a foreign key's action, comes through addRules,
// which locks it and binds what it enforces.
package write
