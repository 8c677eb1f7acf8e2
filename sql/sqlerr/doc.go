// Package sqlerr defines the errors that clients see. The code, position,
// detail and hint are set where an error arises and never guessed later.
package sqlerr
