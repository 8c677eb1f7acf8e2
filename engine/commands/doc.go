// Package commands carries out the statements that act on the server's other parts: subscriptions, capture, tasks, sinks,
// publications, databases, nodes and backups. It checks their privileges and evaluates their clauses, and those parts do the rest.
//
// A command sees its session only through a Call, so it cannot end the transaction or change the settings.
package commands
