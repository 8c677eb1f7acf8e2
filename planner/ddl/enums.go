package ddl

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// labelSpacing is the gap between ranks, into which later labels go without a row being
// rewritten. It is less in an enum of thousands.
const labelSpacing = 1 << 22

func (d *typeDefiner) createEnum(stmt *pg.CreateEnumStmt) error {
	name, err := d.newTypeName(syntax.Words(stmt.TypeName)...)
	if err != nil {
		return err
	}
	enum, seen := &schema.Enum{Header: schema.Header{Name: name}}, map[string]bool{}
	spacing := min(labelSpacing, math.MaxInt32/(len(stmt.Vals)+1))
	for i, text := range syntax.Words(stmt.Vals) {
		if err := checkLabel(text); err != nil {
			return err
		}
		if seen[text] {
			return sqlerr.New(sqlerr.UniqueViolation, "enum label \"%s\" is given twice", text)
		}
		seen[text], enum.Labels = true, append(enum.Labels, types.Label{Text: text, Rank: int32(math.MinInt32/2 + i*spacing)})
	}
	d.createObject(enum)
	return nil
}

func checkLabel(text string) error {
	if len(text) > maxNameLength {
		return sqlerr.New(sqlerr.InvalidName, "invalid enum label \"%s\"", text).
			WithDetail("Labels must be %d bytes or less.", maxNameLength)
	}
	return nil
}

func labelPosition(enum *schema.Enum, text string) (int, error) {
	i := slices.IndexFunc(enum.Labels, func(label types.Label) bool { return label.Text == text })
	if i < 0 {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "\"%s\" is not an existing enum label", text)
	}
	return i, nil
}

func (d *typeDefiner) alterEnum(stmt *pg.AlterEnumStmt) error {
	object, err := d.typeNamed(stmt.TypeName, pg.ObjectType_OBJECT_TYPE)
	if err != nil {
		return err
	}
	old, ok := object.(*schema.Enum)
	if !ok {
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not an enum", schema.TypeName(object.Head().Name))
	}
	if err := checkLabel(stmt.NewVal); err != nil {
		return err
	}
	// The tree does not tell an empty label from none. RENAME alone leaves NewValIsAfter unset without a neighbour.
	renames, position := !stmt.NewValIsAfter && stmt.NewValNeighbor == "" && (stmt.OldVal != "" || d.renamesEmptyLabel()), 0
	if renames {
		position, err = labelPosition(old, stmt.OldVal)
		if err != nil {
			return err
		}
	}
	_, missing := labelPosition(old, stmt.NewVal)
	if missing == nil && stmt.SkipIfNewValExists {
		d.Notice(sqlerr.DuplicateObject, "enum label \"%s\" already exists, skipping", stmt.NewVal)
		return nil
	}
	if missing == nil {
		return sqlerr.New(sqlerr.DuplicateObject, "enum label \"%s\" already exists", stmt.NewVal)
	}
	enum := schema.Copy(old)
	enum.Labels = slices.Clone(old.Labels)
	d.replaceObject(old, enum)
	if renames {
		enum.Labels[position].Text = stmt.NewVal
		return d.renameLabel(enum, stmt.OldVal, enum.Labels[position])
	}
	position = len(enum.Labels)
	if len(d.Statement.Literals) > 1 || stmt.NewValNeighbor != "" {
		position, err = labelPosition(old, stmt.NewValNeighbor)
		if stmt.NewValIsAfter {
			position++
		}
	}
	if err != nil {
		return err
	}
	return insertLabel(enum, position, stmt.NewVal)
}

// renamesEmptyLabel tells renaming the empty label from adding a label before it.
func (d *typeDefiner) renamesEmptyLabel() bool {
	return len(d.Statement.Literals) > 0 && d.Statement.Literals[0].Text == ""
}

func insertLabel(enum *schema.Enum, position int, text string) error {
	low, high := int64(math.MinInt32), int64(math.MaxInt32)
	if position > 0 {
		low = int64(enum.Labels[position-1].Rank)
	}
	if position < len(enum.Labels) {
		high = int64(enum.Labels[position].Rank)
	}
	rank, step := low+(high-low)/2, min(labelSpacing, (high-low)/256+1)
	switch {
	case high-low < 2:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "no room for another label at this place in enum %s", enum.Type).
			WithHint("Create a new type with all the labels, and convert the columns to it.")
	case len(enum.Labels) == 0:
	case position == len(enum.Labels):
		rank = low + step
	case position == 0:
		rank = high - step
	}
	enum.Labels = slices.Insert(enum.Labels, position, types.Label{Text: text, Rank: int32(rank)})
	return nil
}
