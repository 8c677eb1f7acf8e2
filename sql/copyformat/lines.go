package copyformat

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// endMarker, alone on a line, ends the text and CSV formats.
const endMarker = `\.`

// maxOrdinary bounds a search, so that one which is cut short has wasted little.
const maxOrdinary = 256

// field is one value of a line. Raw is how it was written, quotes and escapes included.
type field struct{ text, raw string }

// readLine reads up to the next line end that is not quoted or escaped. It takes any
// of the three kinds, as long as all lines have the same.
func (r *Reader) readLine() (string, error) {
	r.buffer = r.buffer[:0]
	for quoted, escaped := false, false; ; {
		if !escaped {
			r.takeOrdinary()
		}
		c, err := r.in.ReadByte()
		switch {
		case err != nil:
			return r.lastLine(err, quoted)
		case len(r.buffer) >= types.MaxValueSize:
			return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "line is longer than %d MiB", types.MaxValueSize>>20)
		case escaped:
			escaped = false
		case r.Kind == Text && c == '\\', quoted && c == r.Escape && c != r.Quote:
			escaped = true
		case r.Kind == CSV && c == r.Quote:
			quoted = !quoted
		case c != '\n' && c != '\r':
		case !quoted:
			return string(r.buffer), r.endLine(c)
		case c == '\n':
			r.line++
		}
		r.buffer = append(r.buffer, c)
	}
}

// takeOrdinary moves to the line the bytes at hand that can neither end it nor quote or escape anything.
func (r *Reader) takeOrdinary() {
	ahead, _ := r.in.Peek(r.in.Buffered()) // which cannot fail
	for _, special := range [...]byte{'\n', '\r', '\\', r.Quote, r.Escape} {
		if i := bytes.IndexByte(ahead[:min(len(ahead), maxOrdinary)], special); i >= 0 {
			ahead = ahead[:i]
		}
	}
	taken, _ := r.in.Discard(min(len(ahead), maxOrdinary))
	r.buffer = append(r.buffer, ahead[:taken]...)
}

// lastLine returns a line that the end of the data has cut short.
func (r *Reader) lastLine(err error, quoted bool) (string, error) {
	switch {
	case !errors.Is(err, io.EOF) || len(r.buffer) == 0:
		return "", err
	case quoted:
		return "", errFormat("unterminated CSV quoted field")
	}
	return string(r.buffer), nil
}

func (r *Reader) endLine(c byte) error {
	end := "\n"
	if c == '\r' {
		if next, _ := r.in.Peek(1); string(next) == "\n" { // an error comes again at the next read
			_, _ = r.in.Discard(1)
			end = "\r\n"
		} else {
			end = "\r"
		}
	}
	if r.lineEnd == "" {
		r.lineEnd = end
	} else if end != r.lineEnd {
		how := map[Kind]string{Text: "literal", CSV: "unquoted"}[r.Kind]
		character := map[byte]string{'\n': "newline", '\r': "carriage return"}[c]
		const hint = "This line ends in %q and the first in %q. Make them the same, and quote or escape any that is part of a value."
		return errFormat("%s %s found in data", how, character).WithHint(hint, end, r.lineEnd)
	}
	return nil
}

// split cuts a line into fields.
func (r *Reader) split(line string) []field {
	r.fields = r.fields[:0]
	cut := r.cutText
	if r.Kind == CSV {
		cut = r.cutCSV
	}
	for {
		end := strings.IndexByte(line, r.Delimiter)
		if end < 0 {
			end = len(line)
		}
		text := line[:end]
		if r.Kind == CSV && strings.IndexByte(text, r.Quote) >= 0 || r.Kind == Text && strings.IndexByte(text, '\\') >= 0 {
			text, end = cut(line)
		}
		r.fields = append(r.fields, field{text, line[:end]})
		if end == len(line) || len(r.fields) > len(r.Columns) {
			return r.fields
		}
		line = line[end+1:]
	}
}

// cutCSV returns the first field of a line, and where it ends.
func (r *Reader) cutCSV(line string) (_ string, i int) {
	r.buffer = r.buffer[:0]
	for quoted := false; i < len(line) && (quoted || line[i] != r.Delimiter); i++ {
		if c := line[i]; quoted && c == r.Escape && i+1 < len(line) && (line[i+1] == r.Escape || line[i+1] == r.Quote) {
			i++
		} else if c == r.Quote {
			quoted = !quoted
			continue
		}
		r.buffer = append(r.buffer, line[i])
	}
	return string(r.buffer), i
}

// cutText is cutCSV for the text format.
func (r *Reader) cutText(line string) (_ string, i int) {
	r.buffer = r.buffer[:0]
	for i < len(line) && line[i] != r.Delimiter {
		c, width := line[i], 1
		if c == '\\' && i+1 < len(line) {
			c, width = unescape(line[i+1:])
			width++
		}
		r.buffer = append(r.buffer, c)
		i = i + width
	}
	return string(r.buffer), i
}

// unescape reads what follows a backslash.
func unescape(text string) (c byte, width int) {
	digits := func(from, most int, set string) string {
		candidate := text[from:min(len(text), from+most)]
		return candidate[:len(candidate)-len(strings.TrimLeft(candidate, set))]
	}
	if octal := digits(0, 3, "01234567"); octal != "" {
		n, _ := strconv.ParseUint(octal, 8, 16)
		return byte(n), len(octal)
	}
	if hex := digits(1, 2, "0123456789abcdefABCDEF"); text[0] == 'x' && hex != "" {
		n, _ := strconv.ParseUint(hex, 16, 8)
		return byte(n), 1 + len(hex)
	}
	if i := strings.IndexByte(controlLetters, text[0]); i >= 0 {
		return controls[i], 1
	}
	return text[0], 1
}
