// Package schema defines tables, indexes and the other objects, and the Catalog that holds them.
//
// Objects are stored as JSON, so their field tags are part of the data format. A Catalog and its objects are never
// modified: DDL puts a changed copy in a new Catalog, which shares the rest with the old one. So an object is
// unchanged if its pointer is, and a change costs time for the objects that it affects, whatever the catalog's size.
//
// Every read of a Catalog comes down to a Key: an ID, a name, or a group of objects such as a table's referrers.
// Reads records the keys that a computation has used, found or not. Its result, such as a plan, then holds
// in any catalog that gives the same answers for those keys.
package schema
