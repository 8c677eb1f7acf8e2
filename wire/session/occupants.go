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
	entries    int64
}

type occupancy struct {
	// sessions holds the function, or nil, that ends each.
	sessions map[*Session]func()
	// vacant is set while the database is closed to new sessions, and closed when the last leaves.
	vacant chan struct{}
}

func (o *occupants) of(database schema.ID) *occupancy {
	if o.byDatabase == nil {
		o.byDatabase = map[schema.ID]*occupancy{}
	}
	if o.byDatabase[database] == nil {
		o.byDatabase[database] = &occupancy{sessions: map[*Session]func(){}}
	}
	return o.byDatabase[database]
}

// enter puts a session in the database that it has asked for.
func (o *occupants) enter(s *Session, store *storage.Store, login Login) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	database := store.Catalog().Database(login.Database)
	if database == nil {
		return schema.UndefinedDatabase(login.Database).WithHint("Connect to \"%s\", and use CREATE DATABASE.", schema.DefaultDatabaseName)
	}
	o.entries++
	s.database, s.temporary.name = database.ID, schema.TemporarySchema(o.entries)
	if login.Terminate == nil {
		return nil
	} else if o.of(database.ID).vacant != nil {
		return sqlerr.New(sqlerr.ObjectInUse, "database \"%s\" is being dropped", login.Database)
	}
	o.of(database.ID).sessions[s] = login.Terminate
	return nil
}

func (o *occupants) leave(s *Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if in := o.byDatabase[s.database]; in != nil && in.sessions[s] != nil {
		if delete(in.sessions, s); len(in.sessions) == 0 && in.vacant != nil {
			close(in.vacant)
		}
	}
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
			terminate()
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
