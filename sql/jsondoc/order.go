package jsondoc

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// Compare orders two canonical documents as jsonb does.
func Compare(a, b string) int {
	if a == b {
		return 0
	}
	var x, y [128]byte
	return bytes.Compare(AppendKey(x[:0], a), AppendKey(y[:0], b))
}

// AppendKey appends bytes that sort as a canonical document does: by kind, a
// container then by how much it holds, and then part by part. No key is a
// prefix of another.
func AppendKey(dst []byte, document string) []byte {
	if document == "[]" { // PostgreSQL puts it before every scalar, at the top level only
		return append(dst, 0)
	}
	counts := make([]int, 0, 16) // where each open container's count stands in dst
	for token := range tokens(document) {
		if closes(token[0]) {
			counts = counts[:len(counts)-1]
			continue
		}
		if len(counts) > 0 {
			count := dst[counts[len(counts)-1]:]
			binary.BigEndian.PutUint32(count, binary.BigEndian.Uint32(count)+1)
		}
		kind := kindOf(token[0])
		dst = append(dst, byte(kind))
		switch kind {
		case String:
			dst = append(append(dst, Value{Text: token}.Unquoted()...), 0)
		case Number:
			dst = appendNumberKey(dst, token)
		case Boolean:
			dst = append(dst, token[0])
		case Array, Object:
			counts = append(counts, len(dst))
			dst = append(dst, 0, 0, 0, 0)
		}
	}
	return dst
}

// appendNumberKey writes the sign, the count of digits before the point, and the digits.
func appendNumberKey(dst []byte, number string) []byte {
	unsigned, negative := strings.CutPrefix(withoutPadding(number), "-")
	whole, _, _ := strings.Cut(unsigned, ".")
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, 1<<31|uint32(len(whole)))
	dst = append(append(dst, unsigned...), 0)
	for i := start; negative && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// withoutPadding gives equal canonical scalars the same text, by dropping the
// zeros that end a number's fraction.
func withoutPadding(scalar string) string {
	if scalar[len(scalar)-1] != '0' || !strings.Contains(scalar, ".") {
		return scalar
	}
	return strings.TrimSuffix(strings.TrimRight(scalar, "0"), ".")
}
