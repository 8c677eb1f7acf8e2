package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/storage"
)

const (
	handshakeTimeout = 5 * time.Second
	// maxHandshakes bounds the connections that have yet to show that they know the secret.
	maxHandshakes = 256

	// The handshake agrees on one of these. Raft's is followed by the data's format and by the IDs of the cluster and of
	// the node that is dialed. Nodes of two formats would read one record differently, so to Raft they are out of reach.
	callProtocol, raftProtocol = "http/1.1", "eddy-raft"
)

var errOtherSecret = errors.New("it has another EDDY_CLUSTER_SECRET or, without one, belongs to another user or an older release")

// network is a node's port and its connections. Both ends of each show that they hold the key that
// the secret gives. The one that dials also says, for the other's log, which node it is.
type network struct {
	id       string
	listener net.Listener
	secret   func() (string, error)
	logger   *slog.Logger
	cluster  atomic.Pointer[string]
	// raftFrom is when a lease that the node may have granted before it started has run out.
	raftFrom     time.Time
	calls, rafts *stream

	ctx  context.Context // lasts until close
	stop context.CancelFunc
}

func listen(options Options, logger *slog.Logger) (_ *network, err error) {
	n := &network{id: options.ID, secret: options.secret, logger: logger, raftFrom: time.Now().Add(leaseLength)}
	if _, err = n.secret(); err != nil {
		return nil, err
	}
	n.listener, err = net.Listen("tcp", options.Listen)
	if err != nil {
		return nil, err
	}
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.calls = n.newStream(options.Advertise)
	n.rafts = n.newStream(options.Advertise)
	return n, nil
}

func (n *network) tlsConfig() (*tls.Config, error) {
	secret, err := n.secret()
	if err != nil {
		return nil, err
	}
	seed, err := hkdf.Key(sha256.New, []byte(secret), nil, "eddy cluster", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	blank := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, key.Public(), key)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true, ServerName: n.id,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:   tls.RequireAnyClientCert, InsecureSkipVerify: true, // there is no authority, and the key is what counts
		VerifyConnection: func(state tls.ConnectionState) error {
			if !key.Public().(ed25519.PublicKey).Equal(state.PeerCertificates[0].PublicKey) {
				return errOtherSecret
			}
			return nil
		},
	}, err
}

// admit lets in the Raft of one cluster, or of none for an empty ID.
func (n *network) admit(cluster string) { n.cluster.Store(&cluster) }

func (n *network) clusterID() string { return *n.cluster.Load() }

func (n *network) raftProtocolOf(node string) string {
	return fmt.Sprintf("%s/%d/%s/%s", raftProtocol, storage.FormatVersion, n.clusterID(), node)
}

func (n *network) close() error {
	n.stop()
	return n.listener.Close()
}

// serve hands each connection that passes the handshake to its stream.
func (n *network) serve() {
	var handshakes sync.WaitGroup
	defer handshakes.Wait()
	room := make(chan struct{}, maxHandshakes)
	for n.ctx.Err() == nil {
		room <- struct{}{}
		socket, err := n.listener.Accept()
		if err != nil {
			<-room
			pause(n.ctx)
			continue
		}
		handshakes.Go(func() {
			defer func() { <-room }()
			n.acceptConnection(socket)
		})
	}
}

func (n *network) acceptConnection(socket net.Conn) {
	config, err := n.tlsConfig()
	if err != nil {
		n.logger.Error("cannot answer another node", "cause", errors.Join(err, socket.Close()))
		return
	}
	config.NextProtos = []string{callProtocol}
	if n.clusterID() != "" && time.Now().After(n.raftFrom) {
		config.NextProtos = append(config.NextProtos, n.raftProtocolOf(n.id))
	}
	encrypted := tls.Server(socket, config)
	c, err := n.handshake(n.ctx, encrypted)
	if err != nil {
		node := encrypted.ConnectionState().ServerName
		n.logger.Debug("a connection from another node was refused", "from", socket.RemoteAddr(), "node", node, "cause", err)
		return
	}
	to := n.calls
	if protocol := encrypted.ConnectionState().NegotiatedProtocol; protocol != callProtocol && protocol != "" {
		to = n.rafts
	}
	select {
	case to.accepted <- c:
	case <-to.ctx.Done():
		_ = c.Close()
	}
}

func (n *network) dial(ctx context.Context, address, protocol string) (net.Conn, error) {
	ctx, stop := mergeContexts(ctx, n.ctx)
	defer stop()
	config, err := n.tlsConfig()
	if err != nil {
		return nil, err
	}
	socket, err := (&net.Dialer{Timeout: handshakeTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	config.NextProtos = []string{protocol}
	return n.handshake(ctx, tls.Client(socket, config))
}

func (n *network) handshake(ctx context.Context, encrypted *tls.Conn) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	socket := encrypted.NetConn()
	if err := encrypted.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return &conn{encrypted, socket, context.AfterFunc(n.ctx, func() { _ = socket.Close() })}, nil
}

// conn is closed with its network, if not before.
type conn struct {
	net.Conn
	socket net.Conn
	forget func() bool
}

// Close sends no TLS close_notify, which would block on a node that has stopped reading.
func (c *conn) Close() error {
	c.forget()
	return c.socket.Close()
}

// stream is the connections of one protocol, as a raft.StreamLayer.
type stream struct {
	network  *network
	address  advertised
	accepted chan net.Conn
	ctx      context.Context
	stop     context.CancelFunc
}

func (n *network) newStream(address string) *stream {
	s := &stream{network: n, address: advertised(address), accepted: make(chan net.Conn)}
	s.ctx, s.stop = context.WithCancel(n.ctx)
	return s
}

func (s *stream) Accept() (net.Conn, error) {
	select {
	case c := <-s.accepted:
		return c, nil
	case <-s.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (s *stream) Close() error {
	s.stop()
	return nil
}

func (s *stream) Addr() net.Addr { return s.address }

// named returns a target for Dial that only one node answers. Raft takes whoever is at an address for the
// member that it knows there, so a node that had come by another's would vote and acknowledge in its name.
func named(id raft.ServerID, address raft.ServerAddress) raft.ServerAddress {
	return raft.ServerAddress(id) + "@" + address
}

func (s *stream) Dial(target raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	id, address, _ := strings.Cut(string(target), "@")
	return s.network.dial(s.ctx, address, s.network.raftProtocolOf(id))
}

// advertised is an address whose host stays a name, so that it may come to mean another machine.
type advertised string

func (advertised) Network() string { return "tcp" }

func (a advertised) String() string { return string(a) }
