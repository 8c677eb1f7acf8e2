package cluster

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestNodesThatStartTogetherAgreeOnALocalSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "secret")
	var secrets [8]string
	var starting sync.WaitGroup
	for i := range secrets {
		starting.Go(func() { secrets[i], _ = localSecret(dir) })
	}
	starting.Wait()
	for _, secret := range secrets {
		if secret != secrets[0] || len(secret) < MinSecretLength {
			t.Fatalf("got %q", secrets)
		}
	}
	must(t, os.Chmod(dir, 0o755))
	if _, err := localSecret(dir); err == nil {
		t.Error("a folder that others can enter is trusted")
	}
}

func TestPortWithoutASecretAdmitsOnlyTheSameUser(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	open := func() *network {
		n, err := listen(Options{ID: "n1", Listen: "127.0.0.1:0"}, slog.New(slog.DiscardHandler))
		must(t, err)
		n.admit("")
		var serving sync.WaitGroup
		serving.Go(n.serve)
		t.Cleanup(func() {
			must(t, n.close())
			serving.Wait()
		})
		return n
	}
	node, sameUser := open(), open()
	conn, err := sameUser.dial(t.Context(), node.listener.Addr().String(), callProtocol)
	must(t, err)
	must(t, conn.Close())

	otherUser := &network{ctx: t.Context(), secret: func() (string, error) { return "", nil }}
	if _, err := otherUser.dial(t.Context(), node.listener.Addr().String(), callProtocol); err == nil {
		t.Error("a node that cannot read the secret got through")
	}
}
