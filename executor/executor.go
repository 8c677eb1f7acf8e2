package executor

import (
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The plan cache keeps this many shapes, and for each this many plans that
// differ in the literals they pin.
const (
	maxCachedShapes   = 2048
	maxCachedVariants = 4
)

// Executor prepares statements. It is safe for concurrent use.
type Executor struct {
	sortMemory int
	cache      *lru.Cache[cacheKey, []variant]
	views      map[schema.ID]ViewSource
}

// ViewSource yields the rows of a built-in view that has no query.
type ViewSource func(ctx *functions.Context, emit func([]types.Value) error) error

type cacheKey struct {
	shape      string
	database   schema.ID
	searchPath string
	params     string
	switches   plan.Switches
}

type variant struct {
	program *Program
	pinned  []string // the texts of program.Pinned
}

// New returns an Executor in which a sort moves to disk what passes sortMemory bytes.
func New(sortMemory int) *Executor {
	cache, _ := lru.New[cacheKey, []variant](maxCachedShapes) // fails only for a size of zero
	return &Executor{cache: cache, sortMemory: min(sortMemory, MaxQueryMemory/4), views: map[schema.ID]ViewSource{}}
}

// ServeView gives a built-in view its rows. It must be called before any Prepare.
func (e *Executor) ServeView(view *schema.View, source ViewSource) { e.views[view.ID] = source }

// Prepare returns the program for a statement: from the cache, without parsing,
// if one of its shape has been planned against the same catalog.
func (e *Executor) Prepare(request planner.Request) (*Program, error) {
	statement := request.Statement
	key := keyOf(request)
	variants, _ := e.cache.Get(key)
	for _, v := range variants {
		if v.serves(statement) && request.Suits(v.program.Plan) {
			return v.program, nil
		}
	}
	p, err := planner.Plan(request)
	if err != nil {
		return nil, err
	}
	program := e.Compile(p)
	if statement.Shape != "" && !p.Transient {
		added := variant{program: program}
		for _, i := range p.Pinned {
			added.pinned = append(added.pinned, statement.Literals[i].Text)
		}
		variants = slices.DeleteFunc(slices.Clone(variants), func(v variant) bool { return !request.Suits(v.program.Plan) })
		e.cache.Add(key, append(variants[max(0, len(variants)+1-maxCachedVariants):], added))
	}
	return program, nil
}

// CheckSyntax parses a statement, unless the cache shows that it would succeed.
func (e *Executor) CheckSyntax(request planner.Request) error {
	variants, _ := e.cache.Peek(keyOf(request))
	if slices.ContainsFunc(variants, func(v variant) bool { return v.serves(request.Statement) }) {
		return nil
	}
	_, err := request.Statement.Parse()
	return err
}

func keyOf(request planner.Request) cacheKey {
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
	return cacheKey{request.Statement.Shape, request.Database, strings.Join(request.SearchPath, "\x00"), string(params), request.Switches}
}

func (v variant) serves(statement *parser.Statement) bool {
	return slices.EqualFunc(v.program.Pinned, v.pinned, func(i int, text string) bool { return statement.Literals[i].Text == text })
}
