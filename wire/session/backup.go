package session

import (
	"context"

	"github.com/eddydb/eddy/sql/types"
)

// backup sends the whole server's data as of the latest commit.
func (r *run) backup() error {
	if !r.rights().Superuser {
		return denied("must be superuser to take a backup")
	}
	view := r.Store.LatestView()
	defer view.Close()
	return view.Backup(func(chunk []byte) error {
		if err := context.Cause(r.call.Cancel); err != nil {
			return err
		}
		return r.Row([]types.Value{types.NewString(string(chunk))})
	})
}
