package channels

import (
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/storage"
)

// slotSize is the memory that a notification takes in each mailbox that holds it.
const slotSize = 8

// notification is a message that mailboxes share. The hub's mutex guards it.
type notification struct {
	*storage.Message
	holders int
}

// size is the memory of the notification and of its places in the mailboxes.
func (n *notification) size() int {
	if n.holders == 0 {
		return 0
	}
	return n.Size() + n.holders*slotSize
}

// queue is notifications in the order in which they were sent.
type queue struct {
	items []*notification
	// bytes counts each at its full size, even if other queues share it.
	bytes int
}

// push leaves it to the hub to record the memory, once for all queues.
func (q *queue) push(n *notification) {
	n.holders++
	q.items = append(q.items, n)
	q.bytes += n.Size()
}

// pop returns the first notification, or nil.
func (q *queue) pop(pool *memory.Pool) *notification {
	if len(q.items) == 0 {
		q.items = nil
		return nil
	}
	n := q.items[0]
	q.items[0] = nil
	q.items = q.items[1:]
	q.release(pool, n)
	return n
}

func (q *queue) deleteWhere(pool *memory.Pool, matches func(*notification) bool) {
	var kept []*notification
	for _, n := range q.items {
		if matches(n) {
			q.release(pool, n)
		} else {
			kept = append(kept, n)
		}
	}
	q.items = kept
}

func (q *queue) clear(pool *memory.Pool) {
	q.deleteWhere(pool, func(*notification) bool { return true })
}

func (q *queue) release(pool *memory.Pool, n *notification) {
	q.bytes -= n.Size()
	before := n.size()
	n.holders--
	pool.Record(n.size() - before)
}
