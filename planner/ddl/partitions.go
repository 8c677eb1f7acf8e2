package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// partitionOf makes a new table a partition, with its parent's columns, constraints, indexes and row triggers.
// It returns the constraints that are written with the columns.
func (t *tableEdit) partitionOf(stmt *pg.CreateStmt) ([]*pg.Constraint, error) {
	parent, err := t.editParent(stmt.InhRelations[0].GetRangeVar(), lock.AccessExclusive)
	switch {
	case err != nil:
		return nil, err
	case !parent.Old.IsPartitioned():
		return nil, invalidDefinition("\"%s\" is not partitioned", parent.Old.Name.Name)
	}
	t.needsIdle("CREATE TABLE .. PARTITION OF", parent.Old)
	if err := checkSamePersistence("create", t.New, parent.Old); err != nil {
		return nil, err
	}
	t.New.Parents = []schema.ID{parent.Old.ID}
	t.New.Bound, err = parent.boundFor(t.New.Name.Name, stmt.Partbound)
	if err != nil {
		return nil, err
	}
	if err := t.inheritAll([]*schema.Table{parent.Old}); err != nil {
		return nil, err
	}
	keys, err := t.constrainPartition(stmt.TableElts)
	if err != nil {
		return nil, err
	}
	return keys, cmp.Or(parent.verifyPlacement(t), t.copyParts(parent.Old))
}

func checkSamePersistence(verb string, partition, parent *schema.Table) error {
	switch {
	case partition.Temporary() && !parent.Temporary():
		return wrongKind("cannot %s a temporary relation as partition of permanent relation \"%s\"", verb, parent.Name.Name)
	case !partition.Temporary() && parent.Temporary():
		return wrongKind("cannot %s a permanent relation as partition of temporary relation \"%s\"", verb, parent.Name.Name)
	}
	return nil
}

// constrainPartition applies what PARTITION OF says of the columns, and returns the constraints that wait for all of them.
func (t *tableEdit) constrainPartition(elements []*pg.Node) (keys []*pg.Constraint, _ error) {
	var named []string
	for _, element := range elements {
		def := element.GetColumnDef()
		if def == nil {
			keys = append(keys, element.GetConstraint())
			continue
		}
		if slices.Contains(named, def.Colname) {
			return nil, scope.DuplicateColumn(def.Colname)
		}
		named = append(named, def.Colname)
		own, err := t.constrainPartitionColumn(def)
		if err != nil {
			return nil, err
		}
		keys = append(keys, own...)
	}
	return keys, nil
}

func (t *tableEdit) constrainPartitionColumn(def *pg.ColumnDef) ([]*pg.Constraint, error) {
	ordinal := t.New.OrdinalOf(def.Colname)
	if ordinal < 0 {
		return nil, scope.UndefinedColumn(def.Colname)
	}
	for _, node := range def.Constraints {
		if kind := node.GetConstraint().Contype; kind == pg.ConstrType_CONSTR_IDENTITY || kind == pg.ConstrType_CONSTR_GENERATED {
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, "identity and generated columns are not supported on partitions")
		}
	}
	column := &t.New.Columns[ordinal]
	own := inheritedColumn(*column)
	own.NotNull = false
	own.Default = ""
	keys, err := t.constrainColumn(&own, def.Constraints)
	if err != nil {
		return nil, err
	}
	return keys, mergeOwnColumn(column, own)
}

// alterPartitions carries out ATTACH PARTITION and DETACH PARTITION.
func (t *tableEdit) alterPartitions(command *pg.AlterTableCmd) error {
	if !t.Old.IsPartitioned() {
		return invalidDefinition("table \"%s\" is not partitioned", t.Old.Name.Name)
	}
	if command.Subtype == pg.AlterTableType_AT_AttachPartition {
		return t.attach(command.Def.GetPartitionCmd())
	}
	clause := command.Def.GetPartitionCmd()
	partition, err := t.editIf(clause.Name, lock.AccessExclusive, false, func(schema.Object) error { return nil })
	switch {
	case err != nil:
		return err
	case !slices.Contains(partition.Old.Parents, t.Old.ID):
		const message = "relation \"%s\" is not a partition of relation \"%s\""
		return sqlerr.New(sqlerr.UndefinedTable, message, partition.Old.Name.Name, t.Old.Name.Name)
	case command.Subtype == pg.AlterTableType_AT_DetachPartitionFinalize: // no detach is ever left half done
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot complete detaching partition \"%s\"", partition.Old.Name.Name).
			WithDetail("There's no pending concurrent detach.")
	case clause.Concurrent && t.Catalog.PartitionMap(t.Old).Default >= 0:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot detach partitions concurrently when a default partition exists")
	case clause.Concurrent:
		t.standalone = "ALTER TABLE ... DETACH CONCURRENTLY"
	}
	t.detach(partition)
	return nil
}

func (t *tableEdit) attach(clause *pg.PartitionCmd) error {
	partition, err := t.editNamed(clause.Name, lock.AccessExclusive, false)
	if err != nil {
		return err
	}
	if err := t.checkAttachable(partition.Old); err != nil {
		return err
	}
	partition.New.Bound, err = t.boundFor(partition.Old.Name.Name, clause.Bound)
	if err != nil {
		return err
	}
	if err := partition.adoptParent(t.Old); err != nil {
		return err
	}
	partition.setOnlyInherited(t.Old)
	partition.changeRoot()
	if err := t.verifyPlacement(partition); err != nil {
		return err
	}
	before := partition.New.Clone()
	if err := partition.copyParts(t.Old); err != nil {
		return err
	}
	return partition.passDown(before, false)
}

