package grammar

import (
	"strings"

	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
)

// nodeSpec lists the fields that may be set in one kind of parse node, by their names in the grammar.
type nodeSpec struct {
	// read are those that the planner reads.
	read string
	// inert are those that mean nothing in Eddy, each with its reason beside it.
	inert string
}

// grammar is all of PostgreSQL's grammar that the planner understands. Check refuses
// any other kind of node and any other field, and a test proves that each read field is read.
var grammar = map[string]nodeSpec{
	// Values and names.
	"A_Const":  {read: "ival fval boolval sval bsval isnull"},
	"A_Star":   {},
	"Alias":    {read: "aliasname colnames"},
	"Boolean":  {read: "boolval"},
	"DefElem":  {read: "defnamespace defname arg", inert: "defaction"}, // which only foreign tables vary
	"Float":    {read: "fval"},
	"Integer":  {read: "ival"},
	"List":     {read: "items"},
	"RangeVar": {read: "catalogname schemaname relname inh relpersistence alias"},
	"RoleSpec": {read: "roletype rolename"},
	"String":   {read: "sval"},
	"TypeName": {read: "names typmods array_bounds setof pct_type", inert: "typemod"}, // always -1

	// Expressions.
	"A_ArrayExpr":   {read: "elements"},
	"A_Expr":        {read: "kind name lexpr rexpr"},
	"A_Indices":     {read: "is_slice lidx uidx"},
	"A_Indirection": {read: "arg indirection"},
	"BoolExpr":      {read: "boolop args"},
	"BooleanTest":   {read: "arg booltesttype"},
	"CaseExpr":      {read: "arg args defresult"},
	"CaseWhen":      {read: "expr result"},
	"CoalesceExpr":  {read: "args"},
	"CollateClause": {read: "arg collname"},
	"ColumnRef":     {read: "fields"},
	"CurrentOfExpr": {read: "cursor_name"},
	"FuncCall": {
		read:  "funcname args agg_order agg_filter over agg_within_group agg_star agg_distinct func_variadic",
		inert: "funcformat", // a spelling
	},
	"GroupingFunc":     {read: "args"},
	"MinMaxExpr":       {read: "op args"},
	"NamedArgExpr":     {read: "arg name", inert: "argnumber"}, // always -1
	"NullTest":         {read: "arg nulltesttype"},
	"ParamRef":         {read: "number"},
	"RowExpr":          {read: "args", inert: "row_format"}, // a spelling
	"SQLValueFunction": {read: "op typmod"},
	"SetToDefault":     {},
	"SubLink":          {read: "sub_link_type testexpr oper_name subselect"},
	"TypeCast":         {read: "arg type_name"},

	// SQL/JSON.
	"JsonAggConstructor":        {read: "output agg_filter agg_order over"},
	"JsonArrayAgg":              {read: "constructor arg absent_on_null"},
	"JsonArrayConstructor":      {read: "exprs output absent_on_null"},
	"JsonArrayQueryConstructor": {read: "query output format absent_on_null"},
	"JsonFormat":                {read: "format_type encoding"},
	"JsonIsPredicate":           {read: "expr item_type unique_keys", inert: "format"}, // always the default
	"JsonKeyValue":              {read: "key value"},
	"JsonObjectAgg":             {read: "constructor arg absent_on_null unique"},
	"JsonObjectConstructor":     {read: "exprs output absent_on_null unique"},
	"JsonOutput":                {read: "type_name returning"},
	"JsonReturning":             {read: "format"},
	"JsonValueExpr":             {read: "raw_expr format"},

	// Queries.
	"SelectStmt": {read: `with_clause distinct_clause into_clause target_list from_clause where_clause group_clause group_distinct
		having_clause window_clause values_lists sort_clause limit_offset limit_count limit_option locking_clause op all larg rarg`},
	"CTECycleClause":   {read: "cycle_col_list cycle_mark_column cycle_mark_value cycle_mark_default cycle_path_column"},
	"CTESearchClause":  {read: "search_col_list search_breadth_first search_seq_column"},
	"CommonTableExpr":  {read: "ctename aliascolnames ctematerialized ctequery search_clause cycle_clause"},
	"GroupingSet":      {read: "kind content"},
	"JoinExpr":         {read: "jointype is_natural larg rarg using_clause join_using_alias quals alias"},
	"LockingClause":    {read: "locked_rels strength wait_policy"},
	"RangeFunction":    {read: "ordinality functions alias coldeflist", inert: "lateral is_rowsfrom"}, // spellings
	"RangeSubselect":   {read: "lateral subquery alias"},
	"RangeTableSample": {read: "relation method args repeatable"},
	"ResTarget":        {read: "name indirection val"},
	"SortBy":           {read: "node sortby_dir sortby_nulls use_op"},
	"WindowDef":        {read: "name refname partition_clause order_clause frame_options start_offset end_offset"},
	"WithClause":       {read: "ctes recursive"},

	// Writes.
	"CopyStmt":         {read: "relation query attlist is_from is_program filename options where_clause"},
	"DeleteStmt":       {read: "with_clause relation using_clause where_clause returning_list"},
	"InsertStmt":       {read: "with_clause relation cols override select_stmt on_conflict_clause returning_list"},
	"MergeStmt":        {read: "with_clause relation source_relation join_condition merge_when_clauses"},
	"TruncateStmt":     {read: "relations restart_seqs behavior"},
	"UpdateStmt":       {read: "with_clause relation target_list from_clause where_clause returning_list"},
	"InferClause":      {read: "index_elems where_clause conname"},
	"MergeWhenClause":  {read: "matched command_type override condition target_list values"},
	"MultiAssignRef":   {read: "source colno ncolumns"},
	"OnConflictClause": {read: "action infer target_list where_clause"},

	// Sessions and transactions.
	"CallStmt":           {read: "funccall"},
	"DoStmt":             {read: "args"},
	"ClosePortalStmt":    {read: "portalname"},
	"ConstraintsSetStmt": {read: "constraints deferred"},
	"DeallocateStmt":     {read: "name"},
	"DeclareCursorStmt":  {read: "portalname options query"},
	"DiscardStmt":        {read: "target"},
	"ExecuteStmt":        {read: "name params"},
	"ExplainStmt":        {read: "query options"},
	"FetchStmt":          {read: "direction how_many portalname ismove"},
	"ListenStmt":         {read: "conditionname"},
	"LockStmt":           {read: "relations mode nowait"},
	"NotifyStmt":         {read: "conditionname payload"},
	"PrepareStmt":        {read: "name argtypes", inert: "query"}, // which is planned from its own text
	"TransactionStmt":    {read: "kind options savepoint_name chain"},
	"UnlistenStmt":       {read: "conditionname"},
	"VariableSetStmt":    {read: "kind name args is_local"},
	"VariableShowStmt":   {read: "name"},

	// Tables, indexes and views.
	"AlterTableStmt": {read: "relation cmds objtype missing_ok"},
	"CreateStmt": {read: `relation table_elts inh_relations partbound partspec options oncommit tablespacename access_method
		if_not_exists`},
	"PartitionBoundSpec": {read: "strategy is_default modulus remainder listdatums lowerdatums upperdatums"},
	"PartitionCmd":       {read: "name bound concurrent"},
	"PartitionElem":      {read: "name expr collation opclass"},
	"PartitionSpec":      {read: "strategy part_params"},
	"CreateTableAsStmt":  {read: "query into objtype if_not_exists"},
	"IndexStmt": {read: `idxname relation access_method table_space index_params index_including_params options where_clause
		unique nulls_not_distinct concurrent if_not_exists`},
	"RefreshMatViewStmt": {read: "concurrent skip_data relation"},
	"ReindexStmt":        {read: "kind relation name params"},
	"VacuumStmt":         {read: "options rels is_vacuumcmd"},
	"ViewStmt":           {read: "view aliases query replace options with_check_option"},
	"AlterTableCmd":      {read: "subtype name newowner def behavior missing_ok"},
	"ColumnDef": {
		read:  "colname type_name compression storage_name raw_default coll_clause constraints",
		inert: "is_local", // always true
	},
	"Constraint": {
		read: `contype conname deferrable initdeferred raw_expr generated_when nulls_not_distinct keys including options
			indexname indexspace pktable fk_attrs pk_attrs fk_matchtype fk_upd_action fk_del_action fk_del_set_cols skip_validation
			exclusions access_method where_clause is_no_inherit`,
		inert: "initially_valid", // the opposite of skip_validation
	},
	"IndexElem":           {read: "name expr collation opclass opclassopts ordering nulls_ordering"},
	"IntoClause":          {read: "rel col_names options on_commit skip_data"},
	"ReplicaIdentityStmt": {read: "identity_type name"},
	"TableLikeClause":     {read: "relation options"},
	"VacuumRelation":      {read: "relation va_cols"},

	// Other objects.
	"AlterDatabaseSetStmt":     {read: "dbname setstmt"},
	"AlterDatabaseStmt":        {read: "dbname options"},
	"AlterDomainStmt":          {read: "subtype type_name name def missing_ok", inert: "behavior"}, // nothing depends on a constraint
	"AlterEnumStmt":            {read: "type_name old_val new_val new_val_neighbor new_val_is_after skip_if_new_val_exists"},
	"AlterObjectSchemaStmt":    {read: "object_type relation object newschema missing_ok"},
	"AlterExtensionStmt":       {read: "extname options"},
	"AlterTSConfigurationStmt": {read: "kind cfgname tokentype dicts override replace missing_ok"},
	"AlterOwnerStmt":           {read: "object_type object newowner"},
	"AlterSeqStmt":             {read: "sequence options missing_ok"},
	"AlterPolicyStmt":          {read: "policy_name table roles qual with_check"},
	"AlterStatsStmt":           {read: "defnames stxstattarget missing_ok"},
	"CommentStmt":              {read: "objtype object comment"},
	"CompositeTypeStmt":        {read: "typevar coldeflist"},
	"CreateDomainStmt":         {read: "domainname type_name coll_clause constraints"},
	"CreateEnumStmt":           {read: "type_name vals"},
	"CreateExtensionStmt":      {read: "extname options if_not_exists"},
	"CreateSchemaStmt":         {read: "schemaname authrole schema_elts if_not_exists"},
	"CreateSeqStmt":            {read: "sequence options if_not_exists"},
	"CreatePolicyStmt":         {read: "policy_name table cmd_name permissive roles qual with_check"},
	"CreateStatsStmt":          {read: "defnames stat_types exprs relations if_not_exists"},
	"CreatedbStmt":             {read: "dbname options"},
	"DropStmt":                 {read: "objects remove_type behavior missing_ok concurrent"},
	"DropdbStmt":               {read: "dbname missing_ok options"},
	"StatsElem":                {read: "name expr"},
	"RenameStmt": {
		read:  "rename_type relation_type relation object subname newname missing_ok",
		inert: "behavior", // for typed tables
	},

	// Routines, operators, casts and triggers.
	"AlterFunctionStmt":  {read: "objtype func actions"},
	"CreateFunctionStmt": {read: "is_procedure replace funcname parameters return_type options sql_body"},
	"ReturnStmt":         {read: "returnval"},
	"AlterOperatorStmt":  {read: "opername options"},
	"CreateCastStmt":     {read: "sourcetype targettype func context inout"},
	"DefineStmt":         {read: "kind oldstyle defnames args definition replace if_not_exists"},
	"AlterCollationStmt": {read: "collname"},
	"CreateTrigStmt": {
		read: "replace isconstraint trigname relation funcname args row timing events columns when_clause transition_rels " +
			"deferrable initdeferred constrrel",
	},
	"TriggerTransition": {read: "name is_new is_table"},
	"FunctionParameter": {read: "name arg_type mode defexpr"},
	"ObjectWithArgs":    {read: "objname objargs objfuncargs args_unspecified"},

	// What stands for Eddy's own objects in a dump.
	"CreatePublicationStmt": {read: "pubname options"},
	"SecLabelStmt":          {read: "objtype object provider label"},

	// Roles and privileges.
	"AlterDefaultPrivilegesStmt": {read: "options action"},
	"AlterRoleSetStmt":           {read: "role database setstmt"},
	"AlterRoleStmt":              {read: "role options action"},
	"CreateRoleStmt":             {read: "stmt_type role options"},
	"DropOwnedStmt":              {read: "roles behavior"},
	"DropRoleStmt":               {read: "roles missing_ok"},
	"GrantRoleStmt": {
		read:  "granted_roles grantee_roles is_grant opt grantor",
		inert: "behavior", // no membership depends on another
	},
	"GrantStmt":         {read: "is_grant targtype objtype objects privileges grantees grant_option grantor behavior"},
	"ReassignOwnedStmt": {read: "roles newrole"},
	"AccessPriv":        {read: "priv_name cols"},
}

