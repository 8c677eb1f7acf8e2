package wire

import (
	"crypto/tls"
	"errors"
	"io"
	"net"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/scram"
	"github.com/eddydb/eddy/wire/auth"
)

// encrypt answers a request for TLS.
func (c *conn) encrypt() error {
	certificate := c.server.options.Certificate
	if certificate == nil || c.stream != c.socket {
		c.out = append(c.out, 'N')
		return c.flush()
	} else if c.in.Buffered() > 0 { // which would later pass for encrypted
		return errProtocol("received unencrypted data after SSL request")
	}
	c.out = append(c.out, 'S')
	if err := c.flush(); err != nil {
		return err
	}
	encrypted := tls.Server(c.socket, certificate.Config)
	if err := encrypted.HandshakeContext(c.ctx); err != nil {
		c.server.backend.Logger.Debug("a TLS handshake failed", "from", c.socket.RemoteAddr(), "cause", err)
		c.broken = errClientGone
		return io.EOF
	}
	c.stream = encrypted
	c.in.Reset(encrypted)
	return nil
}

// authenticate returns the role that the client has shown itself to be.
func (c *conn) authenticate(user string) (*schema.Role, error) {
	backend, from := c.server.backend, c.socket.RemoteAddr().(*net.TCPAddr).AddrPort()
	err := backend.Store.AwaitCurrent(c.ctx)
	if err != nil { // at which a driver tries its next host
		return nil, err
	}
	attempt := auth.Begin(backend.Store.Catalog(), backend.Clock.Now(), user, from.Addr())
	if attempt.Verifier != nil {
		if err = c.exchangeProofs(*attempt.Verifier); err != nil && !errors.Is(err, scram.ErrMismatch) {
			return nil, err
		}
	}
	role, err := attempt.Conclude(err == nil)
	if err != nil {
		backend.Logger.Info("a login was refused", "user", attempt.LoggedName(), "from", from)
	}
	return role, err
}

func (c *conn) exchangeProofs(verifier scram.Verifier) error {
	exchange := scram.Exchange{Verifier: verifier}
	if c.stream != c.socket {
		exchange.Channel = c.server.options.Certificate.Hash
	}
	var first pgproto3.SASLInitialResponse
	if err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: exchange.Mechanisms()}, &first); err != nil {
		return err
	}
	challenge, err := exchange.Challenge(first.AuthMechanism, string(first.Data))
	if err != nil {
		return err
	}
	var final pgproto3.SASLResponse
	if err := c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, &final); err != nil {
		return err
	}
	proof, err := exchange.Verify(string(final.Data))
	if err == nil {
		c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(proof)})
	}
	return err
}

// ask sends one step of an exchange, and reads the client's.
func (c *conn) ask(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.send(question)
	if err := c.flush(); err != nil {
		return err
	}
	switch kind, err := c.in.ReadByte(); {
	case err != nil:
		return err
	case kind == 'X':
		return io.EOF
	case kind != 'p':
		return errProtocol("expected SASL response, got message type %d", kind)
	}
	body, err := c.in.body(MaxStartupSize)
	if err != nil {
		return err
	}
	return decode(answer, body)
}
