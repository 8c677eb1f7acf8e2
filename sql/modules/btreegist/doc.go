// Package btreegist is the distance operator of the extension btree_gist. Its operator classes are in planner/indexing.
package btreegist