const (
	sequenceOptionNames    = "as increment start restart maxvalue minvalue cache cycle"
	transactionOptionNames = "transaction_isolation transaction_read_only transaction_deferrable"
	roleOptionNames        = "superuser inherit createrole createdb canlogin isreplication bypassrls " +
		"connectionlimit validUntil password rolemembers"
	definitionAttributes = syntax.AggregateAttributes + " " + syntax.OperatorAttributes + " " +
		syntax.CollationAttributes + " " + syntax.SearchAttributes
	routineOptionNames  = "volatility strict security leakproof cost rows parallel set"
	databaseOptionNames = "owner template encoding locale lc_collate lc_ctype locale_provider tablespace connection_limit strategy " +
		"allow_connections is_template icu_locale icu_rules collation_version oid"
	vacuumOptionNames = "verbose skip_locked buffer_usage_limit analyze freeze full disable_page_skipping index_cleanup " +
		"process_main process_toast truncate parallel skip_database_stats only_database_stats"
	copyOptionNames = "format freeze null default encoding header delimiter quote escape force_quote force_not_null force_null"
)

var alterableParameters = indexParameters + namesOf(reloptions.Table, reloptions.Column, reloptions.View)

var indexParameters = namesOf(reloptions.Index, reloptions.GiST, reloptions.GIN, reloptions.BRIN)

