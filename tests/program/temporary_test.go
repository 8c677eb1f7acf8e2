package program

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestTemporaryTablesDoNotSurviveACrash(t *testing.T) {
	server := harness.StartProcess(t)
	c := server.Connect(t)
	c.MustExec("CREATE TABLE kept (); CREATE TEMP TABLE scratch (); CREATE VIEW v AS SELECT FROM kept, scratch")
	server.Kill()
	server.Restart()
	server.Connect(t).MustExec("DROP TABLE kept; CREATE TEMP TABLE scratch ()")
}
