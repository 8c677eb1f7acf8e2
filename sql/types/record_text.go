package types

import (
	"bytes"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func appendRecordText(env *Env, dst []byte, fields []Field, l List) []byte {
	var text []byte
	start := len(dst)
	dst = append(dst, '(')
	for i, item := range l.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if item.IsNull() {
			continue
		}
		text = fields[i].Type.AppendText(env, text[:0], item)
		limitText(len(dst) - start + len(text) + bytes.Count(text, []byte(`"`)) + bytes.Count(text, []byte(`\`)))
		if len(text) > 0 && !bytes.ContainsAny(text, `(),"\`+listBlanks) {
			dst = append(dst, text...)
			continue
		}
		dst = append(dst, '"')
		for _, c := range text {
			if c == '"' || c == '\\' {
				dst = append(dst, c)
			}
			dst = append(dst, c)
		}
		dst = append(dst, '"')
	}
	return append(dst, ')')
}

func parseRecord(env *Env, fields []Field, text string) (_ Value, err error) {
	malformed := func(detail string) (Value, error) {
		return Null, sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed record literal: "%s"`, text).WithDetail("%s", detail)
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, listBlanks), "(")
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	items := make([]Value, len(fields))
	for i, field := range fields {
		if i > 0 {
			rest, ok = strings.CutPrefix(rest, ",")
			if !ok {
				return malformed("Too few columns.")
			}
		}
		item, size := scanField(rest)
		if rest = rest[size:]; rest == "" {
			return malformed("Unexpected end of input.")
		}
		if size == 0 {
			continue
		}
		items[i], err = field.Type.Parse(env, item)
		if err != nil {
			return Null, err
		}
	}
	rest, ok = strings.CutPrefix(rest, ")")
	if !ok {
		return malformed("Too many columns.")
	}
	if trimBlanks(rest) != "" {
		return malformed("Junk after right parenthesis.")
	}
	return FitRecord(fields, items)
}

// scanField unquotes the field that text starts with, and says how many bytes it took.
func scanField(text string) (field string, size int) {
	var unquoted strings.Builder
	for quoted := false; size < len(text) && (quoted || text[size] != ',' && text[size] != ')'); size++ {
		if text[size] == '\\' && size+1 < len(text) || quoted && strings.HasPrefix(text[size:], `""`) {
			size++
		} else if text[size] == '"' {
			quoted = !quoted
			continue
		}
		unquoted.WriteByte(text[size])
	}
	return unquoted.String(), size
}
