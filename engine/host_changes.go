package engine

import (
	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// changeLog implements functions.ChangeLog for one statement.
type changeLog struct{ frame *frame }

func (l changeLog) Capturing() bool {
	view, release := l.frame.snapshot()
	defer release()
	return changelog.Capturing(view.Catalog, l.frame.call.Database)
}

func (l changeLog) LatestSeq() (int64, error) {
	view, release := l.frame.snapshot()
	defer release()
	head, err := view.LogHead(l.frame.call.Database)
	return head.Latest, err
}

func (l changeLog) Since(seq int64, emit func([]types.Value) error) error {
	f := l.frame
	renderer := changes.Renderer{Env: &f.call.Env}
	audience := f.session.engine.Executor.Audience(&f.call, f.view)
	return changelog.Since(f.view, f.call.Database, seq, func(e *storage.Event) error {
		verdict, err := audience.Judge(e)
		switch {
		case err != nil:
			return err
		case verdict == changes.Visible:
			if shown, err := audience.Screen(e); !shown {
				return err
			}
			return emit(renderer.Row(e))
		case verdict == changes.Doubtful:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
				"event %d is too old to tell whether this role could read its table then", e.Seq).WithHint(changelog.ResyncHint)
		}
		return nil
	})
}

func (l changeLog) Consume(subscription types.Value, limit int64, emit func([]types.Value) error) (err error) {
	f, s := l.frame, l.frame.session
	if f.call.SharesRole() {
		return sqlerr.Denied("a token's holder cannot run eddy.consume()")
	}
	if err := s.checkWritable("eddy.consume()"); err != nil {
		return err
	}
	id := subscription.Int()
	if subscription.Kind() == types.KindString {
		id, err = s.engine.Subscriptions.Named(f.tx.Tx, s.Subscriber(), subscription.Str())
		if err != nil {
			return err
		}
	}
	return s.engine.Subscriptions.Consume(f.call.Cancel, f.tx.Tx, f.view, s.Subscriber(), id, limit, emit)
}
