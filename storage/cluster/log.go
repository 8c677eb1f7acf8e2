package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"
)

// Beside Raft's own, the log's file has these keys. A node is a member from when it has the second.
var nodeKey, clusterKey = []byte("eddy.node"), []byte("eddy.cluster")

// raftLog is Raft's log and stable store.
type raftLog struct{ *raftboltdb.BoltStore }

// openLog takes the entry that the data has reached, or 0 if it has never been a cluster's.
func openLog(dir, node string, reached uint64) (*raftLog, error) {
	path := filepath.Join(dir, "log.db")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && reached != 0 {
		return nil, fmt.Errorf("%q is missing: empty the data folder to join again or, to begin a new cluster with its data, start it once without --raft", path)
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	store, err := raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: &bbolt.Options{NoFreelistSync: true, FreelistType: bbolt.FreelistMapType}})
	if err != nil {
		return nil, err
	}
	l := &raftLog{store}
	if owner := l.text(nodeKey); owner != node && l.cluster() != "" {
		err = fmt.Errorf("the folder is that of node %q, not %q", owner, node)
	} else {
		err = errors.Join(l.Set(nodeKey, []byte(node)), syncDir(dir), syncDir(filepath.Dir(dir)))
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *raftLog) text(key []byte) string {
	value, _ := l.Get(key) // which fails only if there is none
	return string(value)
}

// cluster returns the ID of the node's cluster, which is empty until it has founded or joined one.
func (l *raftLog) cluster() string { return l.text(clusterKey) }

// IsMonotonic has Raft empty the log when it installs a snapshot. It would otherwise keep entries
// from before the gap, which may never have been committed, and could later send them on.
func (*raftLog) IsMonotonic() bool { return true }

// dropIfBehind empties the log if a crash came between the arrival of a snapshot and that step.
func (l *raftLog) dropIfBehind(snapshot uint64) error {
	last, err := l.LastIndex()
	if err != nil || last == 0 || last >= snapshot {
		return err
	}
	return l.DeleteRange(0, last)
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
