package web

import "testing"

func TestAStreamHasOnlyEventsThatItsRoleCouldRead(t *testing.T) {
	s := start(t, "CREATE USER ann PASSWORD 'a'; CREATE TABLE t (id int PRIMARY KEY); ENABLE CDC")
	s.db.MustExec("INSERT INTO t VALUES (1); GRANT SELECT ON t TO ann; INSERT INTO t VALUES (2)")
	s.db.MustExec("REVOKE SELECT ON t FROM ann; INSERT INTO t VALUES (3)")
	s.db.MustExec("GRANT SELECT ON t TO ann; INSERT INTO t VALUES (4)")
	path, ann := subscribeURL("table", "t"), basic("ann", "a")
	s.stream(path+"&after=0", "Authorization", ann).expectChanges(`insert t {"id":2}`, `insert t {"id":4}`)

	resumed := s.stream(path+"&after=1", "Authorization", ann)
	resumed.expectChanges(`insert t {"id":2}`)
	resumed.expectEnd("55000")
}
