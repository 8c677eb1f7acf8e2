package cluster

import (
	"context"
	"sync"
)

// condition lets goroutines wait for a condition, or for their context to end. Its zero value is ready for use.
type condition struct {
	mu   sync.Mutex
	next chan struct{} // nil while nobody waits
}

// broadcast wakes all who wait.
func (c *condition) broadcast() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}

func (c *condition) listen() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = make(chan struct{})
	}
	return c.next
}

func (c *condition) await(ctx context.Context, holds func() bool) error {
	if holds() {
		return nil
	}
	for next := c.listen(); !holds(); next = c.listen() {
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
