package plan

import "github.com/eddydb/eddy/sql/schema"

// Rules is the expressions in a table's definition, bound to the columns in Row.
type Rules struct {
	Table *schema.Table
	Row   []Column
	// Generated has an entry for each column, Checks for each CHECK constraint, and
	// Indexes for each index. Those that do not apply are empty.
	Generated, Checks []*Expr
	Indexes           []IndexRule
	// Defaults and Fits are set for the columns that a foreign key's action may write.
	// A fit converts the value in Row as an assignment would.
	Defaults, Fits []*Expr
	// Partitioner routes the rows of a partitioned table, and Partition is what those of a partition must satisfy.
	Partitioner *Partitioner
	Partition   []PartitionRule
	// Needs are the privileges on the routines that Generated, Checks and Indexes call.
	Needs []Need
}

// IndexRule is the key and the condition of an index that has expressions.
type IndexRule struct {
	Keys  []*Expr
	Where []*Expr
}

// TableRules does nothing. It lets a table's expressions be compiled outside any statement.
type TableRules struct{ Rules *Rules }

func (*TableRules) statement() {}
