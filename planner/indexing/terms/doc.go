// Package terms says what an inverted index holds for a value, and what it must read to answer an operator.
//
// A value gives a set of terms, and the index has an entry for each term and row. A Strategy is the rule for one kind of value. It
// turns a condition into a Query, which finds every row that passes and, unless it is Exact, may find others.
//
// Terms are stored, so what they are for a value is part of the data format. No term is a prefix of another.
package terms
