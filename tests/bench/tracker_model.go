package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// board is what one tenant's users should see. Only its writer changes it.
type board struct {
	tenant, tenants, issues int
	// shown has the top issues, the lowest first. added counts the comments on each issue, beyond its first.
	shown       []int
	added       map[int]int
	rank, picks int
	changes     []boardChange

	// received counts its users' replies. served is signalled when they bring unserved to zero.
	received, unserved atomic.Int64
	served             chan struct{}
}

// version rises with each change to a board, and can be told from the rows alone.
type version struct{ topRank, comments int }

func (v version) includes(other version) bool {
	return v.topRank > other.topRank || v.topRank == other.topRank && v.comments >= other.comments
}

type boardChange struct {
	version
	due time.Time
}

func newBoard(tenant int, size trackerOptions) *board {
	b := &board{tenant: tenant, tenants: size.tenants, issues: size.issues / size.tenants, added: map[int]int{}}
	b.served = make(chan struct{}, 1)
	for n := b.issues - trackerWindow; n < b.issues; n++ {
		b.shown = append(b.shown, n*b.tenants+tenant)
	}
	b.rank = slices.Max(b.shown)
	return b
}

func (b *board) pickHidden() int {
	for {
		b.picks++
		issue := b.picks*stride%b.issues*b.tenants + b.tenant
		if !slices.Contains(b.shown, issue) {
			return issue
		}
	}
}

func (b *board) commentOnHidden() (issue int) {
	issue = b.pickHidden()
	b.added[issue]++
	return issue
}

func (b *board) commentOnShown(due time.Time) (issue int) {
	b.picks++
	issue = b.shown[b.picks%trackerWindow]
	b.added[issue]++
	b.record(due)
	return issue
}

func (b *board) raise(due time.Time) (issue, rank int) {
	issue = b.pickHidden()
	b.shown = append(b.shown[1:], issue)
	b.rank++
	b.record(due)
	return issue, b.rank
}

func (b *board) record(due time.Time) {
	v := version{topRank: b.rank}
	for _, issue := range b.shown {
		v.comments += 1 + b.added[issue]
	}
	b.changes = append(b.changes, boardChange{v, due})
}

// viewer is one user's screen.
type viewer struct {
	board *board
	rows  map[int]issueRow
	// seen counts the board's changes that rows include.
	seen int

	mu     sync.Mutex
	unread []unreadReply
}

// unreadReply has the function that will apply it to a viewer's rows.
type unreadReply struct {
	reply
	apply func(*viewer, reply) error
}

type issueRow struct {
	ID, Rank int
	Title    string
	Comments int
}

func (v *viewer) receive(r reply, apply func(*viewer, reply) error) {
	v.mu.Lock()
	v.unread = append(v.unread, unreadReply{r, apply})
	v.mu.Unlock()
	v.board.received.Add(1)
	if v.board.unserved.Add(-1) == 0 {
		v.board.served <- struct{}{}
	}
}

func (v *viewer) isBehind() bool { return v.seen < len(v.board.changes) }

// catchUp applies the replies so far, and appends the latency of each change that they bring.
func (v *viewer) catchUp(latencies []float64) ([]float64, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, r := range v.unread {
		if err := r.apply(v, r.reply); err != nil {
			return nil, err
		}
		var held version
		for _, row := range v.rows {
			held.topRank = max(held.topRank, row.Rank)
			held.comments += row.Comments
		}
		for ; v.isBehind() && held.includes(v.board.changes[v.seen].version); v.seen++ {
			latencies = append(latencies, milliseconds(r.at.Sub(v.board.changes[v.seen].due)))
		}
	}
	v.unread = nil
	return latencies, nil
}

// applyDiffs takes a message of Eddy's.
func (v *viewer) applyDiffs(r reply) error {
	var message struct {
		Type  string
		Diffs []struct {
			Kind    string
			Added   []issueRow `json:"added_rows"`
			Removed []issueRow `json:"removed_rows"`
		}
	}
	if err := json.Unmarshal(r.text, &message); err != nil {
		return err
	}
	for _, d := range message.Diffs {
		for _, row := range d.Removed {
			if v.rows[row.ID] != row {
				return fmt.Errorf("%s removes a row that the user does not hold", r.text)
			}
			delete(v.rows, row.ID)
		}
		for _, row := range d.Added {
			v.rows[row.ID] = row
		}
	}
	if message.Type != "diffs" || len(v.rows) != trackerWindow || message.Diffs[0].Kind == "error" {
		return fmt.Errorf("got %s, which leaves %d rows", r.text, len(v.rows))
	}
	return nil
}

// applyResult takes the rows of a query.
func (v *viewer) applyResult(r reply) (err error) {
	v.rows, err = parseIssueRows(r.rows())
	return err
}

func parseIssueRows(lines []string) (map[int]issueRow, error) {
	rows := map[int]issueRow{}
	for _, line := range lines {
		cells := strings.Split(line, "\t")
		row := issueRow{Title: cells[2]}
		for i, into := range map[int]*int{0: &row.ID, 1: &row.Rank, 3: &row.Comments} {
			var err error
			*into, err = strconv.Atoi(cells[i])
			if err != nil {
				return nil, err
			}
		}
		rows[row.ID] = row
	}
	return rows, nil
}
