package wire

import (
	"errors"
	"io"
	"net"
	"net/netip"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/scram"
	"github.com/eddydb/eddy/wire/auth"
)

func (c *conn) peer() netip.AddrPort { return c.socket.RemoteAddr().(*net.TCPAddr).AddrPort() }

// authenticate returns the role that the client has shown itself to be.
func (c *conn) authenticate(user string) (*schema.Role, error) {
	e, from := c.server.engine, c.peer()
	if err := c.checkEncryption(); err != nil {
		e.Logger.Info("a login without TLS was refused", "from", from)
		return nil, err
	}
	if err := e.Store.AwaitCurrent(c.ctx); err != nil { // at which a driver tries its next host
		return nil, err
	}
	attempt := auth.Begin(e.Store.Catalog(), e.Clock.Now(), user, from.Addr())
	matched, err := c.checkPassword(attempt)
	if err != nil {
		return nil, err
	}
	role, err := attempt.Conclude(matched)
	if err == nil { // the role may have changed while the client took its time
		err = auth.BasisOf(role).Check(e.Store.Catalog(), e.Clock.Now(), from.Addr())
	}
	if err != nil {
		e.Logger.Info("a login was refused", "user", attempt.LoggedName(), "from", from)
	}
	return role, err
}

// checkPassword reports whether the client has matched the attempt's verifier, if there is one.
func (c *conn) checkPassword(attempt auth.Attempt) (matched bool, err error) {
	if attempt.Verifier == nil {
		return false, nil
	}
	signature, err := c.exchangeProofs(*attempt.Verifier)
	if err != nil && !errors.Is(err, scram.ErrMismatch) {
		return false, err
	}
	matched = err == nil
	if err := c.server.options.Throttle.Await(c.ctx, attempt, matched); err != nil {
		return false, err
	}
	if matched {
		c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	}
	return matched, nil
}

// exchangeProofs returns the server's last message, which it has not sent.
func (c *conn) exchangeProofs(verifier scram.Verifier) (string, error) {
	exchange := scram.Exchange{Verifier: verifier}
	if c.encrypted() {
		exchange.Channel = c.server.options.Certificate.Hash
	}
	var first pgproto3.SASLInitialResponse
	if err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: exchange.Mechanisms()}, &first); err != nil {
		return "", err
	}
	challenge, err := exchange.Challenge(first.AuthMechanism, string(first.Data))
	if err != nil {
		return "", err
	}
	var final pgproto3.SASLResponse
	if err := c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, &final); err != nil {
		return "", err
	}
	return exchange.Verify(string(final.Data))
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
