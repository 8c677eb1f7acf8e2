package wire

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// send buffers a message.
func (c *conn) send(message pgproto3.BackendMessage) {
	if out, err := message.Encode(c.out); err != nil {
		c.broken = err
	} else {
		c.out = out
	}
}

// beginMessage and endMessage enclose a message that is appended to out in place.
func (c *conn) beginMessage(kind byte) (start int) {
	c.out = append(c.out, kind, 0, 0, 0, 0)
	return len(c.out) - 4
}

func (c *conn) endMessage(start int) {
	binary.BigEndian.PutUint32(c.out[start:], uint32(len(c.out)-start))
}

func (c *conn) flush() error {
	if c.broken == nil && len(c.out) > 0 {
		if _, err := c.stream.Write(c.out); err != nil {
			c.broken = errClientGone
		}
	}
	c.out = c.out[:0]
	if cap(c.out) > 8*bufferSize {
		c.out = nil
	}
	return c.broken
}

func (c *conn) flushIfFull() error {
	if len(c.out) < bufferSize {
		return c.broken
	}
	return c.flush()
}

// Columns implements engine.Client.
func (c *conn) Columns(columns []plan.ResultColumn, inBinary []bool) error {
	c.send(describeColumns(columns, inBinary))
	return c.broken
}

// Row implements engine.Client. It writes each value straight into the buffer.
func (c *conn) Row(env *types.Env, columns []plan.ResultColumn, inBinary []bool, values []types.Value) error {
	row := append(c.out, 'D', 0, 0, 0, 0) // which joins out only once it is whole
	start := len(row) - 4
	row = binary.BigEndian.AppendUint16(row, uint16(len(values)))
	for i, v := range values {
		row = binary.BigEndian.AppendUint32(row, math.MaxUint32)
		if v.IsNull() {
			continue
		}
		from := len(row)
		if inBinary != nil && inBinary[i] {
			row = columns[i].Type.AppendBinary(row, v)
		} else {
			row = columns[i].Type.AppendText(env, row, v)
		}
		if len(row)-start > types.MaxRowSize {
			return types.ErrRowTooLarge
		}
		binary.BigEndian.PutUint32(row[from-4:], uint32(len(row)-from))
	}
	c.out = row
	c.endMessage(start)
	return c.flushIfFull()
}

// Complete implements engine.Client.
func (c *conn) Complete(tag string) error {
	if tag == "" {
		c.send(&pgproto3.EmptyQueryResponse{})
	} else {
		c.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
	return c.flushIfFull()
}

// Notice implements engine.Client.
func (c *conn) Notice(severity settings.Severity, notice *sqlerr.Error) {
	c.send((*pgproto3.NoticeResponse)(errorResponse(severity.String(), notice, "")))
	_ = c.flushIfFull() // the next row or tag meets the same error
}

// errorResponse counts the position in characters of sql, as clients expect.
func errorResponse(severity string, err *sqlerr.Error, sql string) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(err.Code),
		Message: sendable(err.Message), Detail: sendable(err.Detail), Hint: sendable(err.Hint), Where: sendable(err.Context),
		SchemaName: err.Schema, TableName: err.Table, ColumnName: err.Column, ConstraintName: err.Constraint, Routine: err.Routine,
		DataTypeName: err.DataType, Position: inCharacters(err.Position, sql),
		InternalQuery: sendable(err.InternalQuery), InternalPosition: inCharacters(err.InternalPosition, err.InternalQuery),
	}
}

// inCharacters converts a position in the bytes of a text, and returns 0 for one that is not in it.
func inCharacters(position int, text string) int32 {
	if position <= 0 || position > len(text)+1 || text == "" {
		return 0
	}
	return int32(utf8.RuneCountInString(text[:position-1]) + 1)
}

// sendable keeps what a client wrote from ending a message's field or its valid UTF-8.
func sendable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
