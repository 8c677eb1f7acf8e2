// Package vector is pgvector's type, with its arithmetic and its distances. Searches by distance are exact.
package vector
