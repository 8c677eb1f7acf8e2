package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
)

// expressionsDir has data of format 1 whose expressions have had other results since format 2.
var expressionsDir = filepath.Join("testdata", "1-expressions")

// expressionsMadeBy is a time after it was written.
var expressionsMadeBy = time.Date(2026, time.December, 30, 9, 0, 0, 0, time.UTC)

var violatingRows = []string{
	"(id)=(1) with key (lower(email))=(émile@x); (id)=(2) with key (lower(email))=(émile@x); (id)=(6) with key",
	"(name, slug)=(Été, été) with key (slug)=(été); (name, slug)=(été, été) with key",
	"tagging_slug_fkey", "capitals", "handle_check",
}

func expectAll(t *testing.T, where, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", where, part, text)
		}
	}
}

func checkFolder(config server.Config) error {
	_, err := server.Check(config, func(_, _ int64) {})
	return err
}

func TestUpgradeComputesExpressionsAnew(t *testing.T) {
	for _, form := range []string{"folder", "node", "backup"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			config := configIn(filepath.Join(t.TempDir(), dataDir))
			config.Clock = clockwork.NewFakeClockAt(expressionsMadeBy)
			if form == "backup" {
				restore(t, expressionsDir, config)
			} else {
				copyFolder(t, expressionsDir, config)
			}
			must(t, checkFolder(config))
			if form == "node" {
				config = asNode(t, config)
			}

			eddy, log := startLogging(t, config)
			in := instance{Eddy: eddy}
			failure := in.Connect(t).ExpectError("23505", "REINDEX TABLE account")
			expectAll(t, "the error of REINDEX", failure.Detail, "Key (lower(email))=(émile@x) is duplicated.", violatingRows[0])
			expectAll(t, "the log", log.String(), violatingRows...)
			in.run(t, filepath.Join(expressionsDir, checksFile))
			in.Stop()
			expectAll(t, "the check", fmt.Sprint(checkFolder(config)), violatingRows...)

			in.Restart()
			in.run(t, filepath.Join(expressionsDir, "repair"))
			in.Stop()
			must(t, checkFolder(config))
			if upgrades := strings.Count(log.String(), "upgrading the data"); upgrades != 1 {
				t.Errorf("the data was upgraded %d times", upgrades)
			}
			format, err := os.ReadFile(filepath.Join(config.DataDir, "FORMAT"))
			if err != nil || string(format) == "1\n" {
				t.Errorf("the first release would open the folder: %q, error %v", format, err)
			}
		})
	}
}
