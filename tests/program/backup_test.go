package program

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// expectCommand runs eddy, and checks its exit status and a part of its output.
func expectCommand(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, harness.Binary(t), args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), want) {
		t.Fatalf("%q: got %v with %q, want status %d with %q", args, cmd.ProcessState, out, status, want)
	}
}

func backUp(t *testing.T, p *harness.Process) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "copy")
	expectCommand(t, 0, "backed up", "backup", "--server", p.URL(), "--to", file)
	return file
}

func restoreAndStart(t *testing.T, p *harness.Process, file string, flags ...string) *harness.Conn {
	t.Helper()
	p.Stop()
	p.DataDir = filepath.Join(t.TempDir(), "restored")
	expectCommand(t, 0, "restored", append([]string{"restore", "--data", p.DataDir, "--from", file}, flags...)...)
	expectCommand(t, 0, "is sound", "check", "--data", p.DataDir)
	p.Restart()
	return p.Connect(t)
}

func TestBackupOfABusyServerIsConsistent(t *testing.T) {
	p := harness.StartProcess(t)
	conn := p.Connect(t)
	conn.MustExec(`
		CREATE TABLE accounts AS SELECT id, 100 AS balance, md5(id::text) || repeat('x', 200) AS note FROM generate_series(1, 20000) id;
		ALTER TABLE accounts ADD PRIMARY KEY (id); CREATE INDEX ON accounts ((balance + 1)) WHERE id > 5; ENABLE CDC`)
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	writing.Go(func() {
		for ctx.Err() == nil {
			if _, err := conn.Try("UPDATE accounts SET balance = balance + sign(id - 2) WHERE id IN (1, 20000)"); err != nil {
				t.Error(err)
				return
			}
		}
	})
	file := backUp(t, p)
	stop()
	writing.Wait()
	restoreAndStart(t, p, file).
		ExpectRows(`SELECT count(*), sum(balance), (max(balance) - 100) * 2 = (SELECT count(old_row) FROM eddy.changes)
		FROM accounts`, "20000|2000000|t")
}

func TestRestoreReusesNoNumber(t *testing.T) {
	p := harness.StartProcess(t)
	conn := p.Connect(t)
	conn.MustExec("CREATE TABLE t (v text); ENABLE CDC")
	conn.MustExec("SUBSCRIBE TO t; SUBSCRIBE SELECT v FROM t")
	conn.MustExec("INSERT INTO t VALUES ('kept')")
	for range 2 { // the second backup is of a restored server
		file := backUp(t, p)
		conn.MustExec("INSERT INTO t VALUES ('lost')")
		lostID := conn.Value("SUBSCRIBE SELECT 1")
		lost := conn.Rows("SELECT max(seq), max(commit_seq) FROM eddy.changes")[0]

		conn = restoreAndStart(t, p, file)
		conn.MustExec("INSERT INTO t VALUES ('new')")
		conn.ExpectRows("SELECT max(seq) > "+lost[0]+", max(commit_seq) > "+lost[1]+" FROM eddy.changes", "t|t")
		conn.ExpectError("55000", "FETCH SUBSCRIPTION 1 AFTER "+lost[0])
		conn.MustExec("SUBSCRIBE SELECT 2; SUBSCRIBE SELECT 3")
		conn.ExpectError("42704", "FETCH SUBSCRIPTION "+lostID)
		if diff := conn.Rows("FETCH SUBSCRIPTION 2 AFTER " + lost[1])[0]; diff[2] != "snapshot" || strings.Contains(diff[3], "lost") {
			t.Fatalf("got %q, want a snapshot of the restored rows", diff)
		}
	}
	conn.ExpectRows("SELECT pending FROM eddy.subscriptions WHERE id = 1", "3")
	conn.MustExec("FETCH SUBSCRIPTION 1; ENABLE CDC WITH (capacity = 2)")
	conn.AwaitRows("SELECT new_row->>'v' FROM eddy.changes", "new", "new")
}

