package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// filler computes a table's rows. Either function may be nil. They must read nothing that can change, except through the version.
type filler struct {
	// general adds the rows that belong to no one object.
	general func(version, *rows)
	// ofObject adds the rows of an object that the database sees or, if the table is shared, of a role or a database.
	ofObject func(version, *rows, schema.Object)
	shared   bool
	// allDatabases gives ofObject every object there is.
	allDatabases bool
}

// fillers has those of the tables that are not empty, by name.
var fillers = map[string]filler{
	"pg_aggregate":     {ofObject: only(version.addAggregate)},
	"pg_am":            {general: version.addMethods},
	"pg_attrdef":       {ofObject: version.addDefaults},
	"pg_attribute":     {ofObject: version.addAttributes},
	"pg_cast":          {general: version.addBuiltinCasts, ofObject: version.addCasts},
	"pg_class":         {ofObject: version.addClasses},
	"pg_collation":     {general: version.addBuiltinCollations, ofObject: only(version.addCollation)},
	"pg_constraint":    {ofObject: version.addConstraints},
	"pg_default_acl":   {general: version.addDefaultACLs},
	"pg_depend":        {general: version.addPLpgSQLMembers, ofObject: version.addDependencies},
	"pg_description":   {general: version.addBuiltinComments, ofObject: version.addComments},
	"pg_enum":          {ofObject: only(version.addLabels)},
	"pg_extension":     {general: version.addPLpgSQL, ofObject: only(version.addExtension)},
	"pg_index":         {ofObject: version.addIndexes},
	"pg_language":      {general: version.addLanguages},
	"pg_namespace":     {general: version.addSystemNamespaces, ofObject: version.addNamespace},
	"pg_opclass":       {general: classFiller(addOperatorClasses).builtin, ofObject: classFiller(addOperatorClasses).installed},
	"pg_operator":      {general: eachBuiltin(version.addOperator), ofObject: withMembers(version.addOperator)},
	"pg_opfamily":      {general: classFiller(addOperatorFamilies).builtin, ofObject: classFiller(addOperatorFamilies).installed},
	"pg_policy":        {ofObject: only(version.addPolicy)},
	"pg_proc":          {general: eachBuiltin(version.addRoutine), ofObject: withMembers(version.addRoutine)},
	"pg_range":         {general: version.addRanges},
	"pg_rewrite":       {ofObject: version.addRule},
	"pg_sequence":      {ofObject: only(version.addSequence)},
	"pg_statistic_ext": {ofObject: only(version.addStatistics)},
	"pg_tablespace":    {general: version.addTablespaces},
	"pg_trigger":       {ofObject: version.addTriggers},
	"pg_ts_config":     {general: eachConfiguration(version.addSearchConfiguration), ofObject: only(version.addSearchConfiguration)},
	"pg_ts_config_map": {general: eachConfiguration(version.addSearchMapping), ofObject: only(version.addSearchMapping)},
	"pg_ts_dict":       {general: version.addDictionaries, ofObject: only(version.addExtensionDictionary)},
	"pg_ts_parser":     {general: version.addSearchParser},
	"pg_type":          {general: version.addBuiltinTypes, ofObject: version.addUserType},

	"pg_inherits":          {ofObject: only(version.addInherits)},
	"pg_partitioned_table": {ofObject: only(version.addPartitioned)},

	"pg_auth_members":    {shared: true, ofObject: only(version.addMemberships)},
	"pg_authid":          {shared: true, ofObject: only(version.addRole)},
	"pg_database":        {shared: true, ofObject: only(version.addDatabase)},
	"pg_db_role_setting": {shared: true, ofObject: version.addSettings},
	"pg_shdepend":        {allDatabases: true, general: version.addDefaultACLDependencies, ofObject: version.addSharedDependencies},
	"pg_shdescription":   {shared: true, ofObject: version.addSharedComment},
}

// rolesWithPasswords fills pg_authid for superusers.
var rolesWithPasswords = filler{shared: true, ofObject: only(version.addRoleWithPassword)}

// only turns a function for one kind of object into one that skips the others.
func only[T schema.Object](add func(version, *rows, T)) func(version, *rows, schema.Object) {
	return func(v version, out *rows, object schema.Object) {
		if wanted, ok := object.(T); ok {
			add(v, out, wanted)
		}
	}
}

// AddFunctions is the module of the functions that describe objects and the server,
// and of the reg* types whose objects this package numbers.
func AddFunctions(r *functions.Registry) {
	r.Add(slices.Concat(
		absentFeatureFunctions(),
		aclFunctions(),
		collationFunctions(),
		constraintFunctions(),
		descriptionFunctions(),
		expressionFunctions(),
		indexFunctions(),
		indexPropertyFunctions(),
		partitionFunctions(),
		privilegeFunctions(),
		fixedPrivilegeFunctions(),
		policyFunctions(),
		listingFunctions(),
		monitoringFunctions(),
		extensionFunctions(),
		objectDescriptionFunctions(),
		routineFunctions(),
		roleFunctions(),
		sizeFunctions(),
		statisticsFunctions(),
		triggerFunctions(),
		informationSchemaFunctions(),
		visibilityFunctions(),
	)...)
	r.AddNames(types.RegCollation, functions.Names{OID: collationNamed, Name: collationName})
	r.AddNames(types.RegNamespace, functions.Names{OID: namespaceNamed, Name: namespaceName})
	routineNames.addTypes(r, types.RegProc, types.RegProcedure)
	operatorNames.addTypes(r, types.RegOper, types.RegOperator)
	r.AddNames(types.RegRole, functions.Names{OID: roleNamed, Name: roleName})
}
