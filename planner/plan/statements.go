package plan

import "github.com/eddydb/eddy/sql/schema"

// Statement is what a plan does. Each kind of statement has a type of its own.
type Statement interface{ statement() }

// Query returns Output for each row of Root.
type Query struct {
	Root   Node
	Output []*Expr
}

// Modify is a statement that writes or locks rows. There is one around the outermost query or write, whichever part of it does so.
type Modify struct {
	// Main is an Insert, an Update, a Delete, a Merge, an Instead or a Query.
	Main Statement
	// SideEffects are the writes in WITH. Each comes after those that it reads.
	SideEffects []*CommonTable
	// Rules has an entry for each table that the statement may write.
	Rules []*Rules
	// Triggers has an entry for each of those tables that has any, and for each view whose triggers write in its place.
	Triggers []*Triggers
	// Locking is the clause, such as FOR UPDATE, by which a query locks rows.
	Locking string
}

// WritesRows reports whether the statement does more than lock.
func (m *Modify) WritesRows() bool { return m.Rules != nil || m.Triggers != nil }

// Insert adds Row, which has one expression a column, for each row of Source.
type Insert struct {
	Table      *schema.Table
	Source     Node
	Row        []*Expr
	OnConflict *OnConflict // may be nil
	NewRow     *PolicyChecks
	Returning
}

// OnConflict says what an Insert does with a row whose key is taken in one of Arbiters,
// which are positions of indexes. If Set is nil, that is nothing.
type OnConflict struct {
	// Arbiters are the positions of the indexes in which a conflict counts. If they depend on
	// the values of parameters, Target is set instead, and each run works them out.
	// For a partitioned table, none stands for all that a row's partition has.
	Arbiters []int
	Target   *ConflictTarget
	// Existing and Excluded hold the row that is there and the one that was to be inserted.
	Existing, Excluded []Column
	Set, Where         []*Expr
	// OldRow and NewRow test the row that is there, before and after the update.
	OldRow, NewRow *PolicyChecks
	// Updated holds whether the row that was written was there already.
	Updated Column
}

// Merge applies the first of Whens that fits to each row of Rows, whose Input is a
// left join to its Target.
type Merge struct {
	Rows  *Lock
	Whens []MergeWhen
}

// MergeWhen inserts Set if it is not Matched. Otherwise it updates by Set or, if that is nil, deletes.
type MergeWhen struct {
	Matched, Skip  bool
	Condition, Set []*Expr
	// OldRow tests the row that has matched, and NewRow the one that is written.
	OldRow, NewRow *PolicyChecks
}

// Update changes Rows. Set has one entry a column: nil keeps it.
type Update struct {
	Rows   *Lock
	Set    []*Expr
	NewRow *PolicyChecks
	Returning
}

// Delete removes Rows.
type Delete struct {
	Rows *Lock
	Returning
}

// Returning computes Output with the row written or deleted in Columns.
type Returning struct {
	Columns []Column
	Output  []*Expr
	// TableOID, unless it is 0, is set to the table that holds the row.
	TableOID Column
	// Checks must hold of that row.
	Checks []ViewCheck
}

// ViewCheck is a view's WITH CHECK OPTION.
type ViewCheck struct {
	View       string
	Table      *schema.Table
	Conditions []*Expr
}

// Explain shows a statement's plan. With Analyze it also runs it.
type Explain struct {
	Statement                      Statement
	Analyze, Timing, Summary, JSON bool
}

func (*Query) statement()   {}
func (*Modify) statement()  {}
func (*Insert) statement()  {}
func (*Update) statement()  {}
func (*Delete) statement()  {}
func (*Merge) statement()   {}
func (*Explain) statement() {}

// ModifyIn returns the Modify that a statement is, or that its COPY, DECLARE or EXPLAIN holds. It returns nil if there is none.
func ModifyIn(statement Statement) *Modify {
	switch s := statement.(type) {
	case *Modify:
		return s
	case *CopyFrom:
		return ModifyIn(s.Insert)
	case *CopyTo:
		return ModifyIn(s.Source)
	case *DeclareCursor:
		return ModifyIn(s.Query)
	case *Explain:
		return ModifyIn(s.Statement)
	}
	return nil
}

// WrittenBy returns the tables whose rows a statement may write.
func WrittenBy(p *Plan) (tables []*schema.Table) {
	if modify := ModifyIn(p.Statement); modify != nil {
		for _, rules := range modify.Rules {
			tables = append(tables, rules.Table)
		}
	}
	return tables
}

// IsQuery reports whether a statement is a query that writes nothing, though it may lock rows.
func IsQuery(statement Statement) bool {
	switch s := statement.(type) {
	case *Query:
		return true
	case *Modify:
		return !s.WritesRows()
	}
	return false
}

// Command names the statement in messages, as in SELECT FOR UPDATE.
func (p *Plan) Command() string {
	modify := ModifyIn(p.Statement)
	if modify == nil || modify.Locking == "" {
		return p.Tag
	}
	return p.Tag + " " + modify.Locking
}

// Standalone names a statement that cannot run inside a transaction block, and returns "" for any other.
func Standalone(statement Statement) string {
	switch s := statement.(type) {
	case *Define:
		return s.Standalone
	case *DropNode:
		return "DROP NODE"
	case *Vacuum:
		if !s.OnlyAnalyze {
			return "VACUUM"
		}
	}
	return ""
}
