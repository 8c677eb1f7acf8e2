package jsondoc

import "strings"

// Concat is the || operator on canonical documents.
func Concat(a, b Value) string {
	dst := make([]byte, 0, len(a.Text)+len(b.Text)+len("[, ]"))
	if a.Kind() == Object && b.Kind() == Object {
		return mergeObjects(dst, a, b)
	}
	dst = append(dst, '[')
	for _, v := range [...]Value{a, b} {
		if v.Kind() != Array {
			dst = append(appendComma(dst), v.Text...)
		} else if !v.Empty() {
			dst = append(appendComma(dst), v.Text[1:len(v.Text)-1]...)
		}
	}
	return string(append(dst, ']'))
}

func mergeObjects(dst []byte, a, b Value) string {
	dst = append(dst, '{')
	later := b.appendMembers(nil)
	for key, part := range a.Members() {
		name, order := key.Unquoted(), 1
		for order > 0 && len(later) > 0 {
			if order = compareNames(name, later[0].name); order >= 0 {
				dst = append(appendName(dst, later[0].name), later[0].value.Text...)
				later = later[1:]
			}
		}
		if order != 0 {
			dst = append(appendName(dst, name), part.Text...)
		}
	}
	for _, m := range later {
		dst = append(appendName(dst, m.name), m.value.Text...)
	}
	return string(append(dst, '}'))
}

// Without returns a canonical object less the keys, or an array less the
// strings, that unwanted picks.
func (v Value) Without(unwanted func(name string) bool) string {
	dst := append(make([]byte, 0, len(v.Text)), v.Text[0])
	if v.Kind() == Object {
		for key, part := range v.Members() {
			if name := key.Unquoted(); !unwanted(name) {
				dst = append(appendName(dst, name), part.Text...)
			}
		}
		return string(append(dst, '}'))
	}
	for element := range v.Elements() {
		if element.Kind() != String || !unwanted(element.Unquoted()) {
			dst = append(appendComma(dst), element.Text...)
		}
	}
	return string(append(dst, ']'))
}

// StripNulls drops the keys whose value is null, at every level. Unless v is
// canonical, the result has no white space.
func (v Value) StripNulls(canonical bool) string {
	w := nullStripper{comma: ",", colon: ":"}
	if canonical {
		w.comma = ", "
		w.colon = ": "
	}
	return string(w.append(make([]byte, 0, len(v.Text)), v.Outlined()))
}

type nullStripper struct{ comma, colon string }

func (w nullStripper) append(dst []byte, v Value) []byte {
	separator := ""
	switch v.Kind() {
	case String:
		return appendRequoted(dst, v)
	case Array:
		dst = append(dst, '[')
		for element := range v.Elements() {
			dst = w.append(append(dst, separator...), element)
			separator = w.comma
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for key, part := range v.Members() {
			if part.Kind() != Null {
				dst = append(appendRequoted(append(dst, separator...), key), w.colon...)
				dst = w.append(dst, part)
				separator = w.comma
			}
		}
		return append(dst, '}')
	}
	return append(dst, v.Text...)
}

// Pretty indents a canonical document, a part to a line.
func (v Value) Pretty() (string, error) {
	var out strings.Builder
	text, depth := v.Text, 0
	newLine := func() { out.WriteString("\n" + strings.Repeat("    ", depth)) }
	for i := 0; i < len(text); {
		end := tokenEnd(text, i)
		opens := !kindOf(text[i]).Scalar()
		if closes(text[i]) {
			depth--
			newLine()
		}
		out.WriteString(text[i:end])
		if opens {
			depth++
		}
		switch i = nextToken(text, end); {
		case out.Len() > MaxSize:
			return "", errTooLarge
		case i == len(text) || closes(text[i]):
		case opens:
			newLine()
		case text[end] == ':':
			out.WriteString(": ")
		default:
			out.WriteByte(',')
			newLine()
		}
	}
	return out.String(), nil
}
