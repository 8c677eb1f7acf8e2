package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/cluster"
)

// Contents is what Check has found to be sound.
type Contents struct{ Commit, Tables, Rows, Events int64 }

// Check verifies a data folder that no server is using, and changes none of its data.
// It calls progress once a row, with the number that it has seen and that of all.
func Check(config Config, progress func(rows, total int64)) (found Contents, err error) {
	in, err := storage.Inspect(config.withDefaults().storage())
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	if in.IsNode() {
		if err := cluster.Check(config.DataDir, in.LogIndex()); err != nil {
			return found, err
		}
	}
	format, err := in.Format()
	if err != nil {
		return found, err
	}
	var tables []*schema.Table
	var total int64
	for object := range in.Catalog.Objects() {
		if table, ok := object.(*schema.Table); ok && table.ID != schema.Changes.ID {
			tables = append(tables, table)
			total = total + in.RowCount(table)
		}
	}
	found.Commit = in.Seq()
	programs := engine.NewExecutor(nil)
	for _, table := range tables {
		before := found.Rows
		fault := programs.Verify(in.View, verifiable(table, format), func() {
			found.Rows++
			progress(found.Rows, total)
		})
		if rows := found.Rows - before; fault == nil && rows != in.RowCount(table) {
			fault = fmt.Errorf("it has %d rows, and should have %d", rows, in.RowCount(table))
		}
		if fault == nil {
			fault = checkConstraints(programs, in.View, table)
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("table %s: %w", table.Label(), fault))
		}
		if table.WrittenByServer() {
			found.Rows, total = before, total-in.RowCount(table)
		} else {
			found.Tables++
		}
	}
	for _, database := range in.Catalog.Databases() {
		events, fault := in.VerifyLog(database.Head().ID)
		found.Events += events
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("the change log of database %s: %w", database.Head().Name.Name, fault))
		}
	}
	return found, err
}

// verifiable leaves out the indexes whose expressions an earlier format has computed, and the upgrade will compute anew.
func verifiable(table *schema.Table, format int) *schema.Table {
	if format == storage.FormatVersion {
		return table
	}
	table = table.Clone()
	table.Indexes = slices.DeleteFunc(table.Indexes, func(index schema.Index) bool { return index.Computed() })
	return table
}

func checkConstraints(programs *executor.Executor, view *storage.View, table *schema.Table) error {
	violations, err := programs.Violations(context.Background(), view, table)
	for _, v := range violations {
		err = errors.Join(err, fmt.Errorf("these rows violate %q since an upgrade, so %s: %s", v.Constraint, repairAdvice, v.List()))
	}
	return err
}
