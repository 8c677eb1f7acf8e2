package sql

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/tests/harness"
)

const (
	textFormat   = pgtype.TextFormatCode
	binaryFormat = pgtype.BinaryFormatCode
)

var typeMap = pgtype.NewMap()

// outcome is a server's answer to one case. The rows that a failing statement sent before its error
// are left out, since they depend on the plan.
type outcome struct {
	notices []*pgconn.Notice
	results []*pgconn.Result
	err     error
}

func (o *outcome) read(reader *pgconn.ResultReader) {
	columns := slices.Clone(reader.FieldDescriptions()) // Read keeps them only if there is a row
	result := reader.Read()
	result.FieldDescriptions = columns
	o.err = result.Err
	if o.err == nil {
		o.results = append(o.results, result)
	}
}

func runSimple(conn *harness.Conn, sql string) (o outcome) {
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	defer cancel()
	results := conn.PgConn().Exec(ctx, sql)
	for results.NextResult() {
		o.read(results.ResultReader())
	}
	o.err = results.Close()
	o.notices = conn.TakeNotices()
	return o
}

// runExtended describes the statement and then runs it, as drivers do.
func runExtended(conn *harness.Conn, sql string, format int16) (o outcome) {
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	defer cancel()
	described, err := conn.PgConn().Prepare(ctx, "", sql, nil)
	o.err = err
	if err == nil {
		o.read(conn.PgConn().ExecPrepared(ctx, "", nil, nil, []int16{format}))
	}
	if o.err == nil {
		statement, portal := header(described.Fields), header(o.results[0].FieldDescriptions)
		if statement != portal {
			o.err = fmt.Errorf("the statement is described as %q but its portal as %q", statement, portal)
		}
	}
	o.notices = conn.TakeNotices()
	return o
}

// spellAsText rewrites binary's values for comparison with a recording. One that pgx decodes to the
// same as its counterpart in text takes that spelling; any other is shown in hexadecimal.
func spellAsText(binary, text outcome) {
	if len(binary.results) == 0 {
		return
	}
	var textRows [][][]byte
	if len(text.results) > 0 {
		textRows = text.results[0].Rows
	}
	result := binary.results[0]
	for r, row := range result.Rows {
		for c, value := range row {
			switch {
			case value == nil:
			case r < len(textRows) && c < len(textRows[r]) && sameValue(result.FieldDescriptions[c].DataTypeOID, value, textRows[r][c]):
				row[c] = textRows[r][c]
			default:
				row[c] = fmt.Appendf(nil, "binary:%x", value)
			}
		}
	}
}

var unpunctuated = strings.NewReplacer(`"`, "", `\`, "", "(", "", ")", "", "{", "", "}", "")

// leavesOf lists the numbers and strings in a decoded record, between commas.
func leavesOf(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case []any:
		leaves := make([]string, len(v))
		for i, item := range v {
			leaves[i] = leavesOf(item)
		}
		return strings.Join(leaves, ",")
	}
	return fmt.Sprint(value)
}

func sameValue(oid uint32, binary, text []byte) bool {
	dataType, known := typeMap.TypeForOID(oid)
	if !known || oid == pgtype.JSONOID || oid == pgtype.JSONPathOID {
		return string(binary) == string(text) || encodesAs(oid, text, binary)
	}
	if oid == pgtype.RecordOID || oid == pgtype.RecordArrayOID { // pgx reads these only in binary
		value, err := dataType.Codec.DecodeValue(typeMap, oid, pgtype.BinaryFormatCode, binary)
		return err == nil && unpunctuated.Replace(leavesOf(value)) == unpunctuated.Replace(string(text))
	}
	respell := func(format int16, data []byte) (string, error) {
		value, err := dataType.Codec.DecodeValue(typeMap, oid, format, data)
		if infinity, ok := value.(pgtype.InfinityModifier); ok || err != nil {
			return infinity.String(), err
		}
		if n, ok := value.(pgtype.Numeric); ok && n.Int != nil && n.Int.Sign() == 0 {
			return "0", nil // pgx drops the scale of a binary zero
		}
		spelled, err := typeMap.Encode(oid, textFormat, value, nil)
		return string(spelled), err
	}
	fromBinary, binaryErr := respell(binaryFormat, binary)
	fromText, textErr := respell(textFormat, text)
	return binaryErr == nil && textErr == nil && fromBinary == fromText
}

// encodesAs stands in for pgx with a type that it lacks. A recording checks it against PostgreSQL's bytes.
func encodesAs(oid uint32, text, binary []byte) bool {
	engine.InstallFunctions()
	t, env := types.ByOID(oid), types.NewEnv(time.UTC)
	if t == nil {
		return false
	}
	v, err := t.Parse(&env, string(text))
	return err == nil && bytes.Equal(t.AppendBinary(nil, v), binary)
}

func (o outcome) render(codeOnly bool) string {
	var out strings.Builder
	for _, notice := range o.notices {
		fmt.Fprintf(&out, "%s %s: %s\n", notice.Severity, notice.Code, notice.Message)
	}
	for _, result := range o.results {
		if len(result.FieldDescriptions) > 0 {
			fmt.Fprintln(&out, header(result.FieldDescriptions))
			for _, row := range result.Rows {
				fmt.Fprintln(&out, renderRow(row))
			}
		}
		fmt.Fprintln(&out, result.CommandTag)
	}
	if err, failed := errors.AsType[*pgconn.PgError](o.err); failed {
		fmt.Fprintln(&out, renderError(err, codeOnly))
	}
	return out.String()
}

func header(columns []pgconn.FieldDescription) string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		typeName := fmt.Sprint(column.DataTypeOID)
		if dataType, known := typeMap.TypeForOID(column.DataTypeOID); known {
			typeName = dataType.Name
		}
		cells[i] = column.Name + ":" + typeName
	}
	return strings.Join(cells, " | ")
}

// renderRow quotes the values that would otherwise be invisible or ambiguous.
func renderRow(row [][]byte) string {
	cells := harness.Cells(row)
	for i, value := range row {
		text := string(value)
		if value != nil && (text == "" || text == "NULL" || text != strings.TrimSpace(text) || strings.ContainsAny(text, "|\n\t")) {
			cells[i] = strconv.Quote(text)
		}
	}
	return strings.Join(cells, " | ")
}

func renderError(err *pgconn.PgError, codeOnly bool) string {
	text := err.Severity + " " + err.Code
	if codeOnly {
		return text
	}
	if err.Position != 0 {
		text += fmt.Sprintf(" at %d", err.Position)
	}
	text += ": " + err.Message
	if err.Detail != "" {
		text += "\nDETAIL: " + err.Detail
	}
	return text
}
