package activity

import (
	"context"
	"maps"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// VacateTimeout is how long DROP DATABASE waits for the database's sessions to end.
const VacateTimeout = 5 * time.Second

// ErrDatabaseDropped ends a session whose database another node has dropped.
var ErrDatabaseDropped = sqlerr.New(sqlerr.DatabaseDropped, "terminating connection because its database has been dropped")

// occupancy is the processes in one database.
type occupancy struct {
	processes map[*Process]struct{}
	// vacant is set while the database is closed to new processes, and closed when the last leaves.
	vacant chan struct{}
}

func (r *Registry) occupancyOf(database schema.ID) *occupancy {
	if r.byDatabase[database] == nil {
		r.byDatabase[database] = &occupancy{processes: map[*Process]struct{}{}}
	}
	return r.byDatabase[database]
}

func (o *occupancy) remove(p *Process) {
	delete(o.processes, p)
	if len(o.processes) == 0 && o.vacant != nil {
		close(o.vacant)
	}
}

// Notify implements storage.Listener for the catalog, as a DROP DATABASE on another node knows nothing of this one's sessions.
func (r *Registry) Notify(*storage.Commit) { r.EvictDropped() }

// EvictDropped ends the sessions of the databases that no longer exist.
func (r *Registry) EvictDropped() {
	r.mu.Lock()
	defer r.mu.Unlock()
	catalog := r.store.Catalog()
	maps.DeleteFunc(r.counts, func(database schema.ID, _ *counts) bool { return catalog.Object(database) == nil })
	for database, o := range r.byDatabase {
		if catalog.Object(database) != nil {
			continue
		}
		if len(o.processes) == 0 {
			delete(r.byDatabase, database)
		}
		for p := range o.processes {
			p.Terminate(ErrDatabaseDropped)
		}
	}
}

// CheckMayEvict refuses a role that may not end each of a database's sessions.
func (r *Registry) CheckMayEvict(rights *schema.Rights, database schema.ID) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for p := range r.occupancyOf(database).processes {
		if err := terminate.check(rights, p); err != nil {
			return err
		}
	}
	return nil
}

// Vacate closes a database to new sessions, and waits for those in it to end. With force, it ends them.
// The caller has locked the database's name, and must call reopen even after an error.
func (r *Registry) Vacate(ctx context.Context, database *schema.Database, force bool) (reopen func(), err error) {
	vacant, reopen := r.closeDatabase(database.ID, force)
	select {
	case <-vacant:
		return reopen, nil
	case <-ctx.Done():
		return reopen, context.Cause(ctx)
	case <-time.After(VacateTimeout):
		return reopen, sqlerr.New(sqlerr.ObjectInUse, "database \"%s\" is being accessed by other users", database.Name.Name).
			WithHint("Close its connections, or use WITH (FORCE).")
	}
}

func (r *Registry) closeDatabase(database schema.ID, force bool) (vacant chan struct{}, reopen func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	vacant = make(chan struct{})
	o := r.occupancyOf(database)
	o.vacant = vacant
	if len(o.processes) == 0 {
		close(vacant)
	}
	if force {
		for p := range o.processes {
			p.Terminate(nil)
		}
	}
	return vacant, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if o.vacant != vacant {
			return
		}
		o.vacant = nil
		if len(o.processes) == 0 {
			delete(r.byDatabase, database)
		}
	}
}
