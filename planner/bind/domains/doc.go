// Package domains wraps an expression in the constraints of its domain, and says which expressions keep a domain's name.
// A value of a domain has its base type, so the executor needs to know nothing of domains.
package domains
