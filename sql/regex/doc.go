// Package regex runs PostgreSQL's regular expressions.
//
// PostgreSQL does not try alternatives in order, as Perl and the libraries that
// follow it do. It takes the longest match, or the shortest if the first
// quantifier is lazy, and only then divides that text among the groups, each
// part again taking the most or the least that leaves the rest a match.
//
// So a pattern becomes one automaton in which each part has its own entry and
// exit. Walking all of it finds a match in linear time, and walking its parts,
// forwards and backwards, finds where they meet. A lookaround is answered for
// every position by one walk. Only back-references need trial and error, which
// MaxBackReferenceSteps bounds.
package regex
