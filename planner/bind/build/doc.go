// Package build holds the plan that is being made, for all the parts that bind a statement. It numbers columns, collects
// locks, privileges and messages, runs the optimizer, and notes whatever keeps the plan from serving another statement.
// It sees no parse tree.
package build
