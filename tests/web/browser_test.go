//go:build full

package web

import (
	"os"
	"os/exec"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestInChromiumAndNode(t *testing.T) {
	for _, name := range []string{"client", "console", "node"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "node", "--experimental-websocket", "../drivers/node/browser/"+name+".test.js")
			cmd.Env = append(os.Environ(), "EDDY_BINARY="+harness.Binary(t))
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", cmd, err, out)
			}
		})
	}
}
