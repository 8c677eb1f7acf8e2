package sinks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// MaxErrorLength bounds the characters of a sink's last error.
const MaxErrorLength = 2000

// worker delivers a sink's events for as long as its definition stays the same.
type worker struct {
	*definition
	sink    *sink
	stored  []byte // the definition's row
	capture *schema.Capture
	log     *changelog.Reader

	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}

	webhook webhook
}

func (w *worker) logger() *slog.Logger { return w.sink.service.logger.With("sink", w.name.Name) }

func (w *worker) work() {
	if w.paused || w.sink.state().haltedRun == w.run {
		return
	}
	defer w.webhook.disconnect()
	wakeup, stop := w.log.Watch()
	defer stop()
	for w.ctx.Err() == nil {
		err := w.step(wakeup)
		switch {
		case err == nil || w.ctx.Err() != nil:
		case changelog.IsGap(err):
			w.halt(err)
			return
		default:
			w.fail(fmt.Errorf("cannot read the change log: %w", err))
			w.sleep(w.minBackoff, nil)
		}
	}
}

func (w *worker) step(wakeup <-chan struct{}) error {
	if w.sink.state().haltedRun != 0 {
		return w.skipGap()
	}
	b, err := w.nextBatch(wakeup)
	if err != nil {
		return err
	}
	return w.deliver(b)
}

// sleep waits for a time, or for a wake-up.
func (w *worker) sleep(d time.Duration, wakeup <-chan struct{}) {
	timer := w.sink.service.clock.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.Chan():
	case <-wakeup:
	case <-w.ctx.Done():
	}
}

// deliver returns nil once a batch has been acknowledged or dropped.
func (w *worker) deliver(b *batch) error {
	account := w.sink.service.memory.Account()
	defer account.Release()
	var backoff time.Duration
	for attempts := int64(1); w.ctx.Err() == nil; attempts++ {
		m, err := w.prepare(b, &account)
		if err != nil {
			return err
		}
		failure := w.send(m)
		answer, _ := errors.AsType[rejection](failure)
		err = m.body.end()
		account.Release()
		switch {
		case failure == nil:
			w.record(b.events, func(p *progress) {
				p.position = b.last
				p.deliveredIndex = b.lastIndex
				p.lastError = ""
			})
			return nil
		case err != nil:
			return err
		case w.ctx.Err() != nil:
		case answer.status == http.StatusGone:
			w.pause(failure)
		case attempts >= w.maxAttempts && w.maxAttempts > 0:
			w.drop(b, failure)
			if answer.retryAfter > 0 { // the receiver's request holds for the next batch too
				w.sleep(answer.retryAfter, nil)
			}
			return nil
		default:
			w.fail(failure)
			backoff = w.nextBackoff(backoff)
			w.sleep(max(backoff, answer.retryAfter), nil)
		}
	}
	return w.ctx.Err()
}

func (w *worker) send(m *message) error {
	// A leader that has been paused may not know that another has taken its place.
	if err := cmp.Or(w.sink.service.store.AwaitCurrent(w.ctx), w.ctx.Err()); err != nil {
		return err
	}
	if w.endpoint == nil {
		return w.sink.service.stdout.writeLine(w.ctx, m.body)
	}
	return w.webhook.post(w.ctx, w.sink.service.clock, w.config, m)
}

// describe makes an error, which may quote a receiver, fit for a text column.
func describe(err error) string {
	text, _ := types.SplitAtCharacter(strings.ToValidUTF8(strings.ReplaceAll(err.Error(), "\x00", ""), "?"), MaxErrorLength)
	return text
}

// fail records an error. Only the first of a series is logged.
func (w *worker) fail(err error) {
	text := describe(err)
	if w.sink.state().lastError == "" {
		w.logger().Warn("cannot deliver to a sink, and will try again", "cause", text)
	}
	w.record(0, func(p *progress) { p.lastError = text })
}

func (w *worker) drop(b *batch, failure error) {
	text := describe(fmt.Errorf("dropped %d events, up to index %d, after %d attempts: %w", b.events, b.lastIndex, w.maxAttempts, failure))
	w.logger().Error("a sink dropped a batch", "cause", text)
	w.record(b.events, func(p *progress) {
		p.position = b.last
		p.dropped += b.events
		p.lastError = text
	})
}

// pause does what ALTER SINK ... PAUSE does, unless the sink has been altered meanwhile. Either way
// the worker is replaced. It returns earlier only if it could not commit.
func (w *worker) pause(cause error) {
	text := describe(fmt.Errorf("paused because %w; ALTER SINK ... RESUME sends the same events again", cause))
	w.logger().Error("a sink's receiver is gone", "cause", text)
	w.record(0, func(p *progress) { p.lastError = text })
	err := w.sink.service.store.Update(func(tx *storage.Tx) error {
		locked, err := lockSink(w.ctx, tx, w.name)
		if err != nil || !bytes.Equal(locked.row.Stored, w.stored) {
			return err
		}
		locked.paused = true
		return locked.save(w.ctx)
	})
	if err != nil {
		w.fail(fmt.Errorf("%w, and the sink could not be paused: %w", cause, err))
		w.sleep(w.maxBackoff, nil)
		return
	}
	<-w.ctx.Done()
}

func (w *worker) halt(gap error) {
	text := fmt.Sprintf("paused because %v; ALTER SINK ... RESUME goes on without them", gap)
	w.logger().Error("a sink has lost events", "cause", text)
	w.record(0, func(p *progress) {
		p.haltedRun = w.run
		p.lastError = text
	})
}

func (w *worker) skipGap() error {
	view := w.sink.service.store.LatestView()
	defer view.Close()
	position, lost, err := w.log.SkipGap(view, w.sink.state().position)
	if err != nil {
		return err
	}
	w.logger().Warn("a sink goes on without its trimmed events", "dropped", lost)
	w.record(-1, func(p *progress) {
		p.position = position
		p.dropped += lost
		p.haltedRun = 0
		p.lastError = ""
	})
	return nil
}
