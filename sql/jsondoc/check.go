package jsondoc

import (
	"encoding/json"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// MaxJSONDepth bounds the nesting of arrays and objects. It must not exceed
	// the bound of encoding/json.
	MaxJSONDepth = 10_000
	// MaxSize bounds the bytes of a document. It is that of any other value.
	MaxSize = 256 << 20
)

var (
	errTooDeep  = sqlerr.New(sqlerr.StatementTooComplex, "json is nested more than %d levels deep", MaxJSONDepth)
	errTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large").
			WithDetail("A value may have at most %d bytes.", MaxSize)
)

func invalidSyntax() *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json")
}

// Check refuses text that is not JSON, or is past a limit.
func Check(text string) error {
	if err := CheckLimits(text); err != nil {
		return err
	}
	if data := []byte(text); !json.Valid(data) {
		return invalidSyntax().WithDetail("The text is not JSON: %v.", json.Unmarshal(data, new(json.RawMessage)))
	}
	return nil
}

// CheckLimits refuses text that is too long or nested too deeply. Whoever puts
// one document inside another calls it, as walks through a Value recurse.
func CheckLimits(text string) error {
	switch {
	case len(text) > MaxSize:
		return errTooLarge
	case len(text) <= MaxJSONDepth:
		return nil
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
			if depth > MaxJSONDepth {
				return errTooDeep
			}
		case ']', '}':
			depth--
		}
	}
	return nil
}

// HasDuplicateKey finds a key that an object at any level has twice.
func (v Value) HasDuplicateKey() bool {
	switch v = v.Outlined(); v.Kind() {
	case Array:
		for element := range v.Elements() {
			if element.HasDuplicateKey() {
				return true
			}
		}
	case Object:
		seen := map[string]bool{}
		for key, part := range v.Members() {
			name := key.Unquoted()
			if seen[name] || part.HasDuplicateKey() {
				return true
			}
			seen[name] = true
		}
	}
	return false
}
