package web

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowReaderIsServedAndAStalledOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const taken = 3 * stallBytes
		ours, theirs := net.Pipe()
		s := &socket{Conn: ours}
		s.ctx, s.terminate = context.WithCancelCause(t.Context())
		go func() {
			for range taken / stallBytes {
				time.Sleep(StallTimeout - time.Second)
				_, _ = io.CopyN(io.Discard, theirs, stallBytes)
			}
		}()
		if n, _ := s.Write(make([]byte, 2*taken)); n != taken || !errors.Is(context.Cause(s.ctx), os.ErrDeadlineExceeded) {
			t.Errorf("wrote %d bytes of the %d that were read, and ended with %v", n, taken, context.Cause(s.ctx))
		}
	})
}
