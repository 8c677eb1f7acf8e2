package main

import (
	"testing"
	"time"
)

func TestWrongDiffsDoNotAddUp(t *testing.T) {
	const snapshot = "1\t5\tsnapshot\t[[1,\"a\"],[20000000000,\"b\"]]\t[]\n"
	for name, next := range map[string]string{
		"right":    "1\t6\tdiff\t[[3,\"c\"]]\t[[1,\"a\"]]\n",
		"missing":  "",
		"kept":     "1\t6\tdiff\t[[3,\"c\"]]\t[]\n",
		"doubled":  "1\t6\tdiff\t[[3,\"c\"],[3,\"c\"]]\t[[1,\"a\"]]\n",
		"altered":  "1\t6\tdiff\t[[3,\"d\"]]\t[[1,\"a\"]]\n",
		"not held": "1\t6\tdiff\t[[3,\"c\"]]\t[[1,\"a\"],[9,\"z\"]]\n",
		"failed":   "1\t6\terror\t[[3,\"c\"]]\t[[1,\"a\"]]\n",
	} {
		diffs, err := decodeDiffs(reply{text: []byte(snapshot + next)})
		if err == nil {
			err = addsUpTo(diffs, []string{"3\tc", "20000000000\tb"})
		}
		if (err == nil) != (name == "right") {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

func TestDeliveriesAreTimedFromSendToArrival(t *testing.T) {
	b, arrived := burst{start: time.Now()}, map[int]time.Time{}
	for n := 1; n <= 100; n++ {
		sent := time.Duration(n) * time.Second
		b.writes, arrived[n] = append(b.writes, write{n, sent}), b.start.Add(2*sent)
	}
	if rates, p99s, err := timeDeliveries([]burst{b}, arrived); err != nil || rates[0] != 0.5 || p99s[0] != 99_000 {
		t.Errorf("got %v a second, p99 %v, error %v", rates, p99s, err)
	}
	delete(arrived, 50)
	if _, _, err := timeDeliveries([]burst{b}, arrived); err == nil {
		t.Error("a lost message went unnoticed")
	}
}
