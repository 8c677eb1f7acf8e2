package live

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// maxLookupRows bounds the rows of a lookup by which subscribers are compared. They are read under the engine's mutex.
const maxLookupRows = 64

var errLongLookup = errors.New("a lookup has too many rows")

// identityPrograms is a compiled dataflow.Identity.
type identityPrograms struct {
	// byLookups is Rest and the Lookups, and byValues is All.
	byLookups, byValues []*executor.Program
}

func (e *Engine) compileIdentity(p *plan.Plan, identity *dataflow.Identity) *identityPrograms {
	if identity == nil {
		return nil
	}
	compile := func(queries ...*plan.Query) (programs []*executor.Program) {
		for _, query := range queries {
			part := *p
			part.Statement = query
			programs = append(programs, e.executor.Compile(&part))
		}
		return programs
	}
	return &identityPrograms{byLookups: compile(append(identity.Lookups, identity.Rest)...), byValues: compile(identity.All)}
}

// identityKey is equal for two subscribers only if a query cannot tell their settings apart.
type identityKey struct {
	// plans is nil if digest is of all the settings, and not of what the plans read.
	plans  *planSet
	digest [sha256.Size]byte
}

// identity is the identityKey of some settings, as of one commit and until a later one changes what it was read from.
type identity struct {
	key   identityKey
	seq   int64
	reads []storage.Span
	// doubt is the first commit that has written to reads, or 0.
	doubt int64
	// query is the one that must look at the identity again then.
	query *query
}

// identify takes plans that may be nil. It returns nil for a Query without settings.
func (e *Engine) identify(q *Query, literals []parser.Literal, plans *planSet, at *storage.Snapshot) *identity {
	if len(q.Settings) == 0 {
		return nil
	}
	if plans != nil && plans.identity != nil {
		ctx := q.Context(e.ctx, at.Catalog, plans.zone)
		inputs := executor.Inputs{Context: ctx, Memory: e.runMemory, Literals: literals, Params: q.paramValues()}
		for _, programs := range [][]*executor.Program{plans.identity.byLookups, plans.identity.byValues} {
			var reads storage.ReadSet
			view := at.View(&reads)
			var digest [sha256.Size]byte
			err := e.recovering(func() (err error) {
				digest, err = digestOf(programs, view, inputs)
				return err
			})
			view.Close()
			if err == nil {
				return &identity{key: identityKey{plans, digest}, seq: at.Seq, reads: reads.Spans()}
			}
		}
	}
	all, _ := json.Marshal(q.Settings) // strings always encode
	return &identity{key: identityKey{digest: sha256.Sum256(all)}, seq: at.Seq}
}

// digestOf sums up the rows of some queries, whatever their order.
func digestOf(programs []*executor.Program, view *storage.View, inputs executor.Inputs) ([sha256.Size]byte, error) {
	var all []byte
	for _, program := range programs {
		var rows []string
		err := program.Read(view, inputs, func(row []types.Value) error {
			rows = append(rows, string(types.AppendStoredRow(nil, row)))
			if len(rows) > maxLookupRows {
				return errLongLookup
			}
			return nil
		})
		if err != nil {
			return [sha256.Size]byte{}, err
		}
		slices.Sort(rows)
		all = fmt.Appendf(all, "%d %q", len(rows), rows)
	}
	return sha256.Sum256(all), nil
}

// follow has a query woken by the first commit that may change an identity, which may be nil.
func (e *Engine) follow(id *identity, q *query) {
	if id == nil {
		return
	}
	id.query = q
	id.doubt = 0
	if len(id.reads) == 0 {
		return
	}
	e.identities.add(id.reads, id)
	later := e.backlog.after(id.seq)
	if id.seq < e.backlog.floor {
		id.setDoubt(id.seq + 1)
	} else if i := slices.IndexFunc(later, func(commit *storage.Commit) bool { return commit.Touches(id.reads) }); i >= 0 {
		id.setDoubt(later[i].Seq)
	}
}

func (e *Engine) unfollow(id *identity) {
	if id != nil && id.query != nil {
		e.identities.remove(id.reads, id)
		delete(id.query.doubted, id)
		id.query = nil
	}
}

// doubt is for the commit of which the engine is being notified.
func (e *Engine) doubt(id *identity) {
	if id.doubt == 0 {
		id.setDoubt(e.position)
		e.wakeForCommit(id.query)
	}
}

func (id *identity) setDoubt(commit int64) {
	id.doubt = commit
	if id.query.doubted == nil {
		id.query.doubted = map[*identity]struct{}{}
	}
	id.query.doubted[id] = struct{}{}
}

func (id *identity) doubtedBy(commit int64) bool { return id.doubt != 0 && id.doubt <= commit }

// nextDoubt returns the first commit that may change one of the query's identities, or math.MaxInt64.
func (q *query) nextDoubt() int64 {
	next := int64(math.MaxInt64)
	for id := range q.doubted {
		next = min(next, id.doubt)
	}
	return next
}
