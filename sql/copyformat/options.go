package copyformat

import (
	"strings"

	"golang.org/x/text/encoding"

	"github.com/eddydb/eddy/sql/charset"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Kind is a format.
type Kind uint8

// The formats.
const (
	Text Kind = iota
	CSV
	Binary
)

// Format is all that decides how rows are written down.
type Format struct {
	Kind                     Kind
	Delimiter, Quote, Escape byte
	Null                     string
	// Default, if not nil, stands for a column's default.
	Default *string
	// Header makes the first line the columns' names, which with MatchHeader must be right.
	Header, MatchHeader bool
	// Encoding is nil for UTF-8.
	Encoding encoding.Encoding
	Columns  []Column
}

// Column is one field of each row.
type Column struct {
	Name     string
	Type     *types.Type
	Modifier types.Modifier
	// These are the options of CSV.
	ForceQuote, ForceNotNull, ForceNull bool
}

// New returns a format with its default options.
func New(kind Kind, columns []Column) *Format {
	if kind == CSV {
		return &Format{Kind: kind, Delimiter: ',', Quote: '"', Escape: '"', Columns: columns}
	}
	return &Format{Kind: kind, Delimiter: '\t', Null: `\N`, Columns: columns}
}

// Check refuses options under which a row could not be read back.
func (f *Format) Check() error {
	invalid := func(message string) error { return sqlerr.New(sqlerr.InvalidParameterValue, "%s", message) }
	switch {
	case f.Delimiter == '\n' || f.Delimiter == '\r':
		return invalid("COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(f.Null, "\r\n"):
		return invalid("COPY null representation cannot use newline or carriage return")
	case f.Kind == Text && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, f.Delimiter) >= 0:
		return invalid(`COPY delimiter cannot be "` + string(f.Delimiter) + `"`)
	case f.Kind == CSV && f.Delimiter == f.Quote:
		return invalid("COPY delimiter and quote must be different")
	case strings.IndexByte(f.Null, f.Delimiter) >= 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY delimiter must not appear in the NULL specification")
	case f.Kind == CSV && strings.IndexByte(f.Null, f.Quote) >= 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "CSV quote character must not appear in the NULL specification")
	case f.Default != nil && *f.Default == f.Null:
		return sqlerr.New(sqlerr.FeatureNotSupported, "NULL specification and DEFAULT specification cannot be the same")
	}
	return nil
}

// EncodingNamed returns one of PostgreSQL's encodings, or nil for UTF-8.
func EncodingNamed(name string) (encoding.Encoding, error) {
	found, known := charset.Named(name)
	if !known {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument to option \"encoding\" must be a valid encoding name")
	}
	return found, nil
}

// signature starts the binary format. Flags and the length of an extension follow it.
const signature = "PGCOPY\n\xff\r\n\x00"
