package incremental

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// route partitions the changes to one table by some of its columns, once for all plans
// that select rows by those. The Router's mutex guards its mutable fields.
type route struct {
	identity
	ranged bool
	// orders has that of each matched column, and then of the ranged one.
	orders types.Orders
	// newClassifier returns a classifier, which only one goroutine may use at a time.
	newClassifier func() classifier

	users int
	// classify is nil until anything needs the route's changes.
	classify classifier
	watchers watchers
	// recent holds the batches of the Router's history, by hash.
	recent map[uint64][]*batch

	index *index // may be nil
	// wastedRows counts the rows that searches have read and rejected for lack of an index.
	wastedRows atomic.Int64
}

type identity struct {
	table *schema.Table
	keys  string
}

// address is where a row belongs in a route. Keys are only hashed: a row that reaches
// a watch by mistake fails its Source's filter.
type address struct {
	hash uint64
	// rangeValue is the encoded value of the route's ranged column.
	rangeValue string
}

// everywhere is the address of what all watches must see.
var everywhere address

var hashSeed = maphash.MakeSeed()

func hashOf(key []byte) uint64 { return maphash.Bytes(hashSeed, key) | 1 }

// classifier returns the address of a stored row.
type classifier func(stored []byte) address

// batch is the rows at one address that one commit removes and adds.
type batch struct {
	route *route
	address
	seq  int64
	rows []version
	// unknownRows is set, in place of rows, if the commit did not list which rows it changed.
	unknownRows bool
}

type version struct {
	key, stored []byte
	weight      int
}

func newRoute(p *plan.Plan, scan *plan.Scan, spec *dataflow.Route) *route {
	var exprs []*plan.Expr
	for _, m := range spec.Matches {
		exprs = append(exprs, m.Key)
	}
	if spec.Ranged != nil {
		exprs = append(exprs, spec.Ranged)
	}
	kit := executor.NewKit(&plan.Plan{Columns: p.Columns}, nil)
	row := kit.Scanner(&plan.Scan{Table: scan.Table, Columns: scan.Columns}, reads(exprs...))
	keys := kit.Exprs(exprs...)
	matches := len(spec.Matches)
	orders := plan.HashOrders(exprs...)
	if spec.Ranged != nil {
		orders[matches] = spec.Ranged.Order()
	}
	return &route{
		identity: identity{scan.Table, fmt.Sprint(matches, fingerprint(scan, exprs))}, ranged: spec.Ranged != nil, orders: orders,
		newClassifier: func() classifier {
			// NewFrame fails only on a literal, and routing keys have none.
			f, _ := kit.NewFrame(executor.Inputs{Context: &functions.Context{Env: types.NewEnv(time.UTC), Cancel: context.Background()}})
			values := make([]types.Value, len(keys))
			var key []byte
			return func(stored []byte) (at address) {
				defer func() {
					if recover() != nil { // an unreadable row then fails the queries that get it, and not the server
						at = everywhere
					}
				}()
				_, _ = row.Load(f, nil, stored)
				if keys.Into(f, values) != nil { // whoever reads the row may fail too
					return everywhere
				}
				key = orders.AppendKey(key[:0], values[:matches])
				at.hash = hashOf(key)
				if len(values) > matches {
					at.rangeValue = string(orders[matches].AppendKey(key[:0], values[matches]))
				}
				return at
			}
		},
	}
}

// fingerprint is equal for expressions over two scans of a table only if their values are.
func fingerprint(scan *plan.Scan, exprs []*plan.Expr) string {
	var text strings.Builder
	plan.Walk(exprs, func(e *plan.Expr) {
		text.WriteString(string(plan.CollationOf(e).Name))
		ordinal := slices.Index(scan.Columns, e.Column)
		if e.Op == plan.ColumnRef && ordinal >= 0 {
			fmt.Fprintf(&text, "(%d)", ordinal)
		} else {
			fmt.Fprintf(&text, "(%d %d %d %t %d %d %p %p %q)",
				e.Op, len(e.Args), e.Comparison, e.Explicit, e.Modifier, e.Column, e.Type, e.Function, types.AppendStored(nil, e.Value))
		}
	})
	return text.String()
}

// partition appends a batch for each address at which a commit changes the table.
func (r *route) partition(batches []*batch, commit *storage.Commit) []*batch {
	if commit.Catalog.Object(r.table.ID) != r.table { // its queries are planned again
		return batches
	}
	first := len(batches)
	span := storage.RowSpan(r.table)
	if slices.ContainsFunc(commit.DirtySpans, span.Overlaps) {
		batches = append(batches, &batch{route: r, seq: commit.Seq, unknownRows: true})
	}
	byAddress := map[address]*batch{}
	for _, w := range commit.Within(span) {
		for _, row := range [...]version{{w.Key, w.Old, -1}, {w.Key, w.Value, +1}} {
			if row.stored == nil {
				continue
			}
			at := r.classify(row.stored)
			if byAddress[at] == nil {
				byAddress[at] = &batch{route: r, address: at, seq: commit.Seq}
				batches = append(batches, byAddress[at])
			}
			byAddress[at].rows = append(byAddress[at].rows, row)
		}
	}
	for _, b := range batches[first:] {
		r.recent[b.hash] = append(r.recent[b.hash], b)
		if r.index != nil {
			r.index.follow(b, +1)
		}
		if b.unknownRows {
			r.dropIndex()
		}
	}
	return batches
}

// forget drops the oldest batch at its hash.
func (r *route) forget(b *batch) {
	recent := r.recent[b.hash]
	if len(recent) == 0 || recent[0] != b { // the route has been out of use since
		return
	}
	recent[0] = nil
	r.recent[b.hash] = recent[1:]
	if len(recent) == 1 {
		delete(r.recent, b.hash)
	}
	if r.index != nil {
		r.index.follow(b, -1)
	}
}
