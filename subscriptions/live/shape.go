package live

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"sync"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
)

// shape is what queries that differ only in constants and settings share.
type shape struct {
	// Query is the first of them. Its constants are not used.
	*Query
	key shapeKey
	// subscriptions counts the dormant too.
	subscriptions int
	queries       map[queryKey]*query
	// dependencies, and the lookups in the catalog that found them, are set while it has queries.
	dependencies dependencies
	lookups      []schema.Key
	// redefined is the last commit that changed its dependencies.
	redefined int64

	// planning is held while one of its queries is planned, so that the others wait for those plans.
	planning sync.Mutex
	plans    planCache
}

type (
	shapeKey  [sha256.Size]byte
	constants string
)

// fingerprint returns the key of the query's shape, and the literals that the key leaves out.
func (q *Query) fingerprint() (shapeKey, []parser.Literal) {
	shared := *q
	shared.Settings = nil
	var literals []parser.Literal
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
		s = &shape{Query: q, key: key, queries: map[queryKey]*query{}}
		e.shapes[key] = s
		e.budget.Grow(s.size())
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
		s.plans.close(e.budget)
		e.budget.Grow(-s.size())
	}
}

// These estimate the memory of a shape without its plans, and of each relation and column that it names.
const shapeSize, relationSize, columnSize = 1280, 512, 48

func (s *shape) size() int {
	size := shapeSize + len(s.Columns)*columnSize
	for _, binding := range s.Bindings {
		size += relationSize + len(binding.Columns)*columnSize
	}
	return size
}
