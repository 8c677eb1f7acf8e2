// Package api turns an application's request for a function of the schema api into SQL.
//
// A request has only names and JSON. The names must be those of a function and its parameters, and the values
// become the statement's parameters. So nothing in it is read as SQL, and all users of a function share one plan.
package api
