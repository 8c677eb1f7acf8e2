package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// databaseDefiner plans the statements about databases.
type databaseDefiner struct{ *definer }

var (
	// emptyTemplates are the names of the empty databases from which PostgreSQL copies a new one.
	emptyTemplates = []string{"template0", "template1"}
	// localeOptions may have any value that declaredDatabaseLocale takes.
	localeOptions = []string{"locale", "lc_collate", "lc_ctype", "locale_provider", "icu_locale"}

	// fixedOptions gives, for the options that are the same in all of Eddy's databases, the values that describe them.
	fixedOptions = map[string][]string{
		"encoding":   {"utf8", "utf-8", "unicode"},
		"tablespace": {"pg_default"}, "strategy": {"wal_log", "file_copy"},
		"icu_rules": nil, "collation_version": nil, "oid": nil,
	}
)

func (d *databaseDefiner) createDatabase(stmt *pg.CreatedbStmt) (plan.Statement, error) {
	d.Plan.Tag = "CREATE DATABASE"
	d.Plan.Writes = true
	d.Plan.Transient = true
	if err := checkOptionsOnce(stmt.Options); err != nil {
		return nil, err
	}
	create := &plan.CreateDatabase{Database: &schema.Database{Header: schema.Header{Name: schema.DatabaseName(stmt.Dbname)}}}
	locale := map[string]string{}
	owner := d.Catalog.NameOfRole(d.Rights.ID)
	for _, node := range stmt.Options {
		var err error
		switch option := node.GetDefElem(); {
		case slices.Contains(localeOptions, option.Defname):
			locale[option.Defname] = option.Arg.GetString_().GetSval()
		case option.Defname == "owner" && option.Arg != nil:
			owner = syntax.OptionText(option)
		case option.Defname == "template" && option.Arg != nil && !slices.Contains(emptyTemplates, syntax.OptionText(option)):
			create.Template = syntax.OptionText(option)
		case option.Defname != "owner" && option.Defname != "template":
			err = setDatabaseOption(create.Database, option)
		}
		if err != nil {
			return nil, err
		}
	}
	role, err := d.Names.RoleNamed(owner)
	if err != nil {
		return nil, err
	}
	if slices.Contains(emptyTemplates, stmt.Dbname) {
		return nil, schema.DuplicateDatabase(stmt.Dbname)
	}
	create.Database.OwnerRole = role.ID
	create.SetsLocale = len(locale) > 0
	create.Database.Locale, err = declaredDatabaseLocale(locale, collation.Bytewise)
	return create, err
}

func checkOptionsOnce(options []*pg.Node) error {
	for i, node := range options {
		if option := node.GetDefElem(); syntax.HasOption(options[:i], option.Defname) {
			return sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(int(option.Location))
		}
	}
	return nil
}

// setDatabaseOption applies an option, whose argument is nil for DEFAULT.
func setDatabaseOption(database *schema.Database, option *pg.DefElem) error {
	value := option.Arg.GetString_().GetSval()
	if number := option.Arg.GetInteger(); number != nil {
		value = strconv.Itoa(int(number.Ival))
	}
	switch option.Defname {
	case "is_template":
		on, err := parseSwitch(option.Defname, cmp.Or(value, "false"))
		database.IsTemplate = on
		return err
	case "allow_connections":
		on, err := parseSwitch(option.Defname, cmp.Or(value, "true"))
		database.Closed = !on
		return err
	case "connection_limit":
		return setConnectionLimit(database, cmp.Or(value, "-1"))
	}
	switch accepted, known := fixedOptions[option.Defname]; {
	case !known:
		return sqlerr.New(sqlerr.SyntaxError, "option \"%s\" not recognized", option.Defname).At(int(option.Location))
	case option.Arg == nil || slices.Contains(accepted, strings.ToLower(value)):
		return nil
	}
	return sqlerr.Unsupported("a database with %s \"%s\"", strings.ToUpper(option.Defname), value)
}

func parseSwitch(name, value string) (bool, error) {
	on, err := types.Bool.Parse(nil, value)
	if err != nil {
		return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", name)
	}
	return on.Bool(), nil
}

func setConnectionLimit(database *schema.Database, value string) error {
	switch limit, err := strconv.Atoi(value); {
	case err != nil:
		return sqlerr.New(sqlerr.SyntaxError, "connection_limit requires an integer value")
	case limit < -1:
		return sqlerr.New(sqlerr.InvalidParameterValue, "invalid connection limit: %d", limit)
	case limit == -1:
		database.ConnectionLimit = nil
	default:
		database.ConnectionLimit = &limit
	}
	return nil
}

func (d *databaseDefiner) alterDatabase(stmt *pg.AlterDatabaseStmt) error {
	if err := checkOptionsOnce(stmt.Options); err != nil {
		return err
	}
	old, err := d.ownDatabase(stmt.Dbname)
	if err != nil {
		return err
	}
	database := schema.Copy(old)
	for _, node := range stmt.Options {
		if err := setDatabaseOption(database, node.GetDefElem()); err != nil {
			return err
		}
	}
	if database.Closed && database.ID == d.Database {
		return sqlerr.New(sqlerr.InvalidParameterValue, "cannot disallow connections for current database")
	}
	d.adjustObject(old, database)
	return nil
}

// renameDatabase need not wait for the database's sessions, which know it by its ID.
func (d *databaseDefiner) renameDatabase(from, to string) error {
	old, err := d.ownDatabase(from)
	d.Plan.Names = append(d.Plan.Names, schema.DatabaseName(to))
	switch {
	case err != nil:
		return err
	case !d.Rights.Superuser && !d.Rights.CreateDB:
		return sqlerr.Denied("permission denied to rename database")
	case d.Catalog.Database(to) != nil || slices.Contains(emptyTemplates, to):
		return schema.DuplicateDatabase(to)
	case old.ID == d.Database:
		return sqlerr.New(sqlerr.FeatureNotSupported, "current database cannot be renamed")
	case old.ID == schema.DefaultDatabase:
		return sqlerr.Unsupported("renaming the database \"%s\"", from)
	}
	d.redefine(old).(*schema.Database).Name = schema.DatabaseName(to)
	return nil
}

func (d *databaseDefiner) dropDatabase(stmt *pg.DropdbStmt) (plan.Statement, error) {
	d.Plan.Tag = "DROP DATABASE"
	d.Plan.Writes = true
	if slices.Contains(emptyTemplates, stmt.Dbname) {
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
