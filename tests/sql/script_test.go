package sql

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/eddydb/eddy/tests/harness"
)

const recordedScripts = "testdata/recorded"

func TestMain(m *testing.M) { harness.Main(m) }

func TestScripts(t *testing.T) { runScripts(t, recordedScripts) }

// These were recorded from PostgreSQL 16, and stand apart so that 15 can check all the others.
func TestScriptsOfVersion16(t *testing.T) { runScripts(t, "testdata/postgres16") }

func runScripts(t *testing.T, dir string) {
	datadriven.Walk(t, dir, func(t *testing.T, path string) {
		s := newScript(t, func() harness.Endpoint { return harness.StartEddy(t).Endpoint })
		var mismatches []string // reported last, since a failure would end the script
		defer func() {
			for _, mismatch := range mismatches {
				t.Error(mismatch)
			}
		}()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			mismatches = append(mismatches, describeMismatches(d, d.Expected, s.run(t, d))...)
			return d.Expected // so that Eddy's answers are never recorded
		})
	})
}

// script holds a connection for each way of running a statement, each to its own database.
type script struct {
	simple, text, binary *harness.Conn
}

func newScript(t *testing.T, start func() harness.Endpoint) script {
	return script{simple: start().Connect(t), text: start().Connect(t), binary: start().Connect(t)}
}

// run returns a case's output by the name of the protocol that gave it.
func (s script) run(t *testing.T, d *datadriven.TestData) map[string]string {
	for _, arg := range d.CmdArgs {
		if arg.Key != "simple" && arg.Key != "code-only" {
			d.Fatalf(t, "unknown argument %q", arg.Key)
		}
	}
	if d.Cmd != "sql" {
		d.Fatalf(t, "unknown directive %q", d.Cmd)
	}
	outcomes := map[string]outcome{"simple": runSimple(s.simple, d.Input)}
	if d.HasArg("simple") {
		outcomes["text"] = runSimple(s.text, d.Input)
		outcomes["binary"] = runSimple(s.binary, d.Input)
	} else {
		outcomes["text"] = runExtended(s.text, d.Input, textFormat)
		outcomes["binary"] = runExtended(s.binary, d.Input, binaryFormat)
		spellAsText(outcomes["binary"], outcomes["text"])
	}
	outputs := map[string]string{}
	for protocol, o := range outcomes {
		if o.err != nil && harness.SQLState(o.err) == "" {
			d.Fatalf(t, "%s\n%s protocol: %v", d.Input, protocol, o.err)
		}
		outputs[protocol] = o.render(d.HasArg("code-only"))
	}
	return outputs
}

// describeMismatches describes each distinct wrong output once.
func describeMismatches(d *datadriven.TestData, want string, outputs map[string]string) (mismatches []string) {
	wrong := map[string][]string{}
	for _, protocol := range slices.Sorted(maps.Keys(outputs)) {
		if got := outputs[protocol]; got != want {
			wrong[got] = append(wrong[got], protocol)
		}
	}
	for got, protocols := range wrong {
		mismatches = append(mismatches, fmt.Sprintf("%s\n%s\n---- want\n%s---- got (%s)\n%s", d.Pos, d.Input, want,
			strings.Join(protocols, ", "), got))
	}
	return mismatches
}
