package sinks

import "testing"

func TestDefinitionsThatChangeRowsAreSent(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE fare (note text, id int PRIMARY KEY, price numeric); INSERT INTO fare VALUES ('n', 1, 2.5)")
	w.createSink(prompt)
	w.MustExec("ALTER TABLE fare DROP note, ALTER price TYPE bigint USING price * 100")
	w.MustExec("ALTER TABLE fare ALTER id TYPE text")
	w.expect(
		`{"op":"UPDATE","table":"fare","new_row_id":1,"old_row_id":1,`+
			`"before":{"note":"n","id":1,"price":2.5},"after":{"id":1,"price":250}}`,
		`{"op":"TRUNCATE","table":"fare"},{"op":"INSERT","table":"fare","key":{"id":"1"},"after":{"id":"1","price":250}}`)
}
