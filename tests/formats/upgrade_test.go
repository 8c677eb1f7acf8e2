package formats

import (
	"path/filepath"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// upgraded connects to a server that has just opened format 1's folder.
func upgraded(t *testing.T) *harness.Conn {
	config := configIn(filepath.Join(t.TempDir(), dataDir))
	copyFolder(t, versionDir(1), config)
	return start(t, config).Connect(t)
}

func TestUpgradeKeepsTheOIDsOfFunctions(t *testing.T) {
	// These are the OIDs that the first release stored.
	upgraded(t).ExpectRows("SELECT 6618::regprocedure, 7039::regproc, 7370::regprocedure, 7642::regproc",
		"abs(bigint)|now|upper(text)|xidsend")
}

func TestUpgradedTasksStopWithTheirOwner(t *testing.T) {
	conn := upgraded(t)
	conn.MustExec("ALTER ROLE postgres NOLOGIN; ALTER SCHEDULE 'hourly' RUN NOW")
	conn.AwaitRows("SELECT error FROM eddy.task_runs WHERE name = 'hourly'", `role "postgres" is not permitted to log in`)
}

func TestUpgradeDoubtsWhatWasNotCaptured(t *testing.T) {
	conn := upgraded(t)
	conn.MustExec("ENABLE CDC ON numbers")
	conn.ExpectError("55000", "SUBSCRIBE TO numbers AFTER 1")
	conn.MustExec("SUBSCRIBE TO shop.orders AFTER 1")

	latest := conn.Value("SELECT eddy.cdc_latest_seq()")
	conn.MustExec("INSERT INTO numbers (id) VALUES (-7)")
	conn.ExpectRows("SELECT key FROM eddy.consume("+conn.Value("SUBSCRIBE TO numbers AFTER "+latest)+")", `{"id":-7}`)
}
