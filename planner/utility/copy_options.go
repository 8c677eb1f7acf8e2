package utility

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func copyFormat(stmt *pg.CopyStmt, columns []copyformat.Column) (*copyformat.Format, error) {
	format, given := copyformat.New(copyformat.Text, columns), map[string]bool{}
	for _, node := range stmt.Options {
		option := node.GetDefElem()
		if given[option.Defname] {
			return nil, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(int(option.Location))
		}
		given[option.Defname] = true
		if option.Defname != "format" {
			continue
		}
		kindNames := []string{copyformat.Text: "text", copyformat.CSV: "csv", copyformat.Binary: "binary"}
		kind := slices.Index(kindNames, syntax.OptionText(option))
		if kind < 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "COPY format \"%s\" not recognized", syntax.OptionText(option)).
				At(int(option.Location))
		}
		format = copyformat.New(copyformat.Kind(kind), columns)
	}
	for _, node := range stmt.Options {
		if err := applyCopyOption(format, node.GetDefElem(), stmt.IsFrom); err != nil {
			return nil, err
		}
	}
	if !given["escape"] {
		format.Escape = format.Quote
	}
	if format.Kind == copyformat.Binary {
		format.Encoding = nil
	}
	return format, format.Check()
}

func applyCopyOption(f *copyformat.Format, option *pg.DefElem, in bool) (err error) {
	name, text := option.Defname, syntax.OptionText(option)
	if err := checkCopyOption(f.Kind, name, in); err != nil {
		return err
	}
	switch name {
	case "format":
	case "freeze": // no row needs it
		_, err = syntax.OptionBool(option)
	case "null":
		f.Null = text
	case "default":
		f.Default = &text
	case "encoding":
		f.Encoding, err = copyformat.EncodingNamed(text)
	case "header":
		f.MatchHeader = strings.EqualFold(text, "match")
		if f.MatchHeader && !in {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot use \"match\" with HEADER in COPY TO")
		}
		f.Header = true
		if !f.MatchHeader {
			f.Header, err = syntax.OptionBool(option)
		}
		if f.Header && f.Kind == copyformat.Binary {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
		}
	case "delimiter", "quote", "escape":
		if len(text) != 1 {
			return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s must be a single one-byte character", name)
		}
		*map[string]*byte{"delimiter": &f.Delimiter, "quote": &f.Quote, "escape": &f.Escape}[name] = text[0]
	case "force_quote", "force_not_null", "force_null":
		return forceColumns(f.Columns, option)
	default:
		return sqlerr.New(sqlerr.SyntaxError, "option \"%s\" not recognized", name).At(int(option.Location))
	}
	return err
}

// checkCopyOption refuses an option that the format or the direction has no use for.
func checkCopyOption(kind copyformat.Kind, name string, in bool) error {
	spaced := strings.ReplaceAll(name, "_", " ")
	switch forces := strings.HasPrefix(name, "force_"); {
	case kind == copyformat.Binary && (name == "delimiter" || name == "null" || name == "default"):
		return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
	case kind != copyformat.CSV && (forces || name == "quote" || name == "escape"):
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s available only in CSV mode", spaced)
	case in && name == "force_quote":
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY force quote only available using COPY TO")
	case !in && (forces && name != "force_quote" || name == "default"):
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s only available using COPY FROM", spaced)
	}
	return nil
}

func forceColumns(columns []copyformat.Column, option *pg.DefElem) error {
	all, names := option.Arg.GetAStar() != nil, syntax.Words(option.Arg.GetList().GetItems())
	if !all && len(names) == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "argument to option \"%s\" must be a list of column names", option.Defname).
			At(int(option.Location))
	}
	for _, name := range names {
		if !slices.ContainsFunc(columns, func(c copyformat.Column) bool { return c.Name == name }) {
			return scope.UndefinedColumn(name)
		}
	}
	for i := range columns {
		c := &columns[i]
		forced := all || slices.Contains(names, c.Name)
		switch option.Defname {
		case "force_quote":
			c.ForceQuote = forced
		case "force_not_null":
			c.ForceNotNull = forced
		case "force_null":
			c.ForceNull = forced
		}
	}
	return nil
}
