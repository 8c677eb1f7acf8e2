// Package lookup finds relations, types and roles in the catalog, and notes the privileges that reaching them needs.
//
// In a statement's own text, a name follows the search path. In stored text, which is that of a view, a default, a constraint or a
// subscription, it keeps the meaning that it had when the text was stored.
package lookup
