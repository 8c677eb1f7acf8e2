package sinks

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

const (
	// MaxHeldBytes bounds a body that is kept in memory, and so does what the server's budget can spare.
	// A larger one is rendered twice: for its length and signature, and again as it is sent.
	MaxHeldBytes = 8 << 20
	// chunkBytes is about how much of a body is rendered from one snapshot.
	chunkBytes = 256 << 10
)

// message is one attempt at a batch.
type message struct {
	header http.Header
	length int64
	body   *body
}

// prepare measures and signs a batch. It counts the memory of the body in account.
func (w *worker) prepare(b *batch, account *memory.Account) (*message, error) {
	m := &message{header: w.newHeader(), body: w.newBody(b)}
	var signature hash.Hash
	if w.signingKey != nil {
		id := fmt.Sprintf("msg_%s_%d_%d_%d", w.stream, b.first, b.last, b.events)
		timestamp := strconv.FormatInt(w.sink.service.clock.Now().Unix(), 10)
		m.header.Set("webhook-id", id)
		m.header.Set("webhook-timestamp", timestamp)
		signature = hmac.New(sha256.New, w.signingKey)
		signature.Write([]byte(id + "." + timestamp + "."))
	}
	firstPass := m.body
	for firstPass.after < b.last {
		start := len(firstPass.rendered)
		if err := firstPass.renderChunk(); err != nil {
			return nil, err
		}
		chunk := firstPass.rendered[start:]
		m.length += int64(len(chunk))
		if signature != nil {
			signature.Write(chunk)
		}
		switch {
		case m.body != firstPass:
			firstPass.rendered = firstPass.rendered[:0]
		case m.length > MaxHeldBytes || !account.TryGrow(len(chunk)):
			m.body = w.newBody(b)
			firstPass.rendered = nil
			account.Release()
			account.Record(len(chunk)) // a streamed body holds one chunk at a time
		}
	}
	if signature != nil {
		m.header.Set("webhook-signature", "v1,"+base64.StdEncoding.EncodeToString(signature.Sum(nil)))
	}
	return m, nil
}

// body reads a batch as JSON.
type body struct {
	worker   *worker
	renderer *renderer
	// The events after one and up to another have yet to be rendered.
	after, last int64

	mu       sync.Mutex // net/http may read from another goroutine, even after its answer
	rendered []byte
	offset   int // of what has not been read
	err      error
	ended    bool
}

func (w *worker) newBody(b *batch) *body {
	return &body{worker: w, renderer: newRenderer(w.config, w.sink.service.store.Node()), after: b.first - 1, last: b.last}
}

// renderChunk appends to rendered.
func (b *body) renderChunk() (err error) {
	defer sqlerr.Catch(&err)
	if err := b.worker.ctx.Err(); err != nil {
		return err
	}
	view := b.worker.sink.service.store.LatestView()
	defer view.Close()
	limit := len(b.rendered) + chunkBytes
	return b.worker.log.Read(view, b.after, -1, func(e *storage.Event) error {
		b.rendered = b.renderer.appendEvent(b.rendered, e, e.Seq == b.last)
		b.after = e.Seq
		if e.Seq == b.last || len(b.rendered) >= limit {
			return changelog.ErrStop
		}
		return nil
	})
}

func (b *body) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.offset == len(b.rendered) {
		if b.after == b.last {
			return 0, io.EOF
		}
		if b.ended {
			return 0, io.ErrClosedPipe
		}
		b.rendered = b.rendered[:0]
		b.offset = 0
		b.err = b.renderChunk()
		if b.err != nil {
			return 0, b.err
		}
	}
	n := copy(p, b.rendered[b.offset:])
	b.offset += n
	return n, nil
}

// end stops the body from using the store, and returns any error that it had from it.
func (b *body) end() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended = true
	return b.err
}
