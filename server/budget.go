package server

import (
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/subscriptions/live"
)

// DefaultMemory and MinMemory are for Config.Memory.
const DefaultMemory, MinMemory = 4 << 30, 16 << 20

// minRuntimeLimit keeps Go's collector from running without pause in a server with a very small budget.
const minRuntimeLimit = 192 << 20

// cacheSize is for the store's block cache, out of which Pebble also takes its memtables.
func (c Config) cacheSize() int64 { return c.Memory / 8 }

// newBudget returns what is left of Memory after the store's caches. That of hot keys is up to a seventh of the block cache.
func (c Config) newBudget() *memory.Pool {
	return memory.NewBudget(c.Memory - c.cacheSize() - c.cacheSize()/7)
}

// RuntimeMemoryLimit returns the limit for Go's runtime in a process that runs only this server.
// It is above the budget, which counts live data, so that the collector has room for garbage.
func (c Config) RuntimeMemoryLimit() int64 {
	budget := c.withDefaults().Memory
	return max(budget+budget/8*3, minRuntimeLimit)
}

func (c Config) subscriptionMemory() live.Memory {
	return live.Memory{Server: c.Budget, Held: c.Memory / 2, Runs: c.Memory / 4}
}

func (c Config) notificationMemory() *memory.Pool {
	return c.Budget.Child("unread notifications", c.Memory/4)
}
