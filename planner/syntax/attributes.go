package syntax

// The attributes of CREATE AGGREGATE and of CREATE OPERATOR. Older spellings follow a name after slashes.
const (
	AggregateAttributes = "basetype sfunc/sfunc1 stype/stype1 sspace initcond/initcond1 finalfunc finalfunc_extra finalfunc_modify " +
		"msfunc minvfunc mstype msspace minitcond mfinalfunc mfinalfunc_extra mfinalfunc_modify " +
		"combinefunc serialfunc deserialfunc sortop parallel hypothetical"
	OperatorAttributes = "function/procedure leftarg rightarg commutator negator restrict join hashes merges sort1/sort2/ltcmp/gtcmp"
)

// CollationAttributes are those of CREATE COLLATION.
const CollationAttributes = "from locale lc_collate lc_ctype provider deterministic version"

// SearchAttributes are those of CREATE TEXT SEARCH CONFIGURATION.
const SearchAttributes = "parser copy"
