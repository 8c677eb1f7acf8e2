// Package cluster runs a store's commit pipeline on hashicorp/raft.
//
// The leader numbers a group of commits and puts their write sets in Raft's log as one
// record. Every node, the leader too, applies it from there, so a commit has the same number
// everywhere and nobody sees one that a majority does not hold.
//
// Reads are linearizable on every node. The leader reads under a lease that its followers'
// answers renew. Any other node first asks the leader for its latest commit, and waits for that.
//
// Advisory locks are the leader's, and a session on any node holds them under a lease.
//
// A node has one port, for Raft and for calls between nodes, and always speaks TLS on it.
package cluster
