package wire

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// alpnProtocol is the name of PostgreSQL's protocol in a TLS handshake.
	alpnProtocol = "postgresql"
	// handshakeRecord is the first byte of TLS. No startup packet is long enough to begin with it.
	handshakeRecord = 0x16
)

var errNeedsTLS = sqlerr.New(sqlerr.InvalidAuthorization, "a connection from beyond loopback must use TLS").
	WithHint("Connect with sslmode=verify-full, or start the server with --tls-optional.")

// tlsConfig returns nil for a server without a certificate.
func tlsConfig(options Options) *tls.Config {
	if options.Certificate == nil {
		return nil
	}
	config := options.Certificate.Config.Clone()
	config.NextProtos = []string{alpnProtocol}
	return config
}

func (c *conn) encrypted() bool { return c.stream != c.socket }

// checkEncryption refuses a login without TLS from another host, if the server offers TLS.
func (c *conn) checkEncryption() error {
	if c.encrypted() || c.server.tls == nil || c.server.options.TLSOptional || c.peer().Addr().Unmap().IsLoopback() {
		return nil
	}
	return errNeedsTLS
}

// answerTLSRequest starts TLS for a client that has asked whether there is any.
func (c *conn) answerTLSRequest() error {
	if c.server.tls == nil || c.encrypted() {
		c.out = append(c.out, 'N')
		return c.flush()
	}
	if c.in.Buffered() > 0 { // which would later pass for encrypted
		return errProtocol("received unencrypted data after SSL request")
	}
	c.out = append(c.out, 'S')
	if err := c.flush(); err != nil {
		return err
	}
	_, err := c.handshake(c.socket)
	return err
}

// acceptDirectTLS starts TLS for a client that begins with the handshake, as under sslnegotiation=direct.
// The client must name the protocol, so that one which means to speak another cannot be led here.
func (c *conn) acceptDirectTLS() error {
	first, err := c.in.Peek(1)
	if err != nil || first[0] != handshakeRecord {
		return err
	}
	if c.server.tls == nil {
		return c.abandonHandshake(errors.New("the server has no certificate"))
	}
	buffered, err := c.in.take(c.in.Buffered())
	if err != nil {
		return err
	}
	rewound := io.MultiReader(bytes.NewReader(bytes.Clone(buffered)), c.socket)
	protocol, err := c.handshake(rewoundConn{Conn: c.socket, in: rewound})
	if err == nil && protocol != alpnProtocol {
		return c.abandonHandshake(errors.New("a direct connection did not use ALPN"))
	}
	return err
}

// handshake returns the protocol that the client has named, if any.
func (c *conn) handshake(transport net.Conn) (protocol string, err error) {
	stream := tls.Server(transport, c.server.tls)
	if err := stream.HandshakeContext(c.ctx); err != nil {
		return "", c.abandonHandshake(err)
	}
	c.stream = stream
	c.in.Reset(stream)
	return stream.ConnectionState().NegotiatedProtocol, nil
}

// abandonHandshake ends the connection without a message, which the client could not read.
func (c *conn) abandonHandshake(cause error) error {
	c.server.engine.Logger.Debug("a TLS handshake failed", "from", c.peer(), "cause", cause)
	c.broken = errClientGone
	return io.EOF
}

// rewoundConn is a connection whose first bytes are read again.
type rewoundConn struct {
	net.Conn
	in io.Reader
}

func (c rewoundConn) Read(p []byte) (int, error) { return c.in.Read(p) }
