package executor

import (
	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/planner/plan"
)

// loadEvents returns what scanner.load is for a table, for eddy.changes. Only the
// columns in use are rendered.
func (s *scanner) loadEvents(f *frame) func(f *frame, key, record []byte) (bool, error) {
	decoder, renderer := f.view.NewEventDecoder(s.Table.Database), changes.Renderer{Env: &f.Context.Env}
	audience := s.executor.Audience(f.Context, f.view)
	return func(f *frame, _, record []byte) (bool, error) {
		if err := f.step(); err != nil {
			return false, err
		}
		event, err := decoder.Decode(record)
		if err != nil {
			return false, err
		}
		verdict, err := audience.Judge(event)
		if err != nil || verdict != changes.Visible {
			return false, err
		}
		if shown, err := audience.Screen(event); !shown {
			return false, err
		}
		render := func(wanted plan.Columns) {
			for i, column := range s.Columns {
				if wanted.Has(column) {
					f.slots[column] = renderer.Column(event, i)
				}
			}
		}
		render(s.testedColumns)
		ok, err := s.filter.hold(f)
		if ok {
			render(s.restColumns)
		}
		return ok, err
	}
}
