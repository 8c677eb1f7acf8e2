// Package scheduler runs SQL at set times, or when tables change.
//
// A task is a row of an internal table, so the statements that change one are
// transactional, and the Scheduler follows that table as any listener would. A run
// commits its body and its bookkeeping together: after a crash it has either
// happened, or is still due.
//
// task.go is the pure core, which says when a task is due and what a run leaves
// behind. The rest is the shell around it.
package scheduler
