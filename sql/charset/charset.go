package charset

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// ianaNames gives the standard name for each of PostgreSQL's that differs from it.
var ianaNames = strings.NewReplacer(
	"LATIN10", "ISO-8859-16", "LATIN9", "ISO-8859-15", "LATIN8", "ISO-8859-14", "LATIN7", "ISO-8859-13",
	"ISO8859", "ISO-8859-", "WINDOWS", "windows-", "WIN866", "IBM866", "WIN", "windows-", "KOI8", "KOI8-",
	"SJIS", "Shift_JIS", "SHIFTJIS", "Shift_JIS", "EUC", "EUC-", "UHC", "EUC-KR", "UTF16", "UTF-16",
)

// Named returns an encoding, or nil for one that needs no conversion from UTF-8.
func Named(name string) (_ encoding.Encoding, known bool) {
	plain := strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(name))
	if plain == "UTF8" || plain == "UNICODE" || plain == "SQLASCII" {
		return nil, true
	}
	found, err := ianaindex.IANA.Encoding(ianaNames.Replace(plain))
	return found, found != nil && err == nil
}
