// Package jsondoc reads and rewrites JSON as text, without building a tree.
//
// Every Value is valid JSON: text from outside goes through Check first. A jsonb
// is a Value in canonical form, which is how PostgreSQL prints it, and functions
// that need that form say so.
package jsondoc
