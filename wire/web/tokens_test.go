package web

import (
	"testing"
	"time"
)

func TestLogoutsAreBoundedAndNoEndedTokenReturns(t *testing.T) {
	const ann, bob = 1, 2
	all, now := newTokens(), time.Now()
	expiry := now.Add(TokenLifetime).Unix()
	const last = 2 * (MaxLogouts + 2)
	for serial := uint64(2); serial <= last; serial += 2 {
		all.end(claim{Role: ann, Serial: serial, Expiry: expiry})
	}
	if kept := len(all.logouts[ann].serials); kept != MaxLogouts {
		t.Errorf("%d logouts are kept", kept)
	}
	for serial, lives := range map[uint64]bool{2: false, 3: false, 4: false, 5: true, 6: false, last - 1: true, last: false} {
		if err := all.check(claim{Role: ann, Serial: serial, Expiry: expiry}, now); (err == nil) != lives {
			t.Errorf("token %d: got %v", serial, err)
		}
	}
	if err := all.check(claim{Role: bob, Serial: 1, Expiry: expiry}, now); err != nil {
		t.Errorf("another role's token: got %v", err)
	}
}
