package server

import (
	"net"
	"testing"
)

func TestListeningBeyondLoopbackNeedsAPassword(t *testing.T) {
	for host, loopback := range map[string]bool{
		"127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false,
	} {
		for _, protected := range []bool{false, true} {
			given, local := &port{addr: &net.TCPAddr{IP: net.ParseIP(host)}}, &port{addr: &net.TCPAddr{IP: net.IPv6loopback}}
			for i, p := range []ports{{postgres: given}, {postgres: given, http: local}, {postgres: local, http: given}} {
				if err := p.mayListen(protected); (err == nil) != (loopback || protected) {
					t.Errorf("%q in case %d, with a password %t: got %v", host, i, protected, err)
				}
			}
		}
	}
}
