// Package reloptions checks storage parameters, as in WITH (fillfactor = 70), against PostgreSQL's names and ranges.
package reloptions
