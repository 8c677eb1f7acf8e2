package engine

import (
	"sync"

	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules"
)

var installOnce sync.Once

// InstallFunctions completes the process's built-in types and functions. Call it before opening a store.
func InstallFunctions() {
	installOnce.Do(func() { functions.Install(modules.Add, catalogs.AddFunctions) })
}
