package plancache

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
)

// The cache keeps this many shapes, and for each this many plans that differ in the literals they pin or in their policies.
const (
	maxCachedShapes   = 2048
	maxCachedVariants = 8
)

// Cache is safe for concurrent use.
type Cache struct {
	executor   *executor.Executor
	shapes     *lru.Cache[key, []variant]
	subscribes *lru.Cache[subscribeKey, *executor.Program]
	planned    atomic.Int64
}

// key is what must be equal for two statements to share a plan.
type key struct {
	shape      string
	database   schema.ID
	searchPath string
	params     string
	switches   plan.Switches
}

// variant is a plan, and the texts of the literals on whose values it depends.
type variant struct {
	program *executor.Program
	pinned  []string
}

// New returns an empty Cache.
func New(e *executor.Executor) *Cache {
	shapes, _ := lru.New[key, []variant](maxCachedShapes) // fails only for a size of zero
	subscribes, _ := lru.New[subscribeKey, *executor.Program](maxCachedShapes)
	return &Cache{executor: e, shapes: shapes, subscribes: subscribes}
}

// Planned counts the times that a statement has had to be planned.
func (c *Cache) Planned() int64 { return c.planned.Load() }

// Program returns the program for a statement, and plans it only if it must.
func (c *Cache) Program(request planner.Request) (*executor.Program, error) {
	if request.Body != nil {
		return c.Compile(request, planner.Plan)
	}
	statement := request.Statement
	key := keyOf(request)
	variants, _ := c.shapes.Get(key)
	for _, v := range variants {
		if v.serves(statement) && request.Suits(v.program.Plan) {
			return v.program, nil
		}
	}
	program, err := c.Compile(request, planner.Plan)
	if err != nil {
		return nil, err
	}
	if statement.Shape != "" && !program.Transient {
		c.shapes.Add(key, withVariant(variants, request, program))
	}
	return program, nil
}

// Compile makes a program that the cache does not keep. Its plan knows in which catalogs it holds.
func (c *Cache) Compile(request planner.Request, planWith func(planner.Request) (*plan.Plan, error)) (*executor.Program, error) {
	p, err := planRecording(request, planWith)
	c.planned.Add(1)
	if err != nil {
		return nil, err
	}
	return c.executor.Compile(p), nil
}

// withVariant returns a new list, with a program in place of those that are outdated or, if it is full, of the oldest.
func withVariant(variants []variant, request planner.Request, program *executor.Program) []variant {
	added := variant{program: program}
	for _, i := range program.Pinned {
		added.pinned = append(added.pinned, request.Statement.Literals[i].Text)
	}
	isOutdated := func(v variant) bool { return !request.SuitsSomeRole(v.program.Plan) }
	variants = slices.DeleteFunc(slices.Clone(variants), isOutdated)
	if len(variants) == maxCachedVariants {
		variants = variants[1:]
	}
	return append(variants, added)
}

// CheckSyntax parses a statement, unless the cache shows that it would succeed.
func (c *Cache) CheckSyntax(request planner.Request) error {
	variants, _ := c.shapes.Peek(keyOf(request))
	if slices.ContainsFunc(variants, func(v variant) bool { return v.serves(request.Statement) }) {
		return nil
	}
	_, err := request.Statement.Parse()
	return err
}

func keyOf(request planner.Request) key {
	var params []byte
	for _, t := range request.Params {
		if t != nil {
			params = strconv.AppendUint(params, uint64(t.OID), 10)
		}
		params = append(params, ',')
	}
	for _, domain := range request.ParamDomains {
		params = strconv.AppendUint(params, uint64(domain), 10)
		params = append(params, ';')
	}
	for _, table := range request.Transitions {
		params = strconv.AppendQuote(params, table.Name)
		params = strconv.AppendUint(params, uint64(table.RowType.OID), 10)
	}
	return key{
		shape:      request.Statement.Shape,
		database:   request.Database,
		searchPath: strings.Join(request.SearchPath, "\x00"),
		params:     string(params),
		switches:   request.Switches,
	}
}

func (v variant) serves(statement *parser.Statement) bool {
	return slices.EqualFunc(v.program.Pinned, v.pinned, func(i int, text string) bool { return statement.Literals[i].Text == text })
}
