package web

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions/live"
)

// ordering is a query's text, and what to put before and after that for the same rows and columns in another order.
type ordering struct{ before, query, after string }

// sorted orders a query by one column. That is numbered from 1, and negated for a descending order.
// A type without an order goes by its text.
func sorted(query *live.Query, sort scalar) (*ordering, error) {
	digits, descending := strings.CutPrefix(string(sort), "-")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 || number > len(query.Columns) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot sort by \"%s\"", sort).
			WithHint("Give a column's number, from 1 to %d, or its negative for a descending order.", len(query.Columns))
	}
	// The columns go by number, as their names may repeat.
	var aliases, outputs []string
	for i, column := range query.Columns {
		alias := fmt.Sprintf("c%d", i+1)
		aliases = append(aliases, alias)
		outputs = append(outputs, "q."+alias+" AS "+parser.QuoteIdentifier(column.Name))
	}
	key := "q." + aliases[number-1]
	if !query.Columns[number-1].Type.Ordered {
		key += "::text"
	}
	if descending {
		key += " DESC"
	}
	return &ordering{
		before: fmt.Sprintf("SELECT %s FROM (", strings.Join(outputs, ", ")),
		query:  query.Text, // the parser has cut any semicolon or comment off its end
		after:  fmt.Sprintf(") q (%s) ORDER BY %s", strings.Join(aliases, ", "), key),
	}, nil
}
