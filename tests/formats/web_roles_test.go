package formats

import (
	"testing"
)

func TestAnUpgradedFolderHasTheWebRoles(t *testing.T) {
	conn := upgraded(t)
	conn.MustExec("CREATE ROLE visitor IN ROLE eddy_web, eddy_web_sql")
	conn.ExpectRows("SELECT rolname, oid < 16384 FROM pg_roles WHERE rolname LIKE 'eddy%' ORDER BY 1", "eddy_web|t", "eddy_web_sql|t")
}
