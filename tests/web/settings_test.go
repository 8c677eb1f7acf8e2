package web

import "testing"

func TestEachRunObeysTheRolesStatementTimeout(t *testing.T) {
	s := start(t, roles+"; ALTER ROLE ann SET statement_timeout = '500ms'; UPDATE orders SET total = 1000000 WHERE id = 1")
	const pairs = "SELECT count(*) FROM orders, generate_series(1, total::int) a, generate_series(1, total::int) b " +
		"WHERE id = 1 AND a + b > 0"
	rows := s.stream(subscribeURL("query", pairs), "Authorization", basic("ann", "pä:ss"))
	rows.expectDiff("error +[] -[] 57014")
	s.db.MustExec("UPDATE orders SET total = 2")
	rows.expectDiff("snapshot +[[4]] -[]")
	s.db.MustExec("UPDATE orders SET total = 1000000")
	rows.expectDiff("error +[] -[] 57014")
	s.db.MustExec("UPDATE orders SET total = 3")
	rows.expectDiff("diff +[[9]] -[[4]]")
}
