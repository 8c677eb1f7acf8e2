package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

const (
	// statusTimeout is how long a node has to tell its status.
	statusTimeout = time.Second
	// absenceTimeout takes its place where a change of membership rests on a node being gone, and not merely slow.
	absenceTimeout = 10 * time.Second
)

// status is what a node says of itself.
type status struct {
	ID            string `json:"id"`
	Address       string `json:"address"`
	ClientAddress string `json:"client_address"`
	NonVoter      bool   `json:"non_voter,omitempty"`
	// Cluster is empty until it is a member, and Leader, an address, while it knows of none.
	Cluster string `json:"cluster,omitempty"`
	Leader  string `json:"leader,omitempty"`
	Seq     int64  `json:"seq"`
	// Format is its storage.FormatVersion. Releases of format 1 send none.
	Format int `json:"format"`
}

// checkFormat refuses a node whose release has another data format than this one.
func (s status) checkFormat() error {
	if s.Format == storage.FormatVersion {
		return nil
	}
	return fmt.Errorf("node %q runs a release of data format %d, which cannot share a cluster with one of format %d: upgrade every node",
		s.ID, cmp.Or(s.Format, 1), storage.FormatVersion)
}

func (n *Node) status() status {
	leader, _ := n.leaderTracker.current()
	return status{
		ID: n.ID(), Address: n.options.Advertise, ClientAddress: n.options.clientAddress, NonVoter: n.options.NonVoter,
		Cluster: n.network.clusterID(), Leader: leader.address, Seq: n.Store.Seq(), Format: storage.FormatVersion,
	}
}

// pollStatus asks several nodes at once for their status. The error is for one of those that have not answered.
func (n *Node) pollStatus(ctx context.Context, timeout time.Duration, addresses ...string) (answers []status, unanswered error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answers = make([]status, len(addresses))
	failures := make([]error, len(addresses))
	var asking sync.WaitGroup
	for i, address := range addresses {
		asking.Go(func() {
			answers[i], failures[i] = statusCall.send(ctx, n, address, struct{}{})
			if failures[i] != nil {
				failures[i] = fmt.Errorf("cannot reach %s: %w", address, failures[i])
			}
		})
	}
	asking.Wait()
	return slices.DeleteFunc(answers, func(s status) bool { return s.ID == "" }), cmp.Or(failures...)
}

// statusCache holds the last status heard from each node. Its zero value is ready for use.
type statusCache struct {
	mu   sync.Mutex
	byID map[string]status
	// joinFailure says what keeps this node from its place in the cluster, if anything.
	joinFailure string
}

func (d *statusCache) note(s status) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byID == nil {
		d.byID = map[string]status{}
	}
	d.byID[s.ID] = s
}

func (d *statusCache) last(id string) status {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.byID[id]
}

func (d *statusCache) lastJoinFailure() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.joinFailure
}

// setJoinFailure reports whether it is a new one.
func (d *statusCache) setJoinFailure(text string) (changed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	changed = text != d.joinFailure
	d.joinFailure = text
	return changed
}

func (n *Node) servers() []raft.Server { return n.raft.GetConfiguration().Configuration().Servers }

func (n *Node) voters() []raft.Server {
	return slices.DeleteFunc(slices.Clone(n.servers()), func(s raft.Server) bool { return s.Suffrage != raft.Voter })
}

func (n *Node) member(id string) (raft.Server, bool) {
	for _, server := range n.servers() {
		if string(server.ID) == id {
			return server, true
		}
	}
	return raft.Server{}, false
}

func (n *Node) addresses() (addresses []string) {
	for _, server := range n.servers() {
		addresses = append(addresses, string(server.Address))
	}
	return addresses
}

// Has implements storage.Cluster.
func (n *Node) Has(id string) bool {
	_, found := n.member(id)
	return found
}

// Member is a node as another sees it.
type Member struct {
	ID, Address string
	// Role is "leader", "follower" or "non-voter".
	Role      string
	Reachable bool
	// ClientAddress and Seq, its latest commit, are as last heard, and Heard is false if they never were.
	Heard         bool
	ClientAddress string
	Seq           int64
	// Lag is how many commits it is behind the node that is furthest on.
	Lag int64
}

// Members asks every node how far it has got.
func (n *Node) Members(ctx context.Context) (members []Member) {
	furthest := n.Store.Seq() // before the others are asked, so that the time which that takes is not counted as lag
	answers, _ := n.pollStatus(ctx, statusTimeout, n.addresses()...)
	answers = append(slices.DeleteFunc(answers, func(s status) bool { return s.Cluster != n.network.clusterID() }), n.status())
	for _, s := range answers {
		n.statusCache.note(s)
		if s.ID != n.ID() {
			furthest = max(furthest, s.Seq)
		}
	}
	leader, _ := n.leaderTracker.current()
	for _, server := range n.servers() {
		id := string(server.ID)
		last := n.statusCache.last(id)
		m := Member{
			ID: id, Address: string(server.Address), Role: "follower",
			Reachable: slices.ContainsFunc(answers, func(s status) bool { return s.ID == id }),
			Heard:     last.ID != "", ClientAddress: last.ClientAddress, Seq: last.Seq, Lag: max(0, furthest-last.Seq),
		}
		if id == leader.id {
			m.Role = "leader"
		} else if server.Suffrage != raft.Voter {
			m.Role = "non-voter"
		}
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.ID, b.ID) })
	return members
}

// Remove takes a node out of the cluster, which only the leader can.
func (n *Node) Remove(ctx context.Context, id string) error {
	n.admitting.Lock()
	defer n.admitting.Unlock()
	if !n.Store.Leading() {
		return n.NotLeader()
	}
	if !n.Has(id) {
		return sqlerr.New(sqlerr.UndefinedObject, "node \"%s\" does not exist", id)
	}
	left := slices.DeleteFunc(n.voters(), func(voter raft.Server) bool { return string(voter.ID) == id })
	if reachable := n.countReachable(ctx, left, len(left)/2+1); reachable <= len(left)/2 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "without node \"%s\" the cluster would have no majority", id).
			WithDetail("Of the %d voters that would be left, %d can be reached.", len(left), reachable)
	}
	if n.reconfigure(n.raft.RemoveServer(raft.ServerID(id), 0, 0)) != nil {
		return errOutcomeUnknown
	}
	n.logger.Info("a node has been removed", "node", id)
	return nil
}

// countReachable returns how many of some members answer. It stops waiting once enough have.
func (n *Node) countReachable(ctx context.Context, members []raft.Server, enough int) (reachable int) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan bool, len(members))
	for _, member := range members {
		go func() {
			if string(member.ID) == n.ID() {
				answered <- true
				return
			}
			answers, _ := n.pollStatus(ctx, absenceTimeout, string(member.Address))
			answered <- len(answers) == 1 && answers[0].ID == string(member.ID) && answers[0].Cluster == n.network.clusterID()
		}()
	}
	for i := 0; i < len(members) && reachable < enough; i++ {
		if <-answered {
			reachable++
		}
	}
	return reachable
}

func (n *Node) reconfigure(change raft.IndexFuture) error {
	defer n.stateChanged.broadcast()
	return change.Error()
}
