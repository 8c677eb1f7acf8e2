package changelog

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// ResyncHint is the hint for a reader that cannot go on from where it is.
const ResyncHint = "Copy the tables again, and go on from eddy.cdc_latest_seq() as read in the same transaction."

// checkPosition refuses a position from which the log cannot take a reader on. It
// returns the log's latest event.
func checkPosition(view *storage.View, reader *schema.Capture, after int64) (int64, error) {
	head, err := view.LogHead(reader.Database)
	if err != nil {
		return 0, err
	}
	if after > head.Latest {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "the change log has no event %d: its latest seq is %d", after, head.Latest)
	}
	tail, err := view.LogTail(reader.Database)
	for _, skipped := range tail.Skipped {
		if skipped.After < after && after < skipped.Through {
			const message = "seq %d belongs to a history that a restore has replaced after seq %d"
			return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message, after, skipped.After).WithHint(ResyncHint)
		}
	}
	lost := hasLost(tail, reader, after)
	if err == nil && !lost && after < tail.Forgotten {
		// The log forgets a trimmed table only once every stored reader is past it. A reader that goes
		// back before its stored position, or has none, cannot tell what it has lost.
		var stored int64
		stored, err = view.Position(reader)
		lost = after < stored || view.Catalog.Object(reader.ID) == nil
	}
	if lost {
		return 0, errTrimmed(tail, after)
	}
	return head.Latest, err
}

// hasLost reports whether the log remembers having trimmed one of a reader's events after a seq.
func hasLost(tail storage.LogTail, reader *schema.Capture, after int64) bool {
	return slices.ContainsFunc(tail.Tables, func(t storage.TrimmedTable) bool { return t.Trimmed > after && reader.Covers(t.Header) })
}

func errTrimmed(tail storage.LogTail, after int64) error {
	const message = "events after seq %d have been trimmed: the oldest seq left is %d"
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message, after, tail.Trimmed+1).WithHint(ResyncHint)
}

// IsGap reports whether a read failed because the reader's events have been trimmed.
func IsGap(err error) bool { return sqlerr.Is(err, sqlerr.ObjectNotInPrerequisiteState) }

// SkipGap returns the first position, from after on, that is followed by whole commits
// only, and the number of the reader's events that are passed over. That is an upper
// bound, because trimmed events of other tables cannot be told from its own.
func (r *Reader) SkipGap(view *storage.View, after int64) (position, lost int64, err error) {
	tail, err := view.LogTail(r.capture.Database)
	if err != nil {
		return 0, 0, err
	}
	last := storage.TrimmedTable{Trimmed: after}
	for _, table := range tail.Tables {
		if table.Trimmed > last.Trimmed && r.capture.Covers(table.Header) {
			last = table
		}
	}
	position = last.Trimmed
	lost = tail.Between(after, last.Trimmed)
	err = r.Read(view, position, -1, func(e *storage.Event) error {
		if e.CommitSeq != last.CommitSeq {
			return ErrStop
		}
		position = e.Seq
		lost++
		return nil
	})
	return position, lost, err
}
