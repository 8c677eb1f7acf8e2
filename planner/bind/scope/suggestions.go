package scope

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// maxTypos bounds the edits between a name that does not exist and one that is suggested.
const maxTypos = 3

// withSuggestion hints at the one or two columns nearest to a name. One in another
// relation than the qualifier, which may be empty, is that much further.
func (s *Scope) withSuggestion(err *sqlerr.Error, qualifier, name string) *sqlerr.Error {
	var nearest []string
	least := maxTypos
	for level := s; level != nil; level = level.Outer {
		for _, r := range level.Relations {
			for _, column := range r.Columns {
				distance := levenshtein.ComputeDistance(column.Name, name)
				if column.Expr == nil || r.Name == "" || distance > len(name)/2 {
					continue
				}
				if qualifier != "" {
					distance += levenshtein.ComputeDistance(r.Name, qualifier)
				}
				if distance < least {
					least = distance
					nearest = nil
				}
				if distance == least {
					nearest = append(nearest, fmt.Sprintf("the column \"%s.%s\"", r.Name, column.Name))
				}
			}
		}
	}
	if len(nearest) == 0 || len(nearest) > 2 {
		return err
	}
	return err.WithHint("Perhaps you meant to reference %s.", strings.Join(nearest, " or "))
}