func TestBackupAndRestoreRefusals(t *testing.T) {
	p := harness.StartProcess(t)
	p.Connect(t).MustExec("CREATE TABLE t AS SELECT md5(n::text) FROM generate_series(1, 5000) n")
	file := backUp(t, p)
	expectCommand(t, 1, "already exists", "backup", "--server", p.URL(), "--to", file)
	expectCommand(t, 1, "in use", "restore", "--data", p.DataDir, "--from", file)
	expectCommand(t, 1, "in use", "check", "--data", p.DataDir)
	p.Stop()
	expectCommand(t, 1, "already has data", "restore", "--data", p.DataDir, "--from", file)
	expectCommand(t, 0, "Tables: 1, rows: 5000", "check", "--data", p.DataDir)

	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	flipped := append([]byte(nil), whole...)
	flipped[len(whole)/2] ^= 1
	dir := filepath.Join(t.TempDir(), "data")
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{whole[:len(whole)-1], "cut short"}, {whole[:len(whole)/2], "cut short"}, {flipped, "damaged"},
		{[]byte("SELECT 1; SELECT 2"), "not a file that"},
	} {
		if err := os.WriteFile(file, c.content, 0o600); err != nil {
			t.Fatal(err)
		}
		expectCommand(t, 1, c.want, "restore", "--data", dir, "--from", file)
		expectCommand(t, 1, "not a data folder", "check", "--data", dir)
	}
}

func TestCheckFindsADamagedFile(t *testing.T) {
	p := harness.StartProcess(t)
	p.Connect(t).MustExec("CREATE TABLE t AS SELECT md5(n::text) FROM generate_series(1, 5000) n")
	p.Restart() // which moves the rows from the log to a table file
	p.Stop()
	files, _ := filepath.Glob(filepath.Join(p.DataDir, "store", "*.sst"))
	content, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	content[len(content)/2] ^= 1
	if err := os.WriteFile(files[0], content, 0o600); err != nil {
		t.Fatal(err)
	}
	expectCommand(t, 1, "checksum mismatch", "check", "--data", p.DataDir)
}

func TestRestoreResumesOnlyOnRequest(t *testing.T) {
	p := harness.StartProcess(t)
	conn := p.Connect(t)
	conn.MustExec(`CREATE TABLE runs (n int); CREATE SINK out TO 'stdout'; SCHEDULE 'count' EVERY 1 HOUR AS 'INSERT INTO runs VALUES (1)'`)
	conn.MustExec("BEGIN; LOCK runs")
	p.Connect(t).MustExec("ALTER SCHEDULE 'count' RUN NOW") // which waits for the lock, and so is still due in the backup
	file := backUp(t, p)

	const paused = "SELECT s.paused, t.paused FROM eddy.sinks s, eddy.tasks t"
	conn = restoreAndStart(t, p, file)
	conn.ExpectRows(paused, "t|t")
	conn.MustExec("SCHEDULE 'later' ONCE AFTER 0 AS 'INSERT INTO runs VALUES (2)'")
	conn.AwaitRows("SELECT n FROM runs", "2")

	conn = restoreAndStart(t, p, file, "--resume")
	conn.ExpectRows(paused, "f|f")
	conn.AwaitRows("SELECT n FROM runs", "1")
}

func TestDamagedBackupIsRefusedOrWhole(t *testing.T) {
	p := harness.StartProcess(t)
	p.Connect(t).MustExec("CREATE TABLE t AS SELECT md5(n::text) FROM generate_series(1, 200) n")
	file := backUp(t, p)
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	const header = 10 // of gzip, which holds no data
	random := rand.New(rand.NewPCG(1, 0))
	for range 40 {
		at := header + random.IntN(len(whole)-header)
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1 << random.IntN(8)
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			content, err := gzip.NewReader(bytes.NewReader(damaged))
			if err != nil {
				t.Fatal(err)
			}
			err = server.Restore(server.Config{DataDir: "data", FS: vfs.NewMem(), Memory: server.MinMemory}, content)
			if err == nil && !bytes.Equal(unzip(damaged), unzip(whole)) {
				t.Fatalf("damage at byte %d was restored", at)
			}
		}
	}
}

func unzip(file []byte) []byte {
	reader, _ := gzip.NewReader(bytes.NewReader(file))
	content, _ := io.ReadAll(reader)
	return content
}
