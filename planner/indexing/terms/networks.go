package terms

import (
	"net/netip"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/network"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Networks is Scalar for addresses, with the operators on networks. Addresses sort by network, so what lies
// within one is a span, and so is each of the wider networks around it.
func Networks(Column) Strategy { return networks{} }

type networks struct{ scalar }

func (networks) Serves(operator string, _ *types.Type) bool {
	return isComparison(operator) || isAmong(operator, "&&", "<<", "<<=", ">>", ">>=")
}

func (n networks) Query(ctx *functions.Context, test Test) Query {
	if isComparison(test.Operator) {
		return n.scalar.Query(ctx, test)
	}
	address := network.Inet.Get(test.Operand)
	var spans []storage.Span
	if test.Operator != "<<" && test.Operator != "<<=" {
		for length := range address.Bits() {
			wider := netip.PrefixFrom(address.Addr(), length)
			spans = append(spans, n.within(wider, length))
		}
	}
	switch test.Operator {
	case ">>":
	case ">>=":
		spans = append(spans, n.within(address, address.Bits()))
	default:
		spans = append(spans, n.within(address, address.Addr().BitLen()))
	}
	return inSpans("", spans...).Lossy()
}

// within returns the addresses in a network whose masks are as long as its own, or else of any greater length too.
func (n networks) within(wide netip.Prefix, longestMask int) storage.Span {
	last := netip.PrefixFrom(network.Broadcast(wide).Addr(), longestMask)
	return n.between(network.Inet.Put(wide.Masked()), network.Inet.Put(last))
}
