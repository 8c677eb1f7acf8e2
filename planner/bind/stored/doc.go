// Package stored converts between a statement and the expressions in a table's definition: defaults, checks, generated columns,
// and the keys and conditions of indexes. They are kept as text, and mean the same whoever binds them again, and whenever.
package stored
