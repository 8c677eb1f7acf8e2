package activity

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// MaxConnections is the usual limit on a server's connections.
const MaxConnections = 10_000

// Registry holds the processes of a server.
type Registry struct {
	store          *storage.Store
	clock          clockwork.Clock
	maxConnections int

	mu         sync.Mutex
	byID       map[int32]*Process
	lastID     int32
	byDatabase map[schema.ID]*occupancy
	counts     map[schema.ID]*counts // by database
	// byRole counts the processes of each role that has any.
	byRole map[schema.ID]int32
	// counted is the number of processes to which maxConnections applies.
	counted int
}

// NewRegistry returns an empty Registry.
func NewRegistry(store *storage.Store, clock clockwork.Clock, maxConnections int) *Registry {
	return &Registry{
		store:          store,
		clock:          clock,
		maxConnections: maxConnections,
		byID:           map[int32]*Process{},
		byDatabase:     map[schema.ID]*occupancy{},
		counts:         map[schema.ID]*counts{},
		byRole:         map[schema.ID]int32{},
	}
}

// Add puts a process in the database that it has asked for, if its role may connect, and gives it an ID.
func (r *Registry) Add(p *Process, databaseName string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	catalog := r.store.Catalog() // under the mutex, so that EvictDropped cannot miss the process
	database := catalog.Database(databaseName)
	if database == nil {
		return schema.UndefinedDatabase(databaseName).WithHint("Connect to \"%s\", and use CREATE DATABASE.", schema.DefaultDatabaseName)
	}
	if err := r.checkAdmission(catalog.RightsOf(p.Role, database.ID), database); err != nil {
		return err
	}
	if !p.Uncounted {
		if r.counted >= r.maxConnections {
			return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
		}
		r.counted++
	}
	p.ID = r.freeID()
	p.Database = database.ID
	p.began = r.clock.Now()
	p.ended = make(chan struct{})
	if r.counts[database.ID] == nil {
		r.counts[database.ID] = &counts{}
	}
	p.counts = r.counts[database.ID]
	p.counts.sessions.Add(1)
	r.byID[p.ID] = p
	r.byRole[p.Role]++
	r.occupancyOf(database.ID).processes[p] = struct{}{}
	return nil
}

func (r *Registry) checkAdmission(rights *schema.Rights, database *schema.Database) error {
	limit := database.ConnectionLimit
	switch {
	case database.Closed:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "database \"%s\" is not currently accepting connections", database.Name.Name)
	case !rights.Superuser && limit != nil && len(r.occupancyOf(database.ID).processes) >= *limit:
		return sqlerr.New(sqlerr.TooManyConnections, "too many connections for database \"%s\"", database.Name.Name)
	case !rights.Superuser && rights.ConnectionLimit >= 0 && r.byRole[rights.ID] >= rights.ConnectionLimit:
		return sqlerr.New(sqlerr.TooManyConnections, "too many connections for role \"%s\"", rights.Name.Name)
	case rights.Require(database, schema.Connect) != nil:
		return sqlerr.Denied("permission denied for database \"%s\"", database.Name.Name).
			WithDetail("User does not have CONNECT privilege.")
	case r.occupancyOf(database.ID).vacant != nil:
		return sqlerr.New(sqlerr.ObjectInUse, "database \"%s\" is being dropped", database.Name.Name)
	}
	return nil
}

func (r *Registry) freeID() int32 {
	for {
		r.lastID = r.lastID%math.MaxInt32 + 1
		if r.byID[r.lastID] == nil {
			return r.lastID
		}
	}
}

// Remove undoes Add, once the session holds nothing more.
func (r *Registry) Remove(p *Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID[p.ID] != p {
		return
	}
	delete(r.byID, p.ID)
	if !p.Uncounted {
		r.counted--
	}
	r.byRole[p.Role]--
	if r.byRole[p.Role] == 0 {
		delete(r.byRole, p.Role)
	}
	r.byDatabase[p.Database].remove(p)
	close(p.ended)
}

// CountByProtocol counts the processes.
func (r *Registry) CountByProtocol() map[Protocol]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	counts := map[Protocol]int{}
	for _, p := range r.byID {
		counts[p.Protocol]++
	}
	return counts
}

// EndEarlierWriters closes the connections that wrote when this node last led, whose locks would be in the way.
func (r *Registry) EndEarlierWriters() {
	for _, p := range r.all() {
		if p.OutlivesLeader() {
			p.Terminate(sqlerr.New(sqlerr.AdminShutdown, "terminating connection because the leader has changed"))
		}
	}
}

func (r *Registry) find(id int32) *Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byID[id]
}

// all returns the processes in order of ID.
func (r *Registry) all() []*Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.byID), func(a, b *Process) int { return cmp.Compare(a.ID, b.ID) })
}
