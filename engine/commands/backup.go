package commands

import (
	"context"

	"github.com/eddydb/eddy/sql/types"
)

// backup sends the whole server's data as of the latest commit.
func backup(c *Call) error {
	if err := c.requireSuperuser("take a backup"); err != nil {
		return err
	}
	view := c.Store.LatestView()
	defer view.Close()
	return view.Backup(func(chunk []byte) error {
		if err := context.Cause(c.ctx()); err != nil {
			return err
		}
		return c.Output.Row([]types.Value{types.NewString(string(chunk))})
	})
}
