package server

import (
	"context"
	"fmt"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// upgradeStep changes stored data whose meaning a format has changed. It covers every database.
type upgradeStep struct {
	// name completes "could not ...".
	name string
	run  func(context.Context, *engine.Engine, *storage.Tx) error
}

// upgradeSteps has, for each format, the steps that lead to it from the one before, in order.
//
// A format's steps share one ordinary transaction, which also records the format. So they take effect
// once, together or not at all, and reach live queries, the change log and other nodes as any commit does.
// They run on the leader, before it serves a client or starts a task or a sink. A new folder needs none.
var upgradeSteps = map[int][]upgradeStep{
	2: {
		{"name the predefined roles", nameWebRoles},
		{"bind the names in definitions", bindNames},
		{"compute generated columns and indexes anew", recomputeExpressions},
		{"note what lets the owners of tasks in", noteAdmissions},
		{"note the tables that are not captured", assumeCaptureGaps},
	},
}

// nameWebRoles gives a predefined role another name if a user's role has its own. That role and its
// members stay as they are, and gain nothing: tokens go by the predefined role's ID.
func nameWebRoles(ctx context.Context, e *engine.Engine, tx *storage.Tx) error {
	for _, role := range schema.WebRoles() {
		usual := role.Name.Name
		if tx.Catalog().Role(usual).ID == role.ID {
			continue
		}
		for tx.Catalog().Role(role.Name.Name) != nil {
			role.Name.Name += "_predefined"
		}
		e.Logger.Warn("a role has the name of a predefined one, which gets another", "role", usual, "predefined", role.Name.Name)
		if err := tx.Define(ctx, role); err != nil {
			return err
		}
	}
	return nil
}

func noteAdmissions(ctx context.Context, _ *engine.Engine, tx *storage.Tx) error {
	return scheduler.RecordRequiredAccess(ctx, tx)
}

func assumeCaptureGaps(_ context.Context, _ *engine.Engine, tx *storage.Tx) error {
	changelog.AssumeUncapturedChanges(tx)
	return nil
}

// upgrade brings the data to storage.FormatVersion.
func upgrade(ctx context.Context, e *engine.Engine) error {
	view := e.Store.LatestView()
	stored, err := view.Format()
	view.Close()
	if err != nil {
		return err
	}
	for format := stored + 1; format <= storage.FormatVersion; format++ {
		e.Logger.Info("upgrading the data", "format", format)
		err := e.Store.Update(func(tx *storage.Tx) error {
			for _, step := range upgradeSteps[format] {
				if err := step.run(ctx, e, tx); err != nil {
					return fmt.Errorf("could not %s: %w", step.name, err)
				}
			}
			return tx.SetFormat(format)
		})
		if err != nil {
			return fmt.Errorf("upgrading to format %d: %w. "+
				"The data is unchanged: repair it with the release that wrote it, as the manual says under Upgrading", format, err)
		}
	}
	return nil
}
