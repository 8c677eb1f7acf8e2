package copyformat

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// A file that was not saved for COPY is refused, as PostgreSQL refuses it. The hints here name the likely cause and its cure.

const removeTitle = "Remove the lines above the header: the HEADER option skips only one."

// otherDelimiters are those that spreadsheets write, with their names and their spellings in SQL.
var otherDelimiters = []struct {
	character     byte
	name, literal string
}{
	{';', "semicolons", "';'"},
	{'\t', "tabs", `E'\t'`},
	{',', "commas", "','"},
	{'|', "vertical bars", "'|'"},
}

// explain adds a hint if the line shows a likely cause of err.
func (r *Reader) explain(err *sqlerr.Error, line string) *sqlerr.Error {
	for _, diagnose := range []func(string) string{r.hintTitle, r.hintBlank, r.hintDelimiter, r.hintHeader, r.hintColumns} {
		if hint := diagnose(line); hint != "" {
			return err.WithHint("%s", hint)
		}
	}
	return err
}

// explainBlank adds a hint to the error, which may be nil, of storing a blank line as a row of NULLs.
func (r *Reader) explainBlank(err error) error {
	if !sqlerr.Is(err, sqlerr.NotNullViolation) || r.Kind == Binary || !r.isBlank(r.latestLine) {
		return err
	}
	return r.explain(sqlerr.From(err), r.latestLine)
}

// hintTitle looks at the first line, which the HEADER option may have skipped, until a row has been read.
func (r *Reader) hintTitle(string) string {
	switch {
	case r.rows > 0 || len(r.Columns) < 2:
		return ""
	case r.isBlank(r.firstLine) && r.Header:
		return "The file starts with a blank line, which the HEADER option took for the header. Remove the blank lines."
	case r.isTitle(r.firstLine):
		return fmt.Sprintf(`Line 1 ("%s") looks like a title row. %s`, shown(r.firstLine), removeTitle)
	}
	return ""
}

func (r *Reader) hintBlank(line string) string {
	if !r.isBlank(line) {
		return ""
	}
	return "The line is empty, and COPY reads every line as a row. Remove the blank lines, also at the end of the file."
}

func (r *Reader) hintDelimiter(line string) string {
	if r.count(line, r.Delimiter) == len(r.Columns) && r.count(r.firstLine, r.Delimiter) == len(r.Columns) && r.rows > 0 {
		return ""
	}
	for _, other := range otherDelimiters {
		fields := r.count(line, other.character)
		if other.character != r.Delimiter && fields > 1 && fields >= len(r.Columns) {
			return fmt.Sprintf("The fields seem to be separated by %s. Use the option DELIMITER %s.", other.name, other.literal)
		}
	}
	return ""
}

func (r *Reader) hintHeader(string) string {
	switch {
	case !slices.ContainsFunc(r.fields, r.namesColumn):
		return ""
	case r.line == 1 && r.Header:
		return ""
	case r.line == 1:
		return "The line looks like a header. Use the HEADER option to skip it."
	case r.rows > 0:
		return "The line looks like a header. Remove it, or any title rows above it: the HEADER option skips only the first line."
	}
	return "The line looks like a header under a title row. " + removeTitle
}

// hintColumns compares the file's columns with those that COPY expects.
func (r *Reader) hintColumns(line string) string {
	delimiter := string(r.Delimiter)
	if strings.HasSuffix(line, delimiter) && r.count(line, r.Delimiter) == len(r.Columns)+1 {
		return "The line ends with a delimiter, which starts one more field. Remove it from each line."
	}
	if !r.Header || r.rows > 0 {
		return ""
	}
	misplaced := r.count(r.firstLine, r.Delimiter) != len(r.Columns)
	for i, name := range strings.SplitN(r.firstLine, delimiter, len(r.Columns)) {
		position := r.columnNamed(strings.Trim(name, string(r.Quote)))
		misplaced = misplaced || position >= 0 && position != i
	}
	if !misplaced {
		return ""
	}
	return fmt.Sprintf(`The header ("%s") has other columns than COPY expects, or another order. `+
		"COPY goes by position: list the file's columns in brackets after the table's name.", shown(r.firstLine))
}

// columnNamed returns a position, or -1.
func (r *Reader) columnNamed(name string) int {
	return slices.IndexFunc(r.Columns, func(c Column) bool { return strings.EqualFold(strings.TrimSpace(name), c.Name) })
}

func (r *Reader) namesColumn(f field) bool { return r.columnNamed(f.text) >= 0 }

// warnOfHeader tells of a header under a title row that has been read as the first row, since every column took its text.
func (r *Reader) warnOfHeader() {
	isData := func(f field) bool { return !r.namesColumn(f) }
	if r.Warn != nil && r.Header && len(r.Columns) > 1 && r.isTitle(r.firstLine) && !slices.ContainsFunc(r.fields, isData) {
		warning := sqlerr.New(sqlerr.Warning, "line %d looks like a header under a title row, and is loaded as data", r.line)
		r.Warn(warning.WithHint(removeTitle))
	}
}

// isBlank is also true of a spreadsheet's empty row, which has its delimiters.
func (r *Reader) isBlank(line string) bool {
	return strings.TrimSpace(strings.ReplaceAll(line, string(r.Delimiter), "")) == ""
}

// isTitle reports whether a line has words in its first field, and is not a row under any delimiter.
func (r *Reader) isTitle(line string) bool {
	line = strings.TrimRight(line, ";\t,| ")
	if r.count(line, r.Delimiter) >= len(r.Columns) || !strings.ContainsFunc(line, unicode.IsLetter) {
		return false
	}
	for _, other := range otherDelimiters {
		if r.count(line, other.character) > 1 {
			return false
		}
	}
	return r.columnNamed(line) < 0
}

// count returns the number of fields that a delimiter would give a line.
func (r *Reader) count(line string, delimiter byte) int {
	fields, quoted := 1, false
	for _, c := range []byte(line) {
		switch {
		case r.Kind == CSV && c == r.Quote:
			quoted = !quoted
		case c == delimiter && !quoted:
			fields++
		}
	}
	return fields
}
