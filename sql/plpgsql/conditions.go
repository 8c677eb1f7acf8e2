package plpgsql

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// conditionList has a line for each of PostgreSQL's errors: its SQLSTATE and its name. A few names have two codes.
//
//go:embed conditions.txt
var conditionList string

var conditions = sync.OnceValue(func() map[string][]sqlerr.Code {
	byName := map[string][]sqlerr.Code{}
	for line := range strings.Lines(conditionList) {
		code, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		byName[name] = append(byName[name], sqlerr.Code(code))
	}
	return byName
})

// others stands for WHEN OTHERS among the conditions of a Handler.
const others sqlerr.Code = ""

func codesNamed(name string) ([]sqlerr.Code, error) {
	codes := conditions()[name]
	if codes == nil {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "unrecognized exception condition \"%s\"", name)
	}
	return codes, nil
}

func isSQLState(text string) bool {
	return len(text) == 5 && strings.Trim(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// CodeOf returns the code that RAISE gives for a condition's name or a SQLSTATE.
func CodeOf(condition string) (sqlerr.Code, error) {
	if isSQLState(condition) {
		return sqlerr.Code(condition), nil
	}
	codes, err := codesNamed(condition)
	if err != nil {
		return "", err
	}
	return codes[0], nil
}

// Catches reports whether the handler takes errors with a code. A condition that ends in 000 stands for its whole class.
func (h *Handler) Catches(code sqlerr.Code) bool {
	return slices.ContainsFunc(h.Conditions, func(condition sqlerr.Code) bool {
		if condition == others {
			return code != sqlerr.QueryCanceled && code != sqlerr.AssertFailure
		}
		return condition == code || condition == code[:2]+"000"
	})
}
