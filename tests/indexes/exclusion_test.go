package indexes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/tests/harness"
)

const excluded = "23P01"

func startBookings(t *testing.T, clauses string) (eddy *harness.Eddy, first, second *harness.Conn) {
	eddy = harness.StartEddy(t, harness.WithFS(vfs.NewMem()))
	first = eddy.Connect(t)
	first.MustExec("CREATE EXTENSION btree_gist")
	first.MustExec("CREATE TABLE booking (room int, during int4range, EXCLUDE USING gist (room WITH =, during WITH &&) " + clauses + ")")
	return eddy, first, eddy.Connect(t)
}

func book(room, from, to int) string {
	return fmt.Sprintf("INSERT INTO booking VALUES (%d, '[%d,%d)')", room, from, to)
}

var isolationLevels = []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}

func TestOnlyAConflictingBookingWaits(t *testing.T) {
	_, first, second := startBookings(t, "")
	for room, level := range isolationLevels {
		begin := "BEGIN ISOLATION LEVEL " + level + ";"
		first.MustExec(begin + book(room, 10, 20))
		second.MustExec(begin + book(room, 20, 30) + ";" + book(room+10, 10, 20))
		waiting := second.StartBlocked(book(room, 5, 11))
		first.MustExec("ROLLBACK")
		waiting.ExpectTag("INSERT 0 1")

		waiting = first.StartBlocked(book(room, 29, 1000))
		second.MustExec("COMMIT")
		waiting.ExpectError(excluded)

		first.MustExec(begin + "SELECT 1")
		second.MustExec(book(room, 50, 60))
		first.ExpectError(excluded, book(room, 55, 56))
		first.MustExec("ROLLBACK")
	}
}

func TestABookingWaitsForOneThatIsBeingMoved(t *testing.T) {
	_, first, second := startBookings(t, "")
	first.MustExec(book(1, 10, 20))
	first.MustExec("BEGIN; DELETE FROM booking")
	waiting := second.StartBlocked(book(1, 15, 25))
	first.MustExec(book(1, 24, 30)) // which the waiter must not be in the way of
	first.MustExec("ROLLBACK")
	waiting.ExpectError(excluded)

	first.MustExec("BEGIN; UPDATE booking SET during = '[0,15)'")
	waiting = second.StartBlocked(book(1, 15, 25))
	first.MustExec("COMMIT")
	waiting.ExpectTag("INSERT 0 1")
}

func TestASavepointGivesUpABooking(t *testing.T) {
	_, first, second := startBookings(t, "")
	first.MustExec("BEGIN; SAVEPOINT s;" + book(1, 10, 20))
	waiting := second.StartBlocked(book(1, 15, 25))
	first.MustExec("ROLLBACK TO s")
	waiting.ExpectTag("INSERT 0 1")
}

func TestCrossedBookingsAreADeadlock(t *testing.T) {
	_, first, second := startBookings(t, "")
	first.MustExec("BEGIN;" + book(1, 10, 20))
	second.MustExec("BEGIN;" + book(2, 10, 20))
	waiting := first.StartBlocked(book(2, 15, 25))
	second.ExpectError("40P01", book(1, 15, 25))
	second.MustExec("ROLLBACK")
	waiting.ExpectTag("INSERT 0 1")
}

func TestDoNothingWaitsForTheOutcome(t *testing.T) {
	_, first, second := startBookings(t, "")
	const orNothing = " ON CONFLICT DO NOTHING"
	first.MustExec("BEGIN;" + book(1, 10, 20))
	waiting := second.StartBlocked(book(1, 15, 25) + orNothing)
	first.MustExec("COMMIT")
	waiting.ExpectTag("INSERT 0 0")

	second.MustExec("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	first.MustExec(book(1, 30, 40))
	second.ExpectError("40001", book(1, 35, 45)+orNothing)
}

func TestADeferredBookingWaitsAtItsCommit(t *testing.T) {
	_, first, second := startBookings(t, "WHERE (room > 0) INITIALLY DEFERRED")
	for room, outcome := range []string{"COMMIT", "ROLLBACK"} {
		first.MustExec("BEGIN;" + book(room+1, 10, 20))
		second.MustExec("BEGIN;" + book(room+1, 15, 25))
		waiting := second.StartBlocked("COMMIT")
		first.MustExec(outcome)
		if outcome == "COMMIT" {
			waiting.ExpectError(excluded)
		} else {
			waiting.ExpectTag("COMMIT")
		}
	}
}

func TestALargeLoadStillExcludes(t *testing.T) {
	_, first, second := startBookings(t, "")
	first.MustExec("BEGIN; INSERT INTO booking SELECT n, '[0,10)' FROM generate_series(1, 25000) n")
	waiting := second.StartBlocked(book(25000, 5, 6))
	first.MustExec("COMMIT")
	waiting.ExpectError(excluded)
}

func TestConcurrentWritersNeverBookTwice(t *testing.T) {
	const overlaps = `SELECT count(*) - (SELECT count(*) FROM booking)
		FROM booking a JOIN booking b USING (room) WHERE a.during && b.during`
	for _, clauses := range []string{"", "INITIALLY DEFERRED"} {
		eddy, observer, _ := startBookings(t, clauses)
		observer.MustExec("SET eddy.indexes = off")
		var commits, refusals atomic.Int64
		var writers sync.WaitGroup
		for seed := range 6 {
			conn := eddy.Connect(t)
			conn.MustExec("SET default_transaction_isolation = '" + isolationLevels[seed%3] + "'")
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			writers.Go(func() {
				for range 150 {
					_, err := conn.Try(randomBooking(random) + ";" + randomBooking(random))
					switch code := harness.SQLState(err); {
					case err == nil:
						commits.Add(1)
					case code == excluded:
						refusals.Add(1)
					case !slices.Contains([]string{"40001", "40P01"}, code):
						t.Error(err)
					}
					if rows, err := conn.TryRows(overlaps); err != nil || rows[0][0] != "0" {
						t.Errorf("overlapping bookings: %v, %v", rows, err)
					}
				}
			})
		}
		writers.Wait()
		observer.ExpectRows(overlaps, "0")
		if commits.Load() == 0 || refusals.Load() == 0 {
			t.Errorf("%d commits and %d refusals", commits.Load(), refusals.Load())
		}
	}
}

func randomBooking(random *rand.Rand) string {
	room, from := random.IntN(2), random.IntN(40)
	switch random.IntN(4) {
	case 0:
		return fmt.Sprintf("DELETE FROM booking WHERE room = %d AND during && '[%d,%d)'", room, from, from+15)
	case 1:
		return fmt.Sprintf("UPDATE booking SET room = 1 - room WHERE during @> %d", from)
	}
	return book(room, from, from+1+random.IntN(9))
}
