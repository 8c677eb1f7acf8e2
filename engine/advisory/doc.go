// Package advisory keeps a session's advisory locks: how often it has taken each, and which end with its transaction.
// The lock manager, or in a cluster the leader's, sees each lock taken once and released when its last use ends.
package advisory
