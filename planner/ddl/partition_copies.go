package ddl

import (
	"cmp"
	"reflect"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// A partition has an index attached to each of its parent's, and a copy of each of its foreign keys and row triggers.

// copyParts gives a new partition all of those.
func (t *tableEdit) copyParts(parent *schema.Table) error {
	return t.followParts(&schema.Table{}, parent, false)
}

// followParts passes on to a partition what has changed in its parent's indexes, foreign keys and triggers.
func (t *tableEdit) followParts(before, parent *schema.Table, only bool) error {
	if err := t.indexes.follow(before, parent, only); err != nil {
		return err
	}
	if err := t.constraints.followForeignKeys(before, parent); err != nil {
		return err
	}
	return t.followTriggers(before, parent)
}

func hasIndex(table *schema.Table, oid schema.ID) bool {
	return slices.ContainsFunc(table.Indexes, func(index schema.Index) bool { return index.OID() == oid })
}

func (t *indexEdit) follow(before, parent *schema.Table, only bool) error {
	t.dropIndexes(func(index schema.Index) bool { return index.Parent != 0 && !hasIndex(parent, index.Parent) })
	for i := range parent.Indexes {
		original := &parent.Indexes[i]
		if only || original.Name == "" || hasIndex(before, original.OID()) || t.New.AttachedTo(original.OID()) >= 0 {
			continue
		}
		position := slices.IndexFunc(t.New.Indexes, func(own schema.Index) bool {
			isComplete := !own.DeclaredUnique() || t.Catalog.IsValid(t.New, &own) // a foreign key may rest on the parent's
			return own.Name != "" && own.Parent == 0 && isComplete && t.matches(&own, parent, original)
		})
		if position >= 0 {
			t.New.Indexes[position].Parent = original.OID()
			continue
		}
		index, err := t.addCopy(parent, original)
		if err != nil {
			return err
		}
		index.Parent = original.OID()
		index.Description = schema.Description{}
		index.ConstraintRemark = schema.Description{}
	}
	return nil
}

// reserveOIDs numbers the table's new indexes, so that its partitions can refer to them.
func (t *indexEdit) reserveOIDs() (err error) {
	for i := 0; err == nil && i < len(t.New.Indexes); i++ {
		if index := &t.New.Indexes[i]; index.Name != "" && index.OID() == 0 {
			index.FirstID, err = t.NewID()
		}
	}
	return err
}

// matches reports whether one of the table's indexes can be attached to one of its parent's. As in PostgreSQL, directions may differ.
func (t *indexEdit) matches(own *schema.Index, parent *schema.Table, original *schema.Index) bool {
	sameKey := func(key, other schema.IndexColumn) bool {
		if key.Class != other.Class ||
			!t.sameExpression(key.Expression, parent, other.Expression) {
			return false
		}
		if key.Expression != nil { // whose type is not recorded until the statement ends
			return key.Collation == other.Collation
		}
		return key.ID == t.New.ColumnLike(parent, other.ID) && t.New.KeyCollation(key) == parent.KeyCollation(other)
	}
	return own.Method == original.Method && !own.Excludes() && own.DeclaredUnique() == original.DeclaredUnique() &&
		own.Deferrable == original.Deferrable &&
		own.NullsNotDistinct == original.NullsNotDistinct && (own.Constraint || !original.Constraint) &&
		slices.Equal(own.Include, t.New.ColumnsLike(parent, original.Include)) &&
		slices.EqualFunc(own.Columns, original.Columns, sameKey) && t.sameExpression(own.Where, parent, original.Where)
}

func foreignKeyNamed(table *schema.Table, name string) int {
	return slices.IndexFunc(table.ForeignKeys, func(key schema.ForeignKey) bool { return key.Name == name })
}

func (t *constraintEdit) followForeignKeys(before, parent *schema.Table) error {
	for i, original := range parent.ForeignKeys {
		formerName := original.Name
		if len(before.ForeignKeys) == len(parent.ForeignKeys) { // none has come or gone, but one may have been renamed
			formerName = before.ForeignKeys[i].Name
		}
		position := slices.IndexFunc(t.New.ForeignKeys, func(key schema.ForeignKey) bool { return key.CopyOf == formerName })
		if position < 0 {
			if err := t.copyForeignKey(parent, original); err != nil {
				return err
			}
			continue
		}
		key := &t.New.ForeignKeys[position]
		key.CopyOf = original.Name
		key.Deferrable = original.Deferrable
		key.InitiallyDeferred = original.InitiallyDeferred
	}
	t.dropForeignKeys(func(key schema.ForeignKey) bool { return key.CopyOf != "" && foreignKeyNamed(parent, key.CopyOf) < 0 })
	return nil
}

// copyForeignKey has the table enforce one of its parent's, by a key of its own if it has one that is just the same.
func (t *constraintEdit) copyForeignKey(parent *schema.Table, key schema.ForeignKey) (err error) {
	key.CopyOf = key.Name
	key.Description = schema.Description{}
	key.Parent = cmp.Or(key.Parent, parent.ID)
	key.Columns = t.New.ColumnsLike(parent, key.Columns)
	key.SetOnDelete = t.New.ColumnsLike(parent, key.SetOnDelete)
	if key.Parent == t.New.ID {
		key.Parent = 0
	}
	for i, own := range t.New.ForeignKeys {
		same := key
		same.Name = own.Name
		same.Description = own.Description
		same.CopyOf = ""
		if reflect.DeepEqual(same, own) {
			t.New.ForeignKeys[i].CopyOf = key.CopyOf
			return nil
		}
	}
	if t.New.HasConstraint(key.Name) {
		var names []string
		for _, id := range key.Columns {
			names = append(names, t.New.Columns[t.New.Ordinal(id)].Name)
		}
		key.Name, err = t.constraintName("", names, "fkey")
	}
	t.New.ForeignKeys = append(t.New.ForeignKeys, key)
	if referenced, ok := t.Catalog.Object(key.Parent).(*schema.Table); ok {
		t.editReferenced(referenced)
	}
	return err
}

// editReferenced redefines the tables whose rows a new foreign key refers to, so that a transaction which knows them without
// it cannot write to them.
func (d *definer) editReferenced(referenced *schema.Table) {
	if d.referenced[referenced] {
		return
	}
	d.referenced[referenced] = true
	for _, table := range d.Catalog.PartitionTree(referenced) {
		d.editLocked(table, lock.ShareRowExclusive)
	}
}

func triggerWithID(table *schema.Table, id schema.ID) *schema.Trigger {
	position := slices.IndexFunc(table.Triggers, func(trigger schema.Trigger) bool { return trigger.ID == id })
	if position < 0 {
		return nil
	}
	return &table.Triggers[position]
}

func (t *tableEdit) followTriggers(before, parent *schema.Table) error {
	t.New.Triggers = slices.DeleteFunc(t.New.Triggers, func(trigger schema.Trigger) bool {
		original := triggerWithID(parent, trigger.CopyOf)
		return trigger.CopyOf != 0 && (original == nil || !original.ForEachRow)
	})
	for _, original := range parent.Triggers {
		former := triggerWithID(before, original.ID)
		if former != nil { // ENABLE and DISABLE reach the partitions by themselves
			former = new(*former)
			former.Firing = original.Firing
		}
		if original.ForEachRow && !reflect.DeepEqual(former, &original) {
			if err := t.copyTrigger(parent, original); err != nil {
				return err
			}
		}
	}
	sortTriggers(t.New.Triggers)
	return nil
}

// copyTrigger adds a copy of one of the parent's triggers, or brings it up to date.
func (t *tableEdit) copyTrigger(parent *schema.Table, trigger schema.Trigger) (err error) {
	trigger.CopyOf = trigger.ID
	trigger.Description = schema.Description{}
	trigger.Columns = t.New.ColumnsLike(parent, trigger.Columns)
	trigger.When = t.New.ExpressionLike(parent, trigger.When)
	position := slices.IndexFunc(t.New.Triggers, func(own schema.Trigger) bool { return own.CopyOf == trigger.CopyOf })
	if named := schema.TriggerNamed(t.New.Triggers, trigger.Name); named >= 0 && named != position {
		if !t.replacesTriggers || t.New.Triggers[named].Constraint {
			return errTriggerExists(trigger.Name, t.New)
		}
		position = named
	}
	if position >= 0 {
		trigger.ID = t.New.Triggers[position].ID
		t.New.Triggers[position] = trigger
		return nil
	}
	trigger.ID, err = t.NewID()
	t.New.Triggers = append(t.New.Triggers, trigger)
	return err
}

// setCopiesFiring passes an ENABLE TRIGGER or a DISABLE TRIGGER on to the partitions.
func (t *tableEdit) setCopiesFiring(command *pg.AlterTableCmd) {
	for _, child := range t.Catalog.Children(t.Old.ID) {
		partition := t.editLocked(child, t.mode)
		if isForAllTriggers(command) {
			partition.New.TriggersDisabled = t.New.TriggersDisabled
		}
		for i, trigger := range partition.New.Triggers {
			if trigger.CopyOf != 0 && (command.Name == "" || command.Name == trigger.Name) {
				partition.New.Triggers[i].Firing = triggerFirings[command.Subtype]
			}
		}
		partition.setCopiesFiring(command)
	}
}

// checkCopiesKept refuses a statement's own change to what a partition has for its parent.
func (t *tableEdit) checkCopiesKept(before *schema.Table) error {
	name := t.New.Name.Name
	for _, index := range before.Indexes {
		switch {
		case index.Parent == 0 || t.New.AttachedTo(index.Parent) >= 0:
		case index.Constraint:
			return errInheritedConstraint(index.Name, t.New)
		default:
			_, parent := t.Catalog.Index(index.Parent)
			return errRequiredBy("index "+index.Name, "index "+parent.Name)
		}
	}
	for _, key := range before.ForeignKeys {
		position := slices.IndexFunc(t.New.ForeignKeys, func(own schema.ForeignKey) bool { return own.CopyOf == key.CopyOf })
		switch {
		case key.CopyOf == "":
		case position < 0:
			return errInheritedConstraint(key.Name, t.New)
		case t.New.ForeignKeys[position].Deferrable != key.Deferrable,
			t.New.ForeignKeys[position].InitiallyDeferred != key.InitiallyDeferred:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot alter constraint \"%s\" on relation \"%s\"", key.Name, name).
				WithHint("You may alter the constraint it derives from, instead.")
		}
	}
	for _, trigger := range before.Triggers {
		switch now := triggerWithID(t.New, trigger.ID); {
		case trigger.CopyOf == 0:
		case now == nil:
			return errRequiredBy("trigger "+trigger.Name+" on table "+name, "trigger "+trigger.Name+" on table "+t.parents()[0].Name.Name)
		case now.CopyOf == 0:
			return sqlerr.New(sqlerr.DuplicateObject, "trigger \"%s\" for relation \"%s\" is an internal or a child trigger", now.Name,
				name)
		case now.Name != trigger.Name:
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot rename trigger \"%s\" on table \"%s\"", trigger.Name, name).
				WithHint("Rename the trigger on the partitioned table \"%s\" instead.", t.parents()[0].Name.Name)
		}
	}
	return nil
}

func errRequiredBy(part, holder string) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", part, holder).
		WithHint("You can drop %s instead.", holder)
}
