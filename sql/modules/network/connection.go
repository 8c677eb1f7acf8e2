package network

import (
	"net/netip"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

// addConnectionFunctions adds those that tell the two ends of the session's connection. They give NULL in a task.
func addConnectionFunctions(r *functions.Registry) {
	add := func(name string, result *types.Type, end func(functions.Info) netip.AddrPort, part func(netip.AddrPort) types.Value) {
		r.Add(typed.With(functions.SessionBound, typed.Function(name, nil, typed.Raw(result),
			func(ctx *functions.Context, _ []types.Value) types.Value {
				if address := end(ctx.Session.Info()); address.IsValid() {
					return part(address)
				}
				return types.Null
			})))
	}
	add("inet_client_addr", Inet.Type, functions.Info.ClientAddress, hostOf)
	add("inet_client_port", types.Int4, functions.Info.ClientAddress, portOf)
	add("inet_server_addr", Inet.Type, functions.Info.ServerAddress, hostOf)
	add("inet_server_port", types.Int4, functions.Info.ServerAddress, portOf)
}

func hostOf(end netip.AddrPort) types.Value {
	host := end.Addr().Unmap().WithZone("")
	return Inet.Put(netip.PrefixFrom(host, host.BitLen()))
}

func portOf(end netip.AddrPort) types.Value { return types.NewInt(int64(end.Port())) }
