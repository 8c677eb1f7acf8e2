package copyformat

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Writer writes rows. Each result lasts until the next call.
type Writer struct {
	*Format
	Env         *types.Env
	line, field []byte
	// begun is set once a line or a row has been written.
	begun bool
}

// Start returns what comes before the rows, which may be nothing.
func (w *Writer) Start() ([]byte, error) {
	if !w.Header {
		return nil, nil
	}
	w.line = w.line[:0]
	for i, column := range w.Columns {
		w.separate(i)
		w.appendField([]byte(column.Name), false)
	}
	return w.endLine()
}

// End returns what comes after them.
func (w *Writer) End() []byte {
	if w.Kind == Binary {
		w.startBinary()
		return append(w.line, 0xff, 0xff)
	}
	return nil
}

// Row returns one row.
func (w *Writer) Row(values []types.Value) ([]byte, error) {
	w.line = w.line[:0]
	if w.Kind == Binary {
		return w.binaryRow(values)
	}
	for i, v := range values {
		w.separate(i)
		if v.IsNull() {
			w.line = append(w.line, w.Null...)
			continue
		}
		w.field = w.Columns[i].Type.AppendText(w.Env, w.field[:0], v)
		if len(w.line)+len(w.field) > types.MaxRowSize {
			return nil, types.ErrRowTooLarge
		}
		w.appendField(w.field, w.Columns[i].ForceQuote)
	}
	return w.endLine()
}

// startBinary begins a message. The file's header is part of the first, since clients take each message for one row.
func (w *Writer) startBinary() {
	w.line = w.line[:0]
	if !w.begun {
		w.line = append(w.line, signature...)
		w.line = append(w.line, make([]byte, 8)...) // no flags, and no extension
	}
	w.begun = true
}

func (w *Writer) binaryRow(values []types.Value) ([]byte, error) {
	w.startBinary()
	w.line = binary.BigEndian.AppendUint16(w.line, uint16(len(values)))
	for i, v := range values {
		w.line = binary.BigEndian.AppendUint32(w.line, math.MaxUint32)
		if !v.IsNull() {
			start := len(w.line)
			w.line = w.Columns[i].Type.AppendBinary(w.line, v)
			if len(w.line) > types.MaxRowSize {
				return nil, types.ErrRowTooLarge
			}
			binary.BigEndian.PutUint32(w.line[start-4:], uint32(len(w.line)-start))
		}
	}
	return w.line, nil
}

func (w *Writer) separate(column int) {
	if column > 0 {
		w.line = append(w.line, w.Delimiter)
	}
}

func (w *Writer) endLine() ([]byte, error) {
	w.begun = true
	w.line = append(w.line, '\n')
	if w.Encoding == nil {
		return w.line, nil
	}
	encoded, err := w.Encoding.NewEncoder().Bytes(w.line)
	if err != nil {
		return nil, sqlerr.New(sqlerr.UntranslatableCharacter, "a row has a character with no equivalent in encoding \"%s\"", w.Encoding)
	}
	return encoded, nil
}

// The control characters of the text format, and the letters that stand for them.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

func (w *Writer) appendField(field []byte, forceQuote bool) {
	// A reader skips a byte-order mark that starts the data, so there it is quoted or escaped.
	marked := !w.begun && len(w.line) == 0 && bytes.HasPrefix(field, []byte(byteOrderMark))
	if w.Kind == CSV {
		w.appendCSV(field, forceQuote || marked)
		return
	}
	if marked {
		w.line = append(w.line, '\\')
	}
	for _, c := range field {
		if c < ' ' {
			if i := strings.IndexByte(controls, c); i >= 0 {
				w.line = append(w.line, '\\', controlLetters[i])
				continue
			}
		}
		if c == '\\' || c == w.Delimiter {
			w.line = append(w.line, '\\')
		}
		w.line = append(w.line, c)
	}
}

func (w *Writer) appendCSV(field []byte, quoted bool) {
	quoted = quoted || string(field) == w.Null || len(w.Columns) == 1 && string(field) == endMarker ||
		bytes.ContainsAny(field, "\r\n") || bytes.IndexByte(field, w.Delimiter) >= 0 || bytes.IndexByte(field, w.Quote) >= 0
	if !quoted {
		w.line = append(w.line, field...)
		return
	}
	w.line = append(w.line, w.Quote)
	for _, c := range field {
		if c == w.Quote || c == w.Escape {
			w.line = append(w.line, w.Escape)
		}
		w.line = append(w.line, c)
	}
	w.line = append(w.line, w.Quote)
}