// optionLists gives the options that the planner understands in each field that holds a list of them.
var optionLists = map[string]string{
	"AlterDatabaseStmt.options":          "is_template allow_connections connection_limit tablespace",
	"AlterDefaultPrivilegesStmt.options": "roles schemas",
	"AlterFunctionStmt.actions":          routineOptionNames,
	"AlterOperatorStmt.options":          "restrict join",
	"DefineStmt.definition":              strings.ReplaceAll(definitionAttributes, "/", " "),
	"AlterRoleStmt.options":              roleOptionNames,
	"AlterSeqStmt.options":               sequenceOptionNames + " owned_by",
	"AlterTableCmd.def":                  sequenceOptionNames + " generated" + alterableParameters,
	"Constraint.options":                 sequenceOptionNames + " sequence_name" + indexParameters,
	"CopyStmt.options":                   copyOptionNames,
	"CreateFunctionStmt.options":         routineOptionNames + " as language",
	"AlterExtensionStmt.options":         "new_version",
	"CreateExtensionStmt.options":        "schema new_version cascade",
	"CreatePublicationStmt.options":      "publish",
	"CreateRoleStmt.options":             roleOptionNames + " sysid addroleto adminmembers",
	"CreateSeqStmt.options":              sequenceOptionNames + " owned_by",
	"CreateStmt.options":                 "oids" + namesOf(reloptions.Table),
	"CreatedbStmt.options":               databaseOptionNames,
	"DoStmt.args":                        "as language",
	"DropdbStmt.options":                 "force",
	"ExplainStmt.options":                "format analyze timing summary costs verbose buffers settings wal",
	"GrantRoleStmt.opt":                  "admin inherit set",
	"IndexElem.opclassopts":              namesOf(reloptions.Signature, reloptions.MinMaxMulti, reloptions.Bloom),
	"IndexStmt.options":                  indexParameters,
	"IntoClause.options":                 "oids" + namesOf(reloptions.Table),
	"ReindexStmt.params":                 "verbose concurrently tablespace",
	"TransactionStmt.options":            transactionOptionNames,
	"VacuumStmt.options":                 vacuumOptionNames,
	"VariableSetStmt.args":               transactionOptionNames,
	"ViewStmt.options":                   namesOf(reloptions.View),
}

// namesOf returns the keys of tables, each after a space.
func namesOf[T any](tables ...map[string]T) string {
	var names strings.Builder
	for _, table := range tables {
		for name := range table {
			names.WriteString(" " + name)
		}
	}
	return names.String()
}
