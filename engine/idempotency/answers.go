package idempotency

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

const (
	// Retention is how long an answer is kept.
	Retention = 24 * time.Hour
	// MaxKeyBytes bounds a key, and MaxResultBytes the result of a call that has one.
	MaxKeyBytes, MaxResultBytes = 255, 1 << 20

	// A sweep deletes up to sweepBatch answers. Unless it has found that many, the next waits for sweepInterval.
	sweepBatch    = 256
	sweepInterval = 10 * time.Second
)

var (
	answers = table.NewRecords(schema.InternalTable(schema.WebIDs+10, "call_answers", 1,
		schema.NewColumn("id", types.Bytea), schema.NewColumn("request", types.Bytea), schema.NewColumn("expires", types.TimestampTZ),
		schema.NewColumn("seq", types.Int8), schema.NewColumn("result", types.JSON)))
	// expiries lists the answers in the order in which they expire.
	expiries = table.NewRecords(schema.InternalTable(schema.WebIDs+12, "call_expiries", 2,
		schema.NewColumn("expires", types.TimestampTZ), schema.NewColumn("id", types.Bytea)))
)

// The columns of answers, after its key.
const (
	requestColumn = iota + 1
	expiresColumn
	seqColumn
	resultColumn
)

// Builtin returns the tables that the catalog must have for this package.
func Builtin() []schema.Object { return []schema.Object{answers.Table, expiries.Table} }

// Answer is what a call gives its client.
type Answer struct {
	// Seq is the call's commit or, if it wrote nothing, the latest.
	Seq int64
	// Result is JSON.
	Result string
}

// Key is one user's name for one call.
type Key struct {
	Database   schema.ID
	User, Name string
}

// Slot is the place of one key's answer, which a transaction has locked.
type Slot struct {
	tx          *storage.Tx
	id, request types.Value
	// expired is the row of an earlier use of the key that has yet to be swept, or the zero Row.
	expired table.Row
}

// Lock waits for any other transaction that has a key. It returns the answer to the
// same request if there is one, and otherwise the slot in which to keep it.
func Lock(ctx context.Context, tx *storage.Tx, key Key, request any, now time.Time) (*Answer, *Slot, error) {
	if len(key.Name) > MaxKeyBytes {
		return nil, nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "an idempotency key can have at most %d bytes", MaxKeyBytes)
	}
	slot := &Slot{tx: tx, id: digest([]any{key.Database, []byte(key.User), []byte(key.Name)}), request: digest(request)}
	row, err := answers.Lock(ctx, tx, answers.Key(slot.id))
	if err != nil {
		return nil, nil, err
	}
	if row.Key == nil || hasExpired(row, now) {
		slot.expired = row
		return nil, slot, nil
	}
	if row.Values[requestColumn].Str() != slot.request.Str() {
		return nil, nil, sqlerr.New(sqlerr.InvalidParameterValue, "the idempotency key has been used for another call").
			WithHint("Give each call a new key, and repeat it only with the same function and arguments.")
	}
	return &Answer{Seq: row.Values[seqColumn].Int(), Result: row.Values[resultColumn].Str()}, nil, nil
}

func digest(value any) types.Value {
	encoded, _ := json.Marshal(value) // it has been decoded from JSON
	sum := sha256.Sum256(encoded)
	return types.NewString(string(sum[:]))
}

func hasExpired(answer table.Row, now time.Time) bool {
	return !now.Before(answer.Values[expiresColumn].Time())
}

// Keep stores a result, with the number that the transaction's commit will have.
func (s *Slot) Keep(ctx context.Context, result string, now time.Time) error {
	if len(result) > MaxResultBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a call with an idempotency key can return at most %d bytes", MaxResultBytes)
	}
	expires := types.NewTime(now.Add(Retention))
	row := []types.Value{s.id, s.request, expires, types.NewInt(0), types.NewString(result)}
	if err := answers.Put(ctx, s.tx, s.expired, row); err != nil {
		return err
	}
	s.tx.WriteCommitNumber(answers.Key(s.id), func(seq int64) []byte {
		row[seqColumn] = types.NewInt(seq)
		return storage.EncodeRow(answers.Table, 0, row)
	})
	return expiries.Put(ctx, s.tx, table.Row{}, []types.Value{expires, s.id})
}

// Sweeper deletes the answers that have expired. Those who add answers call it, so it keeps pace with them.
type Sweeper struct {
	mu   sync.Mutex
	next time.Time
}

var errBatchEnds = errors.New("the sweep has its batch")

// Sweep deletes a batch, if that is due and nobody else is at it.
func (s *Sweeper) Sweep(ctx context.Context, store *storage.Store, now time.Time) error {
	if !s.mu.TryLock() {
		return nil
	}
	defer s.mu.Unlock()
	if now.Before(s.next) {
		return nil
	}
	due, err := dueExpiries(store, now)
	if len(due) < sweepBatch {
		s.next = now.Add(sweepInterval)
	}
	if err != nil || len(due) == 0 {
		return err
	}
	return store.Update(func(tx *storage.Tx) error {
		for _, key := range due {
			if err := expire(ctx, tx, key, now); err != nil {
				return err
			}
		}
		return nil
	})
}

func dueExpiries(store *storage.Store, now time.Time) (keys [][]byte, err error) {
	view := store.LatestView()
	defer view.Close()
	err = expiries.Scan(view, expiries.Key(), func(row table.Row) error {
		if len(keys) == sweepBatch || now.Before(row.Values[0].Time()) {
			return errBatchEnds
		}
		keys = append(keys, row.Key)
		return nil
	})
	if errors.Is(err, errBatchEnds) {
		return keys, nil
	}
	return keys, err
}

// expire deletes a row of expiries and, unless its key has been used again, its answer.
func expire(ctx context.Context, tx *storage.Tx, key []byte, now time.Time) error {
	expiry, err := expiries.Lock(ctx, tx, key)
	if expiry.Key == nil {
		return err
	}
	answer, err := answers.Lock(ctx, tx, answers.Key(expiry.Values[1]))
	if err == nil && answer.Key != nil && hasExpired(answer, now) {
		err = answers.Put(ctx, tx, answer, nil)
	}
	if err != nil {
		return err
	}
	return expiries.Put(ctx, tx, expiry, nil)
}
