// Package unaccent is the extension of that name.
package unaccent