func (t *tableEdit) checkAttachable(table *schema.Table) error {
	switch {
	case schema.IsMaterialized(table):
		return wrongKind("ALTER action ATTACH PARTITION cannot be performed on relation \"%s\"", table.Name.Name)
	case table.IsPartition():
		return wrongKind("\"%s\" is already a partition", table.Name.Name)
	case len(table.Parents) > 0:
		return wrongKind("cannot attach inheritance child as partition")
	case !table.IsPartitioned() && t.Catalog.Children(table.ID) != nil:
		return wrongKind("cannot attach inheritance parent as partition")
	case t.Catalog.Root(t.Old) == table:
		return errCircular(t.Old, table)
	}
	for _, column := range table.Columns {
		if t.Old.OrdinalOf(column.Name) < 0 {
			const message = "table \"%s\" contains column \"%s\" not found in parent \"%s\""
			return sqlerr.New(sqlerr.DatatypeMismatch, message, table.Name.Name, column.Name, t.Old.Name.Name).
				WithDetail("The new partition may contain only the columns present in parent.")
		}
	}
	for _, key := range t.Old.ForeignKeys {
		if slices.ContainsFunc(t.Catalog.PartitionTree(table), func(member *schema.Table) bool { return member.ID == key.Parent }) {
			const message = "cannot attach table \"%s\" as a partition because it is referenced by foreign key \"%s\""
			return sqlerr.New(sqlerr.FeatureNotSupported, message, table.Name.Name, key.Name)
		}
	}
	return checkSamePersistence("attach", table, t.Old)
}

// setOnlyInherited makes the columns and the checks that a partition shares with its parent go with the parent's.
func (t *tableEdit) setOnlyInherited(parent *schema.Table) {
	for i := range t.New.Columns {
		t.New.Columns[i].OnlyInherited = true
	}
	for i, check := range t.New.Checks {
		t.New.Checks[i].OnlyInherited = parent.PassesOn(check.Name)
	}
}

// changeRoot marks a table that is attached or detached, with all below it.
func (t *tableEdit) changeRoot() {
	for _, table := range t.Catalog.PartitionTree(t.Old) {
		t.editLocked(table, lock.AccessExclusive).ChangesRoot = true
		t.needsIdle("ALTER TABLE", table)
	}
}

// detach leaves a partition its indexes and constraints, and takes the copies of triggers from it.
func (t *tableEdit) detach(partition *tableEdit) {
	partition.changeRoot()
	partition.leaveParent(t.Old.ID)
	partition.New.Bound = nil
	for i := range partition.New.Indexes {
		partition.New.Indexes[i].Parent = 0
	}
	for i := range partition.New.ForeignKeys {
		partition.New.ForeignKeys[i].CopyOf = ""
	}
	for _, trigger := range t.Old.Triggers {
		partition.dropCopiesOf(trigger.ID)
	}
	for _, above := range t.Catalog.PartitionPath(t.Old) {
		partition.DetachedFrom = append(partition.DetachedFrom, above.ID)
		for _, reference := range t.Catalog.Referrers(above.ID) {
			t.editLocked(reference.Child, lock.ShareRowExclusive)
		}
	}
}

// dropCopiesOf drops the table's copy of a trigger, and the copies of that.
func (t *tableEdit) dropCopiesOf(id schema.ID) {
	position := slices.IndexFunc(t.New.Triggers, func(trigger schema.Trigger) bool { return trigger.CopyOf == id })
	if position < 0 {
		return
	}
	for _, child := range t.Catalog.Children(t.Old.ID) {
		t.editLocked(child, t.mode).dropCopiesOf(t.New.Triggers[position].ID)
	}
	t.New.Triggers = slices.Delete(t.New.Triggers, position, position+1)
}

// attachIndex carries out ALTER INDEX ... ATTACH PARTITION.
func (d *tableDefiner) attachIndex(table *schema.Table, name string, clause *pg.PartitionCmd) error {
	if !table.IsPartitioned() {
		return wrongKind("ALTER action ATTACH PARTITION cannot be performed on relation \"%s\"", name)
	}
	ref, err := d.Names.Reference(clause.Name)
	if err != nil {
		return err
	}
	ref.Offset = -1
	if object, isIndex := d.Names.Find(ref); object != nil && !isIndex {
		return invalidDefinition("\"%s\" is not an index", ref.Name.Name)
	}
	d.editLocked(table, lock.ShareUpdateExclusive)
	partition, err := d.editIndex(ref, lock.AccessExclusive)
	if err != nil {
		return err
	}
	parent, index := &table.Indexes[table.IndexNamed(name)], &partition.New.Indexes[partition.New.IndexNamed(ref.Name.Name)]
	refusal := func(code sqlerr.Code, detail string) error {
		return sqlerr.New(code, "cannot attach index \"%s\" as a partition of index \"%s\"", index.Name, name).WithDetail("%s", detail)
	}
	switch {
	case index.Parent == parent.OID():
	case partition.New.AttachedTo(parent.OID()) >= 0:
		return refusal(sqlerr.ObjectNotInPrerequisiteState, "Another index is already attached for that partition.")
	case index.Parent != 0:
		return refusal(sqlerr.ObjectNotInPrerequisiteState, "The index is already attached to another index.")
	case !slices.Contains(partition.New.Parents, table.ID):
		return refusal(sqlerr.ObjectNotInPrerequisiteState, "The index is not an index on any partition of the table.")
	case !partition.indexes.matches(index, table, parent):
		return refusal(sqlerr.InvalidObjectDefinition, "The index definitions do not match.")
	}
	index.Parent = parent.OID()
	return nil
}
