package copyformat

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxShownText bounds the bytes of a line or a value in an error's context.
const maxShownText = 100

// Reader reads rows.
type Reader struct {
	*Format
	// Warn, if set, is told of a row that is read but looks like a mistake.
	Warn func(*sqlerr.Error)

	env   *types.Env
	table string
	in    *bufio.Reader

	line int
	// firstLine, latestLine and the count of rows serve the hints.
	firstLine, latestLine string
	begun                 bool
	rows                  int
	lineEnd               string
	buffer                []byte
	fields                []field
	// row is a value for each column, followed by whether each is to be the default.
	row []types.Value
}

// NewReader returns a Reader whose errors speak of a table.
func NewReader(format *Format, env *types.Env, table string, in io.Reader) *Reader {
	if format.Encoding != nil {
		in = format.Encoding.NewDecoder().Reader(in)
	}
	row := make([]types.Value, 2*len(format.Columns))
	return &Reader{Format: format, env: env, table: table, in: bufio.NewReaderSize(in, 64<<10), row: row}
}

func errFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}

// Each gives emit every row: its values and then, for each, whether the default is
// wanted instead. An error, also emit's, names the line.
func (r *Reader) Each(emit func([]types.Value) error) error {
	next, start := r.nextLine, r.skipHeader
	if r.Kind == Binary {
		next = r.nextTuple
		start = r.readSignature
	}
	err := start()
	for err == nil {
		r.line++
		if err = next(); err == nil {
			err = r.explainBlank(emit(r.row))
		}
		r.rows++
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return r.inContext(err, "")
}

func (r *Reader) inContext(err error, format string, args ...any) error {
	placed := *sqlerr.From(err)
	place := fmt.Sprintf("COPY %s, line %d", r.table, r.line) + fmt.Sprintf(format, args...)
	if placed.Context == "" {
		placed.Context = place
	} else if placed.Traced {
		placed.Context += "\n" + place
	}
	return &placed
}

func shown(text string) string {
	if len(text) > maxShownText {
		return strings.ToValidUTF8(text[:maxShownText], "") + "..."
	}
	return text
}

// nextText returns the next line as valid UTF-8.
func (r *Reader) nextText() (string, error) {
	line, err := r.readLine()
	switch {
	case err != nil:
		return "", err
	case line == endMarker:
		return "", io.EOF
	case r.Encoding != nil && strings.ContainsRune(line, utf8.RuneError):
		return "", sqlerr.New(sqlerr.UntranslatableCharacter, "line has a byte that is no character in encoding \"%s\"", r.Encoding)
	}
	if err := types.CheckText(line); err != nil {
		return "", sqlerr.From(err).WithHint("The data is not in UTF-8. Give its encoding, as in ENCODING 'WIN1252' or ENCODING 'UTF16'.")
	}
	r.latestLine = line
	if !r.begun {
		r.begun = true
		r.firstLine = line
	}
	return line, nil
}

const byteOrderMark = "\uFEFF"

func (r *Reader) skipHeader() error {
	if start, _ := r.in.Peek(len(byteOrderMark)); string(start) == byteOrderMark { // an error comes again at the next read
		_, _ = r.in.Discard(len(byteOrderMark))
	}
	if !r.Header {
		return nil
	}
	r.line++
	line, err := r.nextText()
	if err != nil || !r.MatchHeader {
		return err
	}
	names := r.split(line)
	if len(names) != len(r.Columns) {
		return r.explain(errFormat("wrong number of fields in header line: got %d, expected %d", len(names), len(r.Columns)), line)
	}
	for i, name := range names {
		if name.text != r.Columns[i].Name {
			const mismatch = `column name mismatch in header line field %d: got "%s", expected "%s"`
			return r.explain(errFormat(mismatch, i+1, name.text, r.Columns[i].Name), line)
		}
	}
	return nil
}

func (r *Reader) nextLine() error {
	line, err := r.nextText()
	if err != nil {
		return err
	}
	fields := r.split(line)
	if len(fields) > len(r.Columns) && (len(r.Columns) > 0 || line != "") {
		return r.inContext(r.explain(errFormat("extra data after last expected column"), line), ": \"%s\"", shown(line))
	}
	for i := range r.Columns {
		column := &r.Columns[i]
		if i == len(fields) {
			return r.inContext(r.explain(errFormat("missing data for column \"%s\"", column.Name), line), ": \"%s\"", shown(line))
		}
		isDefault := r.Default != nil && fields[i].raw == *r.Default
		r.row[i], r.row[len(r.Columns)+i] = types.Null, types.NewBool(isDefault)
		if isDefault {
			continue
		}
		r.row[i], err = r.parse(column, fields[i])
		if err != nil {
			return r.inContext(r.explain(sqlerr.From(err), line), ", column %s: \"%s\"", column.Name, shown(fields[i].text))
		}
	}
	if r.rows == 0 {
		r.warnOfHeader()
	}
	return nil
}

func (r *Reader) parse(column *Column, f field) (types.Value, error) {
	if f.raw == r.Null && !column.ForceNotNull || column.ForceNull && f.text == r.Null && f.raw != r.Null {
		return types.Null, nil
	}
	if len(f.text) != len(f.raw) { // an escape can stand for any byte
		if err := types.CheckText(f.text); err != nil {
			return types.Null, err
		}
	}
	v, err := column.Type.Parse(r.env, f.text)
	if err != nil {
		return v, err
	}
	return column.fit(v)
}

func (c *Column) fit(v types.Value) (types.Value, error) {
	if c.Modifier == types.NoModifier {
		return v, nil
	}
	return c.Type.Modifiers.Apply(v, c.Modifier, false)
}
