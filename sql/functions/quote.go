package functions

import (
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	quoting := func(quote func(string) string) Scalar {
		return func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewString(quote(args[0].Str())), nil
		}
	}
	register(
		pure("quote_ident", takes(types.Text), types.Text, quoting(parser.QuoteIdentifier)),
		pure("quote_literal", takes(types.Text), types.Text, quoting(parser.QuoteLiteral)),
	)
}
