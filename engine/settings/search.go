package settings

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func searchDefinitions() []definition {
	threshold := func(name string, field func(*types.Search) *float64) definition {
		apply := func(v *Values, name, value string) (string, error) {
			fraction, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
			if inRange := 0 <= fraction && fraction <= 1; err != nil || !inRange {
				return "", errInvalid(name, value).WithHint("It is a number from 0 to 1.")
			}
			*field(&v.Search) = fraction
			return fmt.Sprintf("%.6g", fraction), nil
		}
		return definition{"pg_trgm." + name + "_threshold", fmt.Sprint(*field(&types.DefaultSearch)), apply, silent}
	}
	return []definition{
		{"default_text_search_config", schema.PGCatalog + "." + types.DefaultSearch.Configuration, applySearchConfiguration, silent},
		threshold("similarity", func(s *types.Search) *float64 { return &s.Similarity }),
		threshold("word_similarity", func(s *types.Search) *float64 { return &s.WordSimilarity }),
		threshold("strict_word_similarity", func(s *types.Search) *float64 { return &s.StrictWordSimilarity }),
	}
}

func applySearchConfiguration(v *Values, name, value string) (string, error) {
	if textsearch.ConfigurationType.NeedsCatalog(value) && !strings.HasPrefix(value, schema.PGCatalog+".") {
		v.Search.Configuration = value // a user's, which is looked up when it is used
		return value, nil
	}
	configuration, err := textsearch.ConfigurationType.Parse(nil, value)
	if err != nil {
		return "", errInvalid(name, value)
	}
	v.Search.Configuration = textsearch.ConfigurationType.Text(nil, configuration)
	return schema.PGCatalog + "." + v.Search.Configuration, nil
}
