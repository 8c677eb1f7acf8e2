package live

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxPlansOfShape bounds the plans that a shape keeps for new queries. They differ in
// the literals that they pin.
const maxPlansOfShape = 16

// These estimate the memory of a query's plans.
const plansSize, plannedColumnSize, plannedLiteralSize = 4 << 10, 1 << 10, 640

// shape is what queries that differ only in constants share.
type shape struct {
	// Query is any of them.
	*Query
	key shapeKey
	// subscriptions counts the dormant too.
	subscriptions int
	queries       map[constants]*query
	// watching is its tables while it has queries, and redefined the last commit that changed any.
	watching  []schema.Object
	redefined int64

	planning sync.Mutex
	plans    []*compiled
}

type (
	shapeKey  [sha256.Size]byte
	constants string
)

// divide returns what a query shares with others, and its literals, which it does not.
func (q *Query) divide() (shapeKey, []parser.Literal) {
	shared, literals := *q, []parser.Literal(nil)
	if statement, err := q.statement(); err == nil && statement.Shape != "" {
		shared.Text = statement.Shape
		literals = statement.Literals
	}
	shared.Params = make([]Param, len(q.Params))
	for i, param := range q.Params {
		shared.Params[i].Type = param.Type
	}
	encoded, _ := json.Marshal(&shared) // it has no value that JSON cannot hold
	return sha256.Sum256(encoded), literals
}

func constantsOf(q *Query, literals []parser.Literal) constants {
	var key []byte
	for _, literal := range literals {
		key = append(binary.AppendUvarint(key, uint64(len(literal.Text))), literal.Text...)
	}
	for _, param := range q.Params {
		key = append(key, param.Value...)
	}
	return constants(key)
}

// shapeFor counts one more subscription to q, whose lists it replaces with the shape's equal ones.
func (e *Engine) shapeFor(key shapeKey, q *Query) *shape {
	s := e.shapes[key]
	if s == nil {
		s = &shape{Query: q, key: key, queries: map[constants]*query{}}
		e.shapes[key] = s
	}
	s.subscriptions++
	q.SearchPath = s.SearchPath
	q.Bindings = s.Bindings
	q.Meanings = s.Meanings
	q.Columns = s.Columns
	return s
}

func (e *Engine) releaseShape(s *shape) {
	s.subscriptions--
	if s.subscriptions == 0 {
		delete(e.shapes, s.key)
	}
}

// compiled is a query's plans. Only users changes.
type compiled struct {
	whole *executor.Program
	// flow is nil if the query can only be re-evaluated.
	flow *incremental.Program
	zone *time.Location
	// bound is what the query's tables were in whole.Catalog.
	bound []schema.Object
	// pinned gives the text of each literal that the plans depend on.
	pinned map[int]string

	// bytes is recorded while any query uses the plans.
	bytes int
	users atomic.Int64
}

// use counts a query that starts (+1) or ceases (-1) to use plans, which may be nil.
func (c *compiled) use(budget *incremental.Budget, sign int) {
	if c != nil && c.users.Add(int64(sign)) == int64(max(sign, 0)) {
		budget.Grow(sign * c.bytes)
	}
}

// suits reports whether a catalog defines all of the shape's tables as the plans' did.
func (s *shape) suits(c *compiled, catalog *schema.Catalog) bool {
	return catalog == c.whole.Catalog || !s.NamesTypes && slices.Equal(c.bound, s.tables(catalog))
}

func (c *compiled) serves(literals []parser.Literal) bool {
	for i, text := range c.pinned {
		if i < len(literals) && literals[i].Text != text {
			return false
		}
	}
	return true
}

// plansFor returns the plans of one of a shape's queries. It needs no mutex.
func (e *Engine) plansFor(s *shape, q *Query, literals []parser.Literal, catalog *schema.Catalog) (*compiled, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	for _, c := range slices.Backward(s.plans) {
		if c.serves(literals) && s.suits(c, catalog) {
			return c, nil
		}
	}
	request, err := q.request(catalog)
	if err != nil {
		return nil, err
	}
	whole, err := q.plan(request)
	if err != nil {
		return nil, err
	}
	maintained, err := planner.Incremental(request)
	if err != nil {
		return nil, err
	}
	c := &compiled{whole: e.executor.Compile(whole), zone: request.Env.Zone, bound: s.tables(catalog), pinned: map[int]string{}}
	c.bytes = plansSize + maintained.Plan.Columns*plannedColumnSize + len(whole.Literals)*plannedLiteralSize
	if maintained.Flow != nil {
		c.flow = e.changes.Compile(maintained.Plan, maintained.Flow)
	}
	for _, i := range slices.Concat(whole.Pinned, maintained.Plan.Pinned) {
		c.pinned[i] = request.Statement.Literals[i].Text
	}
	if !whole.Transient {
		s.plans = append(slices.Delete(s.plans, 0, max(0, len(s.plans)+1-maxPlansOfShape)), c)
	}
	return c, nil
}

func (q *Query) statement() (*parser.Statement, error) {
	statements, err := parser.Split(q.Text)
	if err != nil {
		return nil, err
	}
	return statements[0], nil
}

func (q *Query) request(catalog *schema.Catalog) (planner.Request, error) {
	statement, err := q.statement()
	zone, _, zoneErr := types.LoadZone(q.TimeZone)
	request := planner.Request{
		Statement: statement, Catalog: catalog, Database: q.Database,
		SearchPath: q.SearchPath, Env: new(q.Env(zone)), Bindings: q.Bindings, Meanings: q.Meanings, Rights: q.rights(catalog),
	}
	for _, param := range q.Params {
		request.Params = append(request.Params, param.Type.Type)
	}
	return request, cmp.Or(err, zoneErr)
}

func (q *Query) plan(request planner.Request) (*plan.Plan, error) {
	p, err := planner.Live(request)
	if err == nil {
		err = p.Authorize(request.Rights)
	}
	if err != nil {
		return nil, err
	}
	if len(q.Columns) != len(p.Result) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "the number of columns has changed since the subscription was made").
			WithDetail("It was restored without the relations that it reads, or it expands a whole row that has changed.").
			WithHint("Subscribe again.")
	}
	for i, column := range q.Columns {
		if now := p.Result[i].Type; !types.Same(now, column.Type.Type) {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "the type of column \"%s\" has changed since the subscription was made", column.Name).
				WithDetail("It was %s, and is %s as now defined.", column.Type.Type, now).WithHint("Subscribe again.")
		}
	}
	return p, nil
}

// RunsIn reports whether a catalog has the tables and columns to which the query was bound.
func (q *Query) RunsIn(catalog *schema.Catalog) bool {
	for i, table := range q.tables(catalog)[:len(q.Bindings)] {
		if table == nil || table.Head().ID != q.Bindings[i].Table.ID {
			return false
		}
		for _, bound := range q.Bindings[i].Columns {
			if slices.ContainsFunc(schema.ColumnsOf(table), func(c schema.Column) bool { return c.Name == bound.Name && c.ID != bound.ID }) {
				return false
			}
		}
	}
	request, err := q.request(catalog)
	if err == nil {
		_, err = q.plan(request)
	}
	return err == nil
}
