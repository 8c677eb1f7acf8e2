package network

import (
	"encoding/hex"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Hardware addresses are held as their bytes.
var (
	macaddr  = defineHardware(829, 1040, "macaddr", 6, parseMAC)
	macaddr8 = defineHardware(774, 775, "macaddr8", 8, parseMAC8)
)

// filler is what a 6-byte address gets in its middle to become one of 8.
const filler = "\xff\xfe"

func defineHardware(oid, arrayOID uint32, name string, size int16, parse func(string) string) typed.Type[string] {
	t := types.Type{OID: oid, ArrayOID: arrayOID, Name: name, Size: size, Ordered: true}
	t.Layout = types.Layout{Length: size, Align: 'i', Storage: 'p'}
	return typed.String(nil).Define(t, typed.Forms[string]{
		Parse:  func(_ *types.Env, text string) string { return parse(text) },
		Format: func(_ *types.Env, octets string) string { return net.HardwareAddr(octets).String() },
		Decode: func(r *typed.Reader) string {
			if size == 8 && r.Len() == 6 {
				return widen(string(r.Bytes(6)))
			}
			return string(r.Bytes(int(size)))
		},
		Encode: func(dst []byte, octets string) []byte { return append(dst, octets...) },
	})
}

// macLayouts are the ways to write one, with an x for each digit. The first two may also leave out leading zeros.
var macLayouts = []string{
	"xx:xx:xx:xx:xx:xx", "xx-xx-xx-xx-xx-xx", "xxxxxx:xxxxxx", "xxxxxx-xxxxxx", "xxxx.xxxx.xxxx", "xxxx-xxxx-xxxx", "xxxxxxxxxxxx",
}

var hexDigit, loneDigit = regexp.MustCompile(`[[:xdigit:]]`), regexp.MustCompile(`\b[[:xdigit:]]\b`)

func parseMAC(text string) string {
	written := strings.Trim(text, typed.Blanks)
	if len(written) <= len(macLayouts[0]) {
		written = loneDigit.ReplaceAllString(written, "0$0")
		octets, err := hex.DecodeString(strings.Join(hexDigit.FindAllString(written, -1), ""))
		if err == nil && len(octets) == 6 && slices.Contains(macLayouts, hexDigit.ReplaceAllString(written, "x")) {
			return string(octets)
		}
	}
	sqlerr.Abort(types.InvalidInput("macaddr", text))
	return ""
}

// mac8Layout allows one kind of separator, after any octet.
var mac8Layout = regexp.MustCompile(`^(?:(?:[[:xdigit:]]{2}:?){6,8}|(?:[[:xdigit:]]{2}-?){6,8}|(?:[[:xdigit:]]{2}\.?){6,8})$`)

func parseMAC8(text string) string {
	written := strings.Trim(text, typed.Blanks)
	var octets []byte
	if mac8Layout.MatchString(written) {
		octets, _ = hex.DecodeString(strings.Join(hexDigit.FindAllString(written, -1), "")) // which are pairs
	}
	if len(octets) == 6 {
		return widen(string(octets))
	}
	if len(octets) != 8 {
		sqlerr.Abort(types.InvalidInput("macaddr8", text))
	}
	return string(octets)
}

func widen(octets string) string { return octets[:3] + filler + octets[3:] }

func narrow(octets string) string {
	if octets[3:5] != filler {
		typed.Fail(sqlerr.NumericValueOutOfRange, "macaddr8 data out of range to convert to macaddr")
	}
	return octets[:3] + octets[5:]
}

func addHardwareAddresses(r *functions.Registry) {
	byOctet := func(combine func(a, b byte) byte) func(a, b string) string {
		return func(a, b string) string {
			octets := []byte(a)
			for i := range octets {
				octets[i] = combine(a[i], b[i])
			}
			return string(octets)
		}
	}
	for _, t := range []typed.Type[string]{macaddr, macaddr8} {
		r.AddType(t.Type)
		r.Add(
			typed.Binary("&", t, t, t, byOctet(and)),
			typed.Binary("|", t, t, t, byOctet(or)),
			typed.Unary("~", t, t, func(s string) string { return byOctet(func(a, _ byte) byte { return ^a })(s, s) }),
			typed.Unary("trunc", t, t, func(s string) string { return s[:3] + string(make([]byte, len(s)-3)) }),
		)
	}
	r.AddCasts(typed.Cast(macaddr, macaddr8, functions.Implicit, widen), typed.Cast(macaddr8, macaddr, functions.Implicit, narrow))
	r.Add(typed.Unary("macaddr8_set7bit", macaddr8, macaddr8, func(s string) string { return string([]byte{s[0] | 2}) + s[1:] }))
}
