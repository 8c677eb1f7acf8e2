package ddl

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// databaseDefiner plans the statements about databases.
type databaseDefiner struct{ *definer }

var (
	// templates are the names of the empty databases from which PostgreSQL copies a new one.
	templates = []string{"template0", "template1"}
	// localeOptions may have any value that declaredDatabaseLocale takes.
	localeOptions = []string{"locale", "lc_collate", "lc_ctype", "locale_provider", "icu_locale"}

	// databaseOptions gives the values of each option that describe Eddy's databases.
	databaseOptions = map[string][]string{
		"owner": nil, "template": templates, "encoding": {"utf8", "utf-8", "unicode"},
		"tablespace": {"pg_default"}, "connection_limit": {"-1"}, "strategy": {"wal_log", "file_copy"},
		"allow_connections": {"true", "on"}, "is_template": {"false", "off"},
		"icu_rules": nil, "collation_version": nil, "oid": nil,
	}
)

func (d *databaseDefiner) createDatabase(stmt *pg.CreatedbStmt) (plan.Statement, error) {
	d.Plan.Tag = "CREATE DATABASE"
	d.Plan.Writes = true
	d.Plan.Transient = true
	var seen []string
	given := map[string]string{}
	owner := d.Catalog.NameOfRole(d.Rights.ID)
	for _, node := range stmt.Options {
		option := node.GetDefElem()
		if slices.Contains(seen, option.Defname) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(int(option.Location))
		}
		if slices.Contains(localeOptions, option.Defname) {
			given[option.Defname] = option.Arg.GetString_().GetSval()
		} else if err := d.checkDatabaseOption(option); err != nil {
			return nil, err
		}
		seen = append(seen, option.Defname)
		if option.Defname == "owner" && option.Arg != nil {
			owner = syntax.OptionText(option)
		}
	}
	role, err := d.Names.RoleNamed(owner)
	if err != nil {
		return nil, err
	}
	if slices.Contains(templates, stmt.Dbname) {
		return nil, sqlerr.New(sqlerr.DuplicateDatabase, "database \"%s\" already exists", stmt.Dbname)
	}
	locale, err := declaredDatabaseLocale(given, collation.Bytewise)
	return &plan.CreateDatabase{Name: stmt.Dbname, Owner: role.ID, Locale: locale}, err
}

func (d *databaseDefiner) checkDatabaseOption(option *pg.DefElem) error {
	value := option.Arg.GetString_().GetSval()
	if number := option.Arg.GetInteger(); number != nil {
		value = strconv.Itoa(int(number.Ival))
	}
	switch accepted, known := databaseOptions[option.Defname]; {
	case !known:
		return sqlerr.New(sqlerr.SyntaxError, "option \"%s\" not recognized", option.Defname).At(int(option.Location))
	case option.Arg == nil || option.Defname == "owner" || slices.Contains(accepted, strings.ToLower(value)):
		return nil
	case option.Defname == "template" && d.Catalog.Database(value) == nil:
		return sqlerr.New(sqlerr.InvalidCatalogName, "template database \"%s\" does not exist", value)
	}
	return sqlerr.Unsupported("a database with %s \"%s\"", strings.ToUpper(option.Defname), value)
}

func (d *databaseDefiner) dropDatabase(stmt *pg.DropdbStmt) (plan.Statement, error) {
	d.Plan.Tag = "DROP DATABASE"
	d.Plan.Writes = true
	if slices.Contains(templates, stmt.Dbname) {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot drop a template database")
	}
	return &plan.DropDatabase{Name: stmt.Dbname, IfExists: stmt.MissingOk, Force: stmt.Options != nil}, nil // FORCE is the only option
}

// ownDatabase returns a database that the statement will change.
func (d *databaseDefiner) ownDatabase(name string) (*schema.Database, error) {
	database, err := d.Names.DatabaseNamed(name)
	if err != nil {
		return nil, err
	}
	return database, d.mustOwn(database)
}
