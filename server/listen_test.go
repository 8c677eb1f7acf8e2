package server

import (
	"net"
	"testing"
)

func TestListeningBeyondLoopbackNeedsAPassword(t *testing.T) {
	for host, loopback := range map[string]bool{"127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false} {
		for _, protected := range []bool{false, true} {
			if err := mayListen(&net.TCPAddr{IP: net.ParseIP(host)}, protected); (err == nil) != (loopback || protected) {
				t.Errorf("%q, with a password %t: got %v", host, protected, err)
			}
		}
	}
}
