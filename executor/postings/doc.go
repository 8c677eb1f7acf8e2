// Package postings finds the rows of a terms.Query in inverted indexes, and packs the runs of a new one.
//
// The entries of one term are in the order of their rows' primary keys, and make a posting list. Lists are intersected and united
// as they are read, by seeking in each to the row that another has reached. So a rare term keeps a common one from being read
// through, and a LIMIT ends the work. Only the rows of many terms at once, such as those of a prefix, are gathered and sorted.
package postings
