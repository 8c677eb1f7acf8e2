// Package jsondoc reads and rewrites JSON as text, without building a tree.
//
// Every Value is valid JSON: text from outside goes through Check first. A jsonb
// is a Value in canonical form, which is how PostgreSQL prints it, and functions
// that need that form say so. A stored jsonb also has an outline, with which a
// part is found without reading the text before it.
package jsondoc
