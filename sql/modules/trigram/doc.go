// Package trigram is the extension pg_trgm: the similarity of texts by their runs of three characters.
package trigram
