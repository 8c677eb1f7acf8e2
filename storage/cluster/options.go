package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"

	"github.com/eddydb/eddy/sql/schema"
)

const (
	// DefaultLogSize is for Options.LogSize.
	DefaultLogSize = 64 << 20
	// MinSecretLength keeps a secret from being guessed, which anyone who can reach the port may try at leisure.
	MinSecretLength = 32
)

// Options says who a node is and where it finds the others.
type Options struct {
	ID string
	// Listen is the address for other nodes, and Advertise, if they need another, the one that they dial.
	Listen, Advertise string
	// Join is the addresses of some nodes, which may include this one.
	Join     []string
	NonVoter bool
	// Secret is the same on all nodes. It may be empty only on loopback, where one user's nodes then share a random one.
	Secret string
	// Without a Secret, a new node shows its Password to the leader, whose Admits decides whether it may join.
	Password string
	Admits   func(catalog *schema.Catalog, password string) bool
	// LogSize is the least that Raft's log keeps, in bytes, for nodes that are behind.
	LogSize int64

	clientAddress string
}

var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$`)

// complete fills in the defaults, and refuses what cannot work.
func (o *Options) complete() error {
	o.Advertise = cmp.Or(o.Advertise, o.Listen)
	o.LogSize = cmp.Or(o.LogSize, DefaultLogSize)
	listen, err := net.ResolveTCPAddr("tcp", o.Listen)
	if err != nil {
		return fmt.Errorf("--raft takes HOST:PORT: %w", err)
	}
	for _, address := range o.Join {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return fmt.Errorf("--join takes HOST:PORT,...: %w", err)
		}
	}
	host, port, err := net.SplitHostPort(o.Advertise)
	switch {
	case err != nil:
		return fmt.Errorf("--raft-advertise takes HOST:PORT: %w", err)
	case !validID.MatchString(o.ID):
		return errors.New("--raft needs a --node-id of up to 63 letters, digits, dots, hyphens and underscores")
	case host == "" || port == "0" || net.ParseIP(host).IsUnspecified():
		return fmt.Errorf("other nodes cannot dial %s: give --raft, or else --raft-advertise, an address that they can", o.Advertise)
	case o.Secret == "" && !listen.IP.IsLoopback():
		return fmt.Errorf("--raft: %s is not a loopback address: set EDDY_CLUSTER_SECRET, the same on every node", o.Listen)
	case o.Secret != "" && len(o.Secret) < MinSecretLength:
		return fmt.Errorf("EDDY_CLUSTER_SECRET needs at least %d characters, such as those from: openssl rand -hex 32", MinSecretLength)
	case o.NonVoter && len(o.Join) == 0:
		return errors.New("--non-voter needs --join")
	}
	return nil
}
