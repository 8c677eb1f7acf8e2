// Package ltree is the extension of that name: paths of labels in a tree, with the patterns lquery and the searches ltxtquery.
package ltree
