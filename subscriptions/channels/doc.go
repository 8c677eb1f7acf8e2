// Package channels carries NOTIFY to the sessions that LISTEN.
//
// LISTEN, UNLISTEN and NOTIFY all arrive as messages of a commit, so they take
// effect exactly there and in commit order, and a commit's own notifications
// follow its changes to who listens. Nothing here waits for a client or has a
// goroutine: each listening session has a bounded Mailbox, which it empties itself.
//
// A notification counts once in the server's memory budget, however many mailboxes hold it. When
// all mailboxes together pass their share, the listeners that are furthest behind are disconnected.
package channels
