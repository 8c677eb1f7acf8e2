package main

import (
	"fmt"
	"os"
	"time"
)

// progress tells of a long job on standard error, once a second.
type progress struct{ due <-chan time.Time }

func newProgress() progress { return progress{time.Tick(time.Second)} }

func (p progress) say(format string, args ...any) {
	select {
	case <-p.due:
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	default:
	}
}

// byteCount is the progress of reading a file.
type byteCount struct {
	progress
	done, total int64
}

func (c *byteCount) Write(read []byte) (int, error) {
	c.done += int64(len(read))
	c.say("read %d of %d MiB", c.done>>20, c.total>>20)
	return len(read), nil
}
