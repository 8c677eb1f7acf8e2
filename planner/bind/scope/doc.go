// Package scope holds the names that are visible where an expression stands, and resolves references to columns among them.
// It also collects a SELECT's aggregate, window and set-returning calls. It never reads the catalog.
package scope
