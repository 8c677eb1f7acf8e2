package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func (d *tableDefiner) truncate(stmt *pg.TruncateStmt) error {
	for _, node := range stmt.Relations {
		edit, err := d.editWith(schema.Truncate, node.GetRangeVar(), lock.AccessExclusive)
		if err != nil {
			return err
		}
		edit.empty(stmt)
		if !node.GetRangeVar().Inh {
			if edit.Old.IsPartitioned() {
				return wrongKind("cannot truncate only a partitioned table").
					WithHint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.")
			}
			continue
		}
		for _, table := range d.Catalog.Descendants(edit.Old) {
			d.editLocked(table, lock.AccessExclusive).empty(stmt)
		}
	}
	for i := 0; stmt.Behavior == pg.DropBehavior_DROP_CASCADE && i < len(d.edits); i++ {
		for _, reference := range referrersAlong(d.Catalog, d.edits[i].Old) {
			if err := d.Rights.Require(reference.Child, schema.Truncate); err != nil {
				return err
			}
			if child := d.edit(reference.Child); !child.truncates() {
				d.Lock(reference.Child, lock.AccessExclusive)
				d.Notice(sqlerr.SuccessfulCompletion, "truncate cascades to table \"%s\"", reference.Child.Name.Name)
				child.empty(stmt)
			}
		}
	}
	for i := 0; stmt.RestartSeqs && i < len(d.edits); i++ {
		for _, sequence := range d.Catalog.SequencesOf(d.edits[i].Old.ID) {
			if err := d.mustOwn(sequence); err != nil {
				return err
			}
		}
	}
	for _, edit := range d.edits {
		triggers, err := d.Stored.BindTriggers(edit.Old)
		if err != nil {
			return err
		}
		if triggers != nil {
			d.truncateTriggers = append(d.truncateTriggers, triggers)
		}
	}
	return nil
}

func (t *tableEdit) empty(stmt *pg.TruncateStmt) {
	t.needsIdle("TRUNCATE", t.Old)
	t.rebuild()
	t.Rows = nil
	t.RestartSerials = stmt.RestartSeqs
}
