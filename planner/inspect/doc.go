// Package inspect answers questions about stored definitions outside any statement: how to write one out, what a view reads,
// which expressions a table enforces. Definitions are stored as text, so it binds that anew for each answer. It checks no privileges.
package inspect
