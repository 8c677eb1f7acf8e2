// Package typescript describes the functions of the schema api to TypeScript, for the JavaScript client.
//
// It is a client itself, and reads only the system catalogs. The types are those of the values as that
// client hands them over, with bigint and numeric as strings.
package typescript
