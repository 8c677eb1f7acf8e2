package session

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/session/publications"
	"github.com/eddydb/eddy/wire/session/settings"
)

func (r *run) publications() *publications.Scope {
	return &publications.Scope{
		Cancel: r.call.Cancel, Tx: r.tx.Tx, Database: r.database, Rights: r.rights(), Settings: r.settings,
		Warn:      func(warning *sqlerr.Error) { r.notify(settings.Warning, warning) },
		Scheduler: r.Scheduler, Subscriptions: r.Subscriptions,
	}
}

// publication carries out a statement about publications.
func (r *run) publication(statement plan.Statement) error {
	scope := r.publications()
	switch statement := statement.(type) {
	case *plan.CreatePublication:
		return scope.Create(statement.Name)
	case *plan.SetPublicationOwner:
		return scope.SetOwner(statement.Name, statement.Owner)
	case *plan.DefinePublication:
		return scope.Define(statement.Name, statement.Definition)
	case *plan.DropPublications:
		r.tx.tidies = true // as after DISABLE CDC
		for _, name := range statement.Names {
			if err := r.skipMissing(statement.IfExists, scope.Drop(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h host) Publications() ([]functions.Publication, error) {
	view, release := h.snapshot()
	defer release()
	return h.publications().List(view)
}
