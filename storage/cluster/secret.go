package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// secret returns what the nodes of a cluster prove to each other that they know.
func (o Options) secret() (string, error) {
	if o.Secret != "" {
		return o.Secret, nil
	}
	secret, err := localSecret(filepath.Join(os.TempDir(), fmt.Sprint("eddy-", os.Geteuid())))
	if err != nil {
		return "", fmt.Errorf("set EDDY_CLUSTER_SECRET, as this machine's nodes cannot share a secret of their own: %w", err)
	}
	return secret, nil
}

// localSecret returns a random secret that all of one user's nodes find in dir, and no other user can read.
// That user can read their data folders in any case.
//
// It is read for each connection, so the nodes still agree after a temporary folder has been cleaned.
func localSecret(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s is not a folder of this user alone", dir)
	}
	path := filepath.Join(dir, "cluster-secret")
	secret, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return string(secret), err
	}
	// Nodes start together. A link appears whole, and fails if another node's is there.
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := writeFile(draft, strings.NewReader(rand.Text()+rand.Text())); err != nil {
		return "", err
	}
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	secret, err = os.ReadFile(path)
	return string(secret), err
}
