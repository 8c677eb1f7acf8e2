package network

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// An address is held as its sort key: its length, its network, the length of its mask, and all of its bytes.
var address = typed.Type[netip.Prefix]{
	Get: func(v types.Value) netip.Prefix {
		s := v.Str()
		size := int(s[0])
		return prefixOf([]byte(s[size+2:]), int(s[size+1]))
	},
	Put: func(p netip.Prefix) types.Value {
		key := append([]byte{byte(p.Addr().BitLen() / 8)}, p.Masked().Addr().AsSlice()...)
		return types.NewString(string(append(append(key, byte(p.Bits())), p.Addr().AsSlice()...)))
	},
}

// Inet is an address with its network, and CIDR a network.
var (
	Inet = defineAddress(types.Type{OID: 869, ArrayOID: 1041, Name: "inet", Preferred: true}, false)
	CIDR = defineAddress(types.Type{OID: 650, ArrayOID: 651, Name: "cidr", OtherClasses: []string{"cidr_ops"}}, true)
)

// The numbers of the families in the binary form.
const familyIPv4, familyIPv6 = 2, 3

func defineAddress(t types.Type, isNetwork bool) typed.Type[netip.Prefix] {
	t.Category = types.CategoryNetwork
	t.Ordered = true
	t.OperatorClass = "inet_ops"
	t.Layout = types.Layout{Length: -1, Align: 'i', Storage: 'm'}
	return address.Define(t, typed.Forms[netip.Prefix]{
		Parse: func(_ *types.Env, text string) netip.Prefix { return parseAddress(text, isNetwork) },
		Format: func(_ *types.Env, p netip.Prefix) string {
			if p.IsSingleIP() && !isNetwork {
				return host(p)
			}
			return withMask(p)
		},
		Decode: func(r *typed.Reader) netip.Prefix { return decodeAddress(r, isNetwork) },
		Encode: func(dst []byte, p netip.Prefix) []byte {
			head := []byte{familyIPv4, byte(p.Bits()), 0, byte(p.Addr().BitLen() / 8)}
			if p.Addr().Is6() {
				head[0] = familyIPv6
			}
			if isNetwork {
				head[2] = 1
			}
			return append(append(dst, head...), p.Addr().AsSlice()...)
		},
	})
}

func prefixOf(octets []byte, bits int) netip.Prefix {
	addr, _ := netip.AddrFromSlice(octets) // another length gives a Prefix that is not valid
	return netip.PrefixFrom(addr, bits)
}

func decodeAddress(r *typed.Reader, isNetwork bool) netip.Prefix {
	head := r.Bytes(4)
	p := prefixOf(r.Bytes(int(head[3])), int(head[1]))
	isOfFamily := head[0] == familyIPv4 && p.Addr().Is4() || head[0] == familyIPv6 && p.Addr().Is6()
	if !p.IsValid() || !isOfFamily || isNetwork && p != p.Masked() {
		typed.Fail(sqlerr.InvalidBinaryRepresentation, "invalid external network address")
	}
	return p
}

func parseAddress(text string, isNetwork bool) netip.Prefix {
	name := "inet"
	if isNetwork {
		name = "cidr"
	}
	written, mask, hasMask := strings.Cut(text, "/")
	addr, bits, given := parseHost(written, isNetwork)
	if hasMask {
		length, err := strconv.ParseUint(mask, 10, 8)
		bits = int(length)
		if err != nil {
			bits = -1
		}
	}
	p := netip.PrefixFrom(addr, bits)
	if !p.IsValid() || addr.Zone() != "" || !isNetwork && bits/8 > given {
		sqlerr.Abort(types.InvalidInput(name, text))
	}
	if isNetwork && p != p.Masked() {
		sqlerr.Abort(sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid cidr value: \"%s\"", text).
			WithDetail("Value has bits set to right of mask."))
	}
	return p
}

// parseHost returns an address, the mask that it implies, and how many of its bytes were given. IPv4 may leave out the last ones.
func parseHost(text string, isNetwork bool) (_ netip.Addr, bits, given int) {
	if strings.Contains(text, ":") {
		addr, _ := netip.ParseAddr(text) // an error leaves it invalid
		return addr, 128, 16
	}
	var octets [4]byte
	parts := strings.SplitN(text, ".", len(octets))
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			return netip.Addr{}, 0, 0
		}
		octets[i] = byte(n)
	}
	bits = 32
	if isNetwork {
		bits = impliedMask(octets[0], len(parts))
	}
	return netip.AddrFrom4(octets), bits, len(parts)
}

// impliedMask is that of a network's class, or else covers the octets that were given.
func impliedMask(first byte, given int) int {
	switch {
	case first >= 240:
		return 32
	case first == 224 && given == 1:
		return 4
	case first >= 192 && first < 224:
		return max(24, 8*given)
	case first >= 128 && first < 192:
		return max(16, 8*given)
	}
	return 8 * given
}

func host(p netip.Prefix) string {
	octets := p.Addr().AsSlice()
	if p.Addr().Is6() && !slices.ContainsFunc(octets[:12], isSet) && slices.ContainsFunc(octets[12:14], isSet) {
		return "::" + netip.AddrFrom4([4]byte(octets[12:])).String()
	}
	return p.Addr().String()
}

func isSet(octet byte) bool { return octet != 0 }

func withMask(p netip.Prefix) string { return host(p) + "/" + strconv.Itoa(p.Bits()) }

// abbreviate leaves out the octets that lie outside a network's mask.
func abbreviate(p netip.Prefix) string {
	text := host(p)
	if p.Addr().Is4() {
		text = strings.Join(strings.Split(text, ".")[:max(1, (p.Bits()+7)/8)], ".")
	} else if p.Bits() > 0 && p.Bits() < 128 && len(text) > 2 {
		text = strings.TrimSuffix(text, "::")
	}
	return text + "/" + strconv.Itoa(p.Bits())
}
