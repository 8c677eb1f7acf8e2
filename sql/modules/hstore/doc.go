// Package hstore is the extension of that name: a set of keys, each with a text or NULL.
package hstore
