// Package access tests logging in, roles and privileges.
//
// Each line of a script in testdata is "role: statement => outcome", and each role has one
// connection, to the database shop. The outcomes come from PostgreSQL: to record them, run
//
//	go test -tags full ./tests/access -run TestRecordings -rewrite
package access
