//go:build full

package clients

import "testing"

var interruptions = []string{hangUp, "08006", "57P03", "40003"}

func (s *scene) spoil(faults ...string) {
	for _, fault := range faults {
		s.first.faults <- fault
	}
}

func TestLostAnswersAreAskedForAgain(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		s.spoil(interruptions...) // answers to SUBSCRIBE
		f := s.subscribe(job{Tables: orders})
		s.insert(1)
		f.expect("key", key(1))
		s.spoil(interruptions...) // answers to FETCH
		s.insert(2)
		f.expect("key", key(2))
		if left := len(s.first.faults); left > 0 {
			t.Errorf("%d faults did not happen", left)
		}
		f.close()
		s.db.ExpectRows("SELECT id FROM eddy.subscriptions")
	})
}

// The libraries run side by side, as each must wait for its patience to run out.
func TestSilentServerIsGivenUpOn(t *testing.T) {
	t.Parallel()
	var followers []*follower
	for _, l := range libraries {
		s := newScene(t, l)
		s.spoil(silence)
		followers = append(followers, s.subscribe(job{Tables: orders}))
		s.insert(1)
	}
	for _, f := range followers {
		f.expect("key", key(1))
	}
}

func TestErrorsEndTheSubscription(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		expectError := func(f *follower, code string) {
			t.Helper()
			f.expect("code", canonical(code))
			f.expectEnd()
			s.awaitSubscriptions(0)
		}
		expectError(s.run(job{Tables: []string{"missing"}}), "42P01")
		expectError(s.run(job{Query: "SELECT random()"}), "0A000")

		f := s.run(job{Query: "SELECT 1 / id AS n FROM orders"})
		f.expect("rows", "[]")
		s.insert(0)
		expectError(f, "22012")

		f = s.subscribe(job{Tables: orders})
		s.db.MustExec("UNSUBSCRIBE " + s.db.Value("SELECT id FROM eddy.subscriptions"))
		expectError(f, "42704")

		s.lead(nil)
		if got := s.run(job{Tables: orders}).next(); got["error"] == nil {
			t.Errorf("without a server, got %v", got)
		}
	})
}

func TestLeavingTheLoopFreesEverything(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		s.db.MustExec("ENABLE CDC")
		s.insert(1)
		for _, j := range []job{{Tables: orders, After: new(int64), Limit: 1}, {Query: "TABLE orders", Limit: 1}} {
			f := s.run(j)
			if got := f.next(); got["seq"] == nil {
				t.Fatalf("got %v", got)
			}
			f.expectEnd()
			s.awaitSubscriptions(0)
			s.db.AwaitRows("SELECT count(*) FROM pg_stat_activity", "1")
		}
	})
}

func TestCloseDoesNotWaitForAServerThatIsDown(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		f := s.run(job{Query: "TABLE orders"})
		f.expect("rows", "[]")
		s.restart()
		f.close()
		s.db.ExpectRows("SELECT count(*) FROM eddy.subscriptions", "1") // until its ttl runs out
	})
}
