package scope

const CopyWhereClause = "COPY FROM WHERE conditions"

const ExecuteClause = "EXECUTE parameters"

// The places in a table's definition that hold an expression over its row.
const (
	CheckClause          = "check constraints"
	GenerationClause     = "column generation expressions"
	IndexClause          = "index expressions"
	IndexPredicateClause = "index predicates"
)

// Clauses whose expressions may not hold a subquery.
const (
	DefaultClause   = "DEFAULT expressions"
	TransformClause = "transform expressions"
)
