package scope

// Clauses of utility statements, which may not hold a subquery either.
const (
	CopyWhereClause = "COPY FROM WHERE conditions"
	ExecuteClause   = "EXECUTE parameters"
	CallClause      = "CALL arguments"
)

// The places in a table's definition that hold an expression over its row.
const (
	CheckClause          = "check constraints"
	GenerationClause     = "column generation expressions"
	IndexClause          = "index expressions"
	IndexPredicateClause = "index predicates"
	PartitionKeyClause   = "partition key expressions"
	StatisticsClause     = "statistics expressions"
)

// Clauses whose expressions may not hold a subquery.
const (
	DefaultClause        = "DEFAULT expressions"
	PartitionBoundClause = "partition bound"
	TransformClause      = "transform expressions"
	WhenClause           = "trigger WHEN conditions"
)

// AllowsSubqueries reports whether the scope's clause may hold one.
func (s *Scope) AllowsSubqueries() bool {
	switch s.Clause {
	case DefaultClause, TransformClause, CheckClause, GenerationClause, IndexClause, IndexPredicateClause,
		PartitionKeyClause, PartitionBoundClause, StatisticsClause, WhenClause, CopyWhereClause, ExecuteClause, CallClause:
		return false
	}
	return true
}
