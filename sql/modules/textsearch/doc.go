// Package textsearch is full-text search: the types tsvector, tsquery, regconfig and regdictionary, the parser of documents,
// dictionaries, configurations, matching, ranking and headlines.
//
// The stemmers and the lists of stop words are the Snowball project's. Indexes and columns store what they give, so that is part of
// the data format.
package textsearch
