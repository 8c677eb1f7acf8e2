// Package publications lets pg_dump carry tasks, sinks, named subscriptions and capture. Each is listed
// in pg_publication as a publication of nothing, whose comment is its definition in JSON.
//
// A publication is the one kind of object that pg_dump creates after the data and drops before it under
// --clean, that needs no table, and that PostgreSQL takes without effect. So a restore's own rows are not
// captured, and a dump still loads there. A definition with a secret is a security label instead, which
// PostgreSQL refuses, since it would show a comment to every role.
//
// CREATE PUBLICATION makes a schema.Publication, and the comment or the label replaces that with the real
// object. A definition is data that anyone may have written: no part of it is run as a statement, and it
// creates nothing for a role that the publication's owner and the restoring role cannot both become.
package publications
