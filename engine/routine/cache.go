package routine

import (
	"slices"

	"github.com/eddydb/eddy/engine/interpreter"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// MaxCachedBytes bounds the compiled bodies of one session. When they pass it, or the budget, all are dropped.
	MaxCachedBytes = 64 << 20
	// A compiled body with its plans is taken to have bodyOverhead bytes, and bytesPerCharacter more for each of its source.
	bodyOverhead, bytesPerCharacter = 4 << 10, 100
)

// cache has the compiled bodies of the routines that have been called.
type cache struct {
	byRoutine map[schema.ID][]*compiled
	memory    memory.Account
	last      lastCall
}

// lastCall spares the lookup for a function that is called on row after row.
type lastCall struct {
	call *functions.RoutineCall
	body
}

// compiled is a body for one version of a routine and one set of types.
type compiled struct {
	body
	routine    *schema.Routine
	parameters []*types.Type
	result     *types.Type
	collation  types.Collation
}

func sizeOf(routine *schema.Routine) int {
	length := len(routine.Body)
	if routine.Standard != nil {
		length = len(routine.Standard.Query)
	}
	return bodyOverhead + bytesPerCharacter*length
}

// get returns the body of the routine that a call runs, and compiles it if it must.
func (k *cache) get(c *spi.Call, parameters []*types.Type, result *types.Type, collation types.Collation) (body, error) {
	routine := c.Routine
	hasTypes := func(known *compiled) bool {
		return known.result == result && known.collation == collation && slices.Equal(known.parameters, parameters)
	}
	for _, known := range k.byRoutine[routine.ID] {
		if known.routine == routine && hasTypes(known) && known.HoldsIn(c.Context) {
			return known.body, nil
		}
	}
	body, err := compile(c, signatureOf(routine, parameters, result, collation))
	if err != nil {
		return nil, err
	}
	variants := slices.DeleteFunc(k.byRoutine[routine.ID], func(known *compiled) bool {
		outdated := known.routine != routine || hasTypes(known)
		if outdated {
			k.memory.Shrink(sizeOf(known.routine))
		}
		return outdated
	})
	if size := sizeOf(routine); k.memory.Used()+size > MaxCachedBytes || !k.memory.TryGrow(size) {
		k.clear()
		k.memory.Record(size) // a call on many rows needs it, and the next body takes its place
		variants = nil
	}
	if k.byRoutine == nil {
		k.byRoutine = map[schema.ID][]*compiled{}
	}
	k.byRoutine[routine.ID] = append(variants, &compiled{body, routine, slices.Clone(parameters), result, collation})
	return body, nil
}

func (k *cache) clear() {
	k.byRoutine = nil
	k.last = lastCall{}
	k.memory.Release()
}

func compile(c *spi.Call, signature spi.Signature) (body, error) {
	if signature.Routine.Language == schema.LanguagePLpgSQL {
		return interpreter.Compile(c, signature, interpreter.Calling)
	}
	return compileSQL(signature)
}

// signatureOf adds what a routine declares to the types of a call. Those of a trigger's call stand for no parameters.
func signatureOf(routine *schema.Routine, parameters []*types.Type, result *types.Type, collation types.Collation) spi.Signature {
	call := functions.RoutineCall{Routine: routine, Parameters: parameters, Collation: collation}
	signature := spi.Signature{Routine: routine, Parameters: call.ParameterTypes(), Result: schema.PlainType(result), Collation: collation}
	signature.Result.Domain = routine.Result.Domain
	return signature
}

// sampleSignature is that of a call in which each polymorphic type is integer.
func sampleSignature(routine *schema.Routine) spi.Signature {
	sample := func(declared schema.DeclaredType) *types.Type {
		switch t := declared.Type.Type; {
		case t.Family() == nil:
			return t
		case t.IsArrayPlaceholder():
			return types.Int4.Array
		}
		return types.Int4
	}
	var parameters []*types.Type
	var outputs []types.Field
	for _, parameter := range routine.Parameters {
		parameters = append(parameters, sample(parameter.DeclaredType))
		if parameter.Mode.IsOutput() {
			outputs = append(outputs, types.NewField(parameter.ColumnName(len(outputs)), sample(parameter.DeclaredType)))
		}
	}
	if routine.ReturnsOutputs() {
		return signatureOf(routine, parameters, types.RecordOf(outputs), "")
	}
	return signatureOf(routine, parameters, sample(routine.Result), "")
}
