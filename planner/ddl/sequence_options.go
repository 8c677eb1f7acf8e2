package ddl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// sequenceLimits holds the highest value of each type that a sequence may have. The lowest is its complement.
var sequenceLimits = map[*types.Type]int64{types.Int2: math.MaxInt16, types.Int4: math.MaxInt32, types.Int8: math.MaxInt64}

// sequenceOptions holds a statement's options by name.
type sequenceOptions map[string]*pg.DefElem

func sequenceOptionsOf(nodes []*pg.Node, more ...string) (sequenceOptions, error) {
	known := append(more, "as", "increment", "start", "restart", "maxvalue", "minvalue", "cache", "cycle")
	options := sequenceOptions{}
	for _, node := range nodes {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return nil, syntax.ErrRedundant.At(int(option.Location))
		}
		if !slices.Contains(known, option.Defname) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid sequence option %s", syntax.FeatureName(option.Defname)).
				At(int(option.Location))
		}
		options[option.Defname] = option
	}
	return options, nil
}

// read sets number to an option's value. It leaves it for an option that is absent or has none.
func (o sequenceOptions) read(name string, number *int64) error {
	arg := o[name].GetArg()
	if arg == nil {
		return nil
	}
	text := strconv.Itoa(int(arg.GetInteger().GetIval()))
	if arg.GetFloat() != nil {
		text, _ = syntax.NumberType(arg.GetFloat().Fval)
	}
	value, err := types.Int8.Parse(nil, text)
	*number = value.Int()
	return err
}

// newSequence returns a sequence with the defaults of a type, changed by options.
func newSequence(name schema.Name, t *types.Type, options sequenceOptions) (*schema.Sequence, error) {
	s := &schema.Sequence{Header: schema.Header{Name: name}, Steps: schema.Steps{Increment: 1}, Cache: 1}
	return s, options.apply(s, t)
}

// apply changes a sequence, which is new if it has no type yet, and gives it the type t.
func (o sequenceOptions) apply(s *schema.Sequence, t *types.Type) error {
	isNew := s.Type.Type == nil
	if sequenceLimits[t] == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "sequence type must be smallint, integer, or bigint")
	}
	if err := o.read("increment", &s.Increment); err != nil {
		return err
	}
	if s.Increment == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "INCREMENT must not be zero")
	}
	if err := o.applyBounds(s, t); err != nil {
		return err
	}
	if isNew {
		_, s.Start = s.Room(0)
	}
	if err := o.read("start", &s.Start); err != nil {
		return err
	}
	if err := s.Admit("START", s.Start); err != nil {
		return err
	}
	s.Counter = 0
	s.Origin = nil
	if isNew || o["restart"] != nil {
		s.Origin = &schema.Position{Last: s.Start}
		if err := o.read("restart", &s.Origin.Last); err != nil {
			return err
		}
		if err := s.Admit("RESTART", s.Origin.Last); err != nil {
			return err
		}
	}
	if o["cycle"] != nil {
		s.Cycle = o["cycle"].Arg.GetBoolean().GetBoolval()
	}
	if err := o.read("cache", &s.Cache); err != nil || s.Cache > 0 {
		return err
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "CACHE (%d) must be greater than zero", s.Cache)
}

// applyBounds moves a bound that was the limit of the old type to that of the new.
func (o sequenceOptions) applyBounds(s *schema.Sequence, t *types.Type) error {
	isNew := s.Type.Type == nil
	oldLimit := sequenceLimits[s.Type.Type]
	limit := sequenceLimits[t]
	retyped := !isNew && s.Type.Type != t
	switch atLimit := retyped && s.Max == oldLimit; {
	case atLimit || s.Increment > 0 && (isNew || o["maxvalue"] != nil):
		s.Max = limit
	case isNew || o["maxvalue"] != nil:
		s.Max = -1
	}
	switch atLimit := retyped && s.Min == ^oldLimit; {
	case atLimit || s.Increment < 0 && (isNew || o["minvalue"] != nil):
		s.Min = ^limit
	case isNew || o["minvalue"] != nil:
		s.Min = 1
	}
	s.Type.Type = t
	for _, bound := range []struct {
		name  string
		value *int64
	}{{"maxvalue", &s.Max}, {"minvalue", &s.Min}} {
		if err := o.read(bound.name, bound.value); err != nil {
			return err
		}
		if *bound.value > limit || *bound.value < ^limit {
			const message = "%s (%d) is out of range for sequence data type %s"
			return sqlerr.New(sqlerr.InvalidParameterValue, message, strings.ToUpper(bound.name), *bound.value, t)
		}
	}
	if s.Min >= s.Max {
		return sqlerr.New(sqlerr.InvalidParameterValue, "MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	}
	return nil
}
