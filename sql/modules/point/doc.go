// Package point has the one geometric type. It is worked on as a complex number, as PostgreSQL multiplies and divides it.
package point
