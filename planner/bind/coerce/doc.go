// Package coerce converts bound expressions between types, by PostgreSQL's rules for implicit, assignment and explicit casts.
package coerce
