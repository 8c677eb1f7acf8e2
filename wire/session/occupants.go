package session

import (
	"context"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// VacateTimeout is how long DROP DATABASE waits for the database's sessions to end.
const VacateTimeout = 5 * time.Second

// occupants knows which sessions are in each database. Its zero value is ready for use.
type occupants struct {
	mu         sync.Mutex
	byDatabase map[schema.ID]*occupancy
	byRole     map[schema.ID]int32
	entries    int64
}

type occupancy struct {
	// sessions holds the function, or nil, that ends each.
	sessions map[*Session]func(error)
	// vacant is set while the database is closed to new sessions, and closed when the last leaves.
	vacant chan struct{}
}

func (o *occupants) of(database schema.ID) *occupancy {
	if o.byDatabase == nil {
		o.byDatabase, o.byRole = map[schema.ID]*occupancy{}, map[schema.ID]int32{}
	}
	if o.byDatabase[database] == nil {
		o.byDatabase[database] = &occupancy{sessions: map[*Session]func(error){}}
	}
	return o.byDatabase[database]
}

// enter puts a session in the database that it has asked for.
func (o *occupants) enter(s *Session, store *storage.Store, login Login) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	catalog := store.Catalog()
	database := catalog.Database(login.Database)
	if database == nil {
		return schema.UndefinedDatabase(login.Database).WithHint("Connect to \"%s\", and use CREATE DATABASE.", schema.DefaultDatabaseName)
	}
	o.entries++
	s.database, s.temporary.name = database.ID, schema.TemporarySchema(o.entries)
	switch rights := catalog.RightsOf(login.Role, database.ID); {
	case login.Terminate == nil:
		return nil
	case !rights.Superuser && rights.ConnectionLimit >= 0 && o.byRole[login.Role] >= rights.ConnectionLimit:
		return sqlerr.New(sqlerr.TooManyConnections, "too many connections for role \"%s\"", rights.Name.Name)
	case rights.Require(database, schema.Connect) != nil:
		return denied("permission denied for database \"%s\"", login.Database).WithDetail("User does not have CONNECT privilege.")
	case o.of(database.ID).vacant != nil:
		return sqlerr.New(sqlerr.ObjectInUse, "database \"%s\" is being dropped", login.Database)
	}
	o.of(database.ID).sessions[s] = login.Terminate
	o.byRole[login.Role]++
	return nil
}

func (o *occupants) leave(s *Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if in := o.byDatabase[s.database]; in != nil && in.sessions[s] != nil {
		if o.byRole[s.authenticated]--; o.byRole[s.authenticated] == 0 {
			delete(o.byRole, s.authenticated)
		}
		if delete(in.sessions, s); len(in.sessions) == 0 && in.vacant != nil {
			close(in.vacant)
		}
	}
}

// evictDropped ends the sessions of the databases that no longer exist.
func (o *occupants) evictDropped(store *storage.Store) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for database, in := range o.byDatabase {
		if store.Catalog().Object(database) != nil {
			continue
		} else if len(in.sessions) == 0 {
			delete(o.byDatabase, database)
		}
		for _, terminate := range in.sessions {
			terminate(errDatabaseDropped)
		}
	}
}

// mayEvict refuses a role that may not end each of a database's sessions.
func (o *occupants) mayEvict(rights *schema.Rights, database schema.ID) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for s := range o.of(database).sessions {
		if err := maySignal(rights, s.authenticated, "terminate", "process"); err != nil {
			return err
		}
	}
	return nil
}

// vacate closes a database to new sessions until reopen is called, even if it fails, and
// waits for those in it to end. The caller has locked the database's name.
func (o *occupants) vacate(ctx context.Context, database *schema.Database, force bool) (reopen func(), err error) {
	vacant := make(chan struct{})
	o.mu.Lock()
	in := o.of(database.ID)
	if in.vacant = vacant; len(in.sessions) == 0 {
		close(vacant)
	}
	for _, terminate := range in.sessions {
		if force {
			terminate(nil)
		}
	}
	o.mu.Unlock()
	select {
	case <-vacant:
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-time.After(VacateTimeout):
		err = sqlerr.New(sqlerr.ObjectInUse, "database \"%s\" is being accessed by other users", database.Name.Name).
			WithHint("Close its connections, or use WITH (FORCE).")
	}
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if in.vacant == vacant {
			if in.vacant = nil; len(in.sessions) == 0 {
				delete(o.byDatabase, database.ID)
			}
		}
	}, err
}
