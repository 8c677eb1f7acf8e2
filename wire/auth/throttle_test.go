package auth

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eddydb/eddy/sql/scram"
)

func attemptBy(user, address string) Attempt {
	return Attempt{Verifier: &scram.Verifier{}, user: user, from: netip.MustParseAddr(address)}
}

// waited returns how long an attempt is held up.
func waited(t *testing.T, throttle *Throttle, a Attempt, matched bool) time.Duration {
	began := time.Now()
	if err := throttle.Await(t.Context(), a, matched); err != nil {
		t.Error(err)
	}
	return time.Since(began)
}

const guesses = 200

// guessingTime is how long the last of the guesses waits.
const guessingTime = (guesses/MaxFailures - 1) * FailureWindow

func TestGuessesAreSlowedDownHoweverTheyAreSpread(t *testing.T) {
	for name, guess := range map[string]func(i int) Attempt{
		"one user":       func(int) Attempt { return attemptBy("ann", "192.0.2.1") },
		"many users":     func(i int) Attempt { return attemptBy(fmt.Sprint("user", i), "192.0.2.1") },
		"many addresses": func(i int) Attempt { return attemptBy("ann", fmt.Sprint("192.0.2.", i)) },
		"one network":    func(i int) Attempt { return attemptBy(fmt.Sprint("user", i), fmt.Sprint("2001:db8::", i)) },
	} {
		for _, parallel := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				var throttle Throttle
				var guessers sync.WaitGroup
				began := time.Now()
				for i := range guesses {
					guessers.Go(func() { waited(t, &throttle, guess(i), false) })
					if !parallel {
						guessers.Wait()
					}
				}
				guessers.Wait()
				if took := time.Since(began); took != guessingTime {
					t.Errorf("%s, parallel %v: took %v, want %v", name, parallel, took, guessingTime)
				}
				time.Sleep(FailureWindow)
				synctest.Wait()
				if len(throttle.gates) > 0 {
					t.Errorf("%s: %d gates are left", name, len(throttle.gates))
				}
			})
		}
	}
}

func TestOthersGetInDuringTheGuessing(t *testing.T) {
	for _, c := range []struct {
		attempt Attempt
		wait    time.Duration
	}{
		{attemptBy("bob", "192.0.2.2"), 0},
		{attemptBy("ann", "192.0.2.2"), FailureWindow},
		{attemptBy("bob", "192.0.2.1"), FailureWindow},
		// It cannot be told from a guess, so an earlier answer would give the password away.
		{attemptBy("ann", "192.0.2.1"), guessingTime + FailureWindow},
	} {
		synctest.Test(t, func(t *testing.T) {
			var throttle Throttle
			var guessers sync.WaitGroup
			for range guesses {
				guessers.Go(func() { waited(t, &throttle, attemptBy("ann", "192.0.2.1"), false) })
			}
			synctest.Wait()
			if got := waited(t, &throttle, c.attempt, true); got != c.wait {
				t.Errorf("%s from %s waited %v, want %v", c.attempt.user, c.attempt.from, got, c.wait)
			}
			guessers.Wait()
		})
	}
}

func TestRightPasswordsAndAbandonedAttemptsCostNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var throttle Throttle
		ann := attemptBy("ann", "192.0.2.1")
		for i := range guesses + MaxFailures {
			if got := waited(t, &throttle, ann, i < guesses); got != 0 {
				t.Fatalf("attempt %d waited %v", i, got)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), FailureWindow/2)
		defer cancel()
		if err := throttle.Await(ctx, attemptBy("ann", "192.0.2.2"), true); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		time.Sleep(FailureWindow)
		synctest.Wait()
		if len(throttle.gates) > 0 {
			t.Errorf("%d gates are left", len(throttle.gates))
		}
	})
}
