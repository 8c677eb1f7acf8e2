//go:build full

package web

import (
	"os"
	"os/exec"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestInChromiumAndNode(t *testing.T) {
	const browser, client = "../drivers/node/browser/", "../../clients/js/test/"
	for name, args := range map[string][]string{
		"client":  {browser + "client.test.js"},
		"console": {browser + "console.test.js"},
		"node":    {"--experimental-websocket", browser + "node.test.js"},
		"package": {browser + "package.test.js"},
		"tracker": {browser + "tracker.test.js"},
		"calls":   {client + "calls.test.js"},
		"tokens":  {client + "tokens.test.js"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "node", args...)
			cmd.Env = append(os.Environ(), "EDDY_BINARY="+harness.Binary(t))
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", cmd, err, out)
			}
		})
	}
}
