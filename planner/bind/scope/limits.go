package scope

// PostgreSQL's bounds on GROUP BY and GROUPING.
const (
	MaxGroupingSets      = 4096
	MaxCubeElements      = 12
	MaxGroupingArguments = 31
)
