package formats

import (
	"path/filepath"
	"testing"

	"github.com/jonboulle/clockwork"
)

func TestAnUpgradedFolderHasTheWebRoles(t *testing.T) {
	conn := upgraded(t)
	conn.MustExec("CREATE ROLE visitor IN ROLE eddy_web, eddy_web_sql")
	conn.ExpectRows("SELECT rolname, oid < 16384 FROM pg_roles WHERE rolname LIKE 'eddy%' ORDER BY 1", "eddy_web|t", "eddy_web_sql|t")
}

func TestAUsersRoleKeepsTheNameOfAPredefinedOne(t *testing.T) {
	config := configIn(filepath.Join(t.TempDir(), dataDir))
	config.Clock = clockwork.NewFakeClockAt(madeAt.AddDate(1, 0, 0)) // after this backup was made
	restore(t, filepath.Join("testdata", "1-roles"), config)
	in := start(t, config)
	in.Restart()
	conn := in.Connect(t)
	const roles = "SELECT rolname, oid < 16384, pg_has_role('clerk', oid, 'member') FROM pg_roles WHERE rolname LIKE 'eddy%' ORDER BY 1"
	conn.ExpectRows(roles, "eddy_web|f|t", "eddy_web_predefined|t|f", "eddy_web_sql|t|f")
	in.As("eddy_web", "").Connect(t).MustExec("TABLE ledger")

	conn.MustExec("ALTER ROLE eddy_web RENAME TO mine; ALTER ROLE eddy_web_predefined RENAME TO eddy_web")
	in.Restart()
	in.Connect(t).ExpectRows(roles, "eddy_web|t|f", "eddy_web_sql|t|f")
}
