package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"
)

// child is a server program that the harness started.
type child struct {
	cmd     *exec.Cmd
	exited  chan struct{}
	exitErr error // set before exited is closed

	mu  sync.Mutex
	log bytes.Buffer
}

// startChild starts cmd and waits until its standard error matches ready. It returns the submatches.
func startChild(cmd *exec.Cmd, ready *regexp.Regexp) (*child, []string, error) {
	c := &child{cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr = c
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	go func() {
		c.exitErr = cmd.Wait()
		close(c.exited)
	}()
	deadline := time.After(Patience)
	for {
		if match := ready.FindStringSubmatch(c.stderr()); match != nil {
			return c, match, nil
		}
		select {
		case <-c.exited:
			return nil, nil, fmt.Errorf("%s ended before it was ready (%s):\n%s", cmd.Path, cmd.ProcessState, c.stderr())
		case <-deadline:
			_ = c.end(os.Kill)
			return nil, nil, fmt.Errorf("%s did not become ready:\n%s", cmd.Path, c.stderr())
		case <-time.After(pollInterval):
		}
	}
}

func (c *child) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.Write(p)
}

func (c *child) stderr() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.String()
}

// end signals the program, waits for it to exit and returns how it did.
func (c *child) end(signal os.Signal) error {
	_ = c.cmd.Process.Signal(signal) // fails only if it has already exited
	select {
	case <-c.exited:
		return c.exitErr
	case <-time.After(Patience):
		_ = c.cmd.Process.Kill()
		return fmt.Errorf("%s did not exit on %v", c.cmd.Path, signal)
	}
}
