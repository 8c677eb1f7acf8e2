package network

import (
	"math/big"
	"net"
	"net/netip"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Add is the package's module.
func Add(r *functions.Registry) {
	addConnectionFunctions(r)
	addAddresses(r)
	addHardwareAddresses(r)
}

func addAddresses(r *functions.Registry) {
	r.AddType(Inet.Type)
	types.AddBuiltin(CIDR.Type) // which has the operators of inet
	r.AddMinMax(Inet.Type)
	r.AddCasts(functions.Cast{From: CIDR.Type, To: Inet.Type}, typed.Cast(Inet, CIDR, functions.Assignment, netip.Prefix.Masked))
	for _, from := range []typed.Type[netip.Prefix]{Inet, CIDR} {
		r.AddCasts(
			typed.Cast(from, typed.Text, functions.Assignment, withMask),
			typed.Cast(from, typed.String(types.Varchar), functions.Assignment, withMask))
	}
	above := typed.Binary(">>", Inet, Inet, typed.Bool, func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Overlaps(b) })
	around := typed.Binary(">>=", Inet, Inet, typed.Bool, func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Overlaps(b) })
	plus := typed.Binary("+", Inet, typed.Int8, Inet, func(p netip.Prefix, n int64) netip.Prefix { return moved(p, big.NewInt(n)) })
	r.Add(
		above, typed.Swapped("<<", above), around, typed.Swapped("<<=", around), plus, typed.Swapped("+", plus),
		typed.Binary("&&", Inet, Inet, typed.Bool, netip.Prefix.Overlaps),
		typed.Binary("-", Inet, typed.Int8, Inet, func(p netip.Prefix, n int64) netip.Prefix {
			return moved(p, new(big.Int).Neg(big.NewInt(n)))
		}),
		typed.Binary("-", Inet, Inet, typed.Int8, difference),
		typed.Unary("~", Inet, Inet, func(p netip.Prefix) netip.Prefix { return bitwise("", p, p, func(a, _ byte) byte { return ^a }) }),
		typed.Binary("&", Inet, Inet, Inet, func(a, b netip.Prefix) netip.Prefix { return bitwise("AND", a, b, and) }),
		typed.Binary("|", Inet, Inet, Inet, func(a, b netip.Prefix) netip.Prefix { return bitwise("OR", a, b, or) }),
		typed.Unary("abbrev", Inet, typed.Text, func(p netip.Prefix) string { return Inet.Text(nil, Inet.Put(p)) }),
		typed.Unary("abbrev", CIDR, typed.Text, abbreviate),
		typed.Unary("host", Inet, typed.Text, host),
		typed.Unary("text", Inet, typed.Text, withMask),
		typed.Unary("network", Inet, CIDR, netip.Prefix.Masked),
		typed.Unary("masklen", Inet, typed.Int4, func(p netip.Prefix) int64 { return int64(p.Bits()) }),
		typed.Unary("family", Inet, typed.Int4, family),
		typed.Unary("netmask", Inet, Inet, netmask),
		typed.Unary("hostmask", Inet, Inet, hostmask),
		typed.Unary("broadcast", Inet, Inet, Broadcast),
		typed.Binary("set_masklen", Inet, typed.Int4, Inet, withMaskLength),
		typed.Binary("set_masklen", CIDR, typed.Int4, CIDR, func(p netip.Prefix, bits int64) netip.Prefix {
			return withMaskLength(p, bits).Masked()
		}),
		typed.Binary("inet_same_family", Inet, Inet, typed.Bool, func(a, b netip.Prefix) bool { return family(a) == family(b) }),
		typed.Binary("inet_merge", Inet, Inet, CIDR, merge),
	)
}

func and(a, b byte) byte { return a & b }
func or(a, b byte) byte  { return a | b }

func family(p netip.Prefix) int64 {
	if p.Addr().Is4() {
		return 4
	}
	return 6
}

func bitwise(name string, a, b netip.Prefix, combine func(a, b byte) byte) netip.Prefix {
	if family(a) != family(b) {
		typed.Fail(sqlerr.InvalidParameterValue, "cannot %s inet values of different sizes", name)
	}
	octets := a.Addr().AsSlice()
	for i, octet := range b.Addr().AsSlice() {
		octets[i] = combine(octets[i], octet)
	}
	return prefixOf(octets, max(a.Bits(), b.Bits()))
}

func netmask(p netip.Prefix) netip.Prefix {
	return prefixOf(net.CIDRMask(p.Bits(), p.Addr().BitLen()), p.Addr().BitLen())
}

func hostmask(p netip.Prefix) netip.Prefix {
	return bitwise("", netmask(p), p, func(a, _ byte) byte { return ^a })
}

// Broadcast returns the last address of a network.
func Broadcast(p netip.Prefix) netip.Prefix {
	return netip.PrefixFrom(bitwise("", p, hostmask(p), or).Addr(), p.Bits())
}

func withMaskLength(p netip.Prefix, bits int64) netip.Prefix {
	if bits == -1 {
		bits = int64(p.Addr().BitLen())
	}
	p = netip.PrefixFrom(p.Addr(), int(bits))
	if !p.IsValid() {
		typed.Fail(sqlerr.InvalidParameterValue, "invalid mask length: %d", bits)
	}
	return p
}

func merge(a, b netip.Prefix) netip.Prefix {
	if family(a) != family(b) {
		typed.Fail(sqlerr.InvalidParameterValue, "cannot merge addresses from different families")
	}
	merged := netip.PrefixFrom(a.Addr(), min(a.Bits(), b.Bits()))
	for !merged.Contains(b.Addr()) {
		merged = netip.PrefixFrom(a.Addr(), merged.Bits()-1)
	}
	return merged.Masked()
}

func numberOf(p netip.Prefix) *big.Int { return new(big.Int).SetBytes(p.Addr().AsSlice()) }

func moved(p netip.Prefix, by *big.Int) netip.Prefix {
	n := by.Add(by, numberOf(p))
	if n.Sign() < 0 || n.BitLen() > p.Addr().BitLen() {
		typed.Fail(sqlerr.NumericValueOutOfRange, "result is out of range")
	}
	return prefixOf(n.FillBytes(p.Addr().AsSlice()), p.Bits())
}

func difference(a, b netip.Prefix) int64 {
	if family(a) != family(b) {
		typed.Fail(sqlerr.InvalidParameterValue, "cannot subtract inet values of different sizes")
	}
	n := new(big.Int).Sub(numberOf(a), numberOf(b))
	if !n.IsInt64() {
		typed.Fail(sqlerr.NumericValueOutOfRange, "result is out of range")
	}
	return n.Int64()
}
