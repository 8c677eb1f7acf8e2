//go:build full

package cluster

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"time"
)

// proxy carries every connection from other nodes to one. While either end is cut off,
// it lets nothing through and closes nothing, as a broken network does.
type proxy struct {
	net.Listener
	to      *node
	copying sync.WaitGroup
}

func startProxy(to *node) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		to.t.Fatal(err)
	}
	p := &proxy{Listener: listener, to: to}
	p.copying.Go(func() {
		for conn, err := p.Accept(); err == nil; conn, err = p.Accept() {
			p.copying.Go(func() { p.carry(conn) })
		}
	})
	return p
}

func (p *proxy) carry(in net.Conn) {
	defer in.Close()
	hello := make([]byte, 4096)
	length, err := in.Read(hello)
	if err != nil {
		return
	}
	out, err := net.Dial("tcp", *p.to.raftAddress.Load())
	if err != nil {
		return
	}
	// A node gives its ID in the clear, at the start of the TLS handshake.
	ends := slices.DeleteFunc(p.to.all(), func(n *node) bool { return n != p.to && !bytes.Contains(hello[:length], []byte(n.id)) })
	relay := func(to, from net.Conn, data []byte) {
		defer to.Close()
		buffer := make([]byte, 64<<10)
		for err := error(nil); ; {
			for slices.ContainsFunc(ends, func(n *node) bool { return n.cutOff.Load() }) {
				time.Sleep(5 * time.Millisecond)
			}
			if _, failure := to.Write(data); err != nil || failure != nil {
				return
			}
			var n int
			n, err = from.Read(buffer)
			data = buffer[:n]
		}
	}
	p.copying.Go(func() { relay(in, out, nil) })
	relay(out, in, hello[:length])
}
