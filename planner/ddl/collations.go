package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// collationDefiner plans the statements about collations.
type collationDefiner struct{ *definer }

// collationDefinition plans a statement about a collation, and reports whether node is one.
func (d collationDefiner) collationDefinition(node *pg.Node) (planned bool, err error) {
	const kind = pg.ObjectType_OBJECT_COLLATION
	switch {
	case node.GetDefineStmt().GetKind() == kind:
		err = d.createCollation(node.GetDefineStmt())
	case node.GetAlterCollationStmt() != nil:
		err = d.refresh(node.GetAlterCollationStmt().Collname)
	case node.GetRenameStmt().GetRenameType() == kind:
		stmt := node.GetRenameStmt()
		err = d.alter(itemsOf(stmt.Object), func(old *schema.Collation) error { return d.rename(old, old.Sibling(stmt.Newname)) })
	case node.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		stmt := node.GetAlterObjectSchemaStmt()
		err = d.alter(itemsOf(stmt.Object), func(old *schema.Collation) error { return d.move(old, stmt.Newschema) })
	case node.GetAlterOwnerStmt().GetObjectType() == kind:
		stmt := node.GetAlterOwnerStmt()
		err = d.alter(itemsOf(stmt.Object), func(old *schema.Collation) error { return d.owners.changeOwner(old, stmt.Newowner) })
	case node.GetCommentStmt().GetObjtype() == kind:
		err = d.comment(node.GetCommentStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		err = d.drop(node.GetDropStmt())
	default:
		return false, nil
	}
	return true, err
}

func itemsOf(list *pg.Node) []*pg.Node { return list.GetList().GetItems() }

func (d collationDefiner) createCollation(stmt *pg.DefineStmt) error {
	d.Plan.Tag = "CREATE COLLATION"
	name, err := d.creationName(rangeVarOf(syntax.Words(stmt.Defnames)))
	if err != nil {
		return err
	}
	created, err := d.declared(stmt.Definition)
	if err != nil {
		return err
	}
	created.Name = name
	d.Plan.Names = append(d.Plan.Names, name)
	switch {
	case d.Catalog.CollationNamed(name) == nil:
		d.createObject(created)
	case stmt.IfNotExists:
		d.Notice(sqlerr.DuplicateObject, "collation \"%s\" already exists, skipping", name.Name)
	default:
		return sqlerr.New(sqlerr.DuplicateObject, "collation \"%s\" already exists", name.Name)
	}
	return nil
}

// declared returns the collation that the options of a CREATE COLLATION describe, without a name.
func (d collationDefiner) declared(options []*pg.Node) (*schema.Collation, error) {
	a, err := readAttributes("collation", syntax.CollationAttributes, options)
	if err != nil {
		return nil, err
	}
	errConflict := sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options")
	var locale collation.Locale
	switch {
	case len(a.byName) < len(options):
		err = errConflict
	case a.has("locale") && (a.has("lc_collate") || a.has("lc_ctype")):
		err = errConflict.WithDetail("LOCALE cannot be specified together with LC_COLLATE or LC_CTYPE.")
	case a.has("from") && len(options) > 1:
		err = errConflict.WithDetail("FROM cannot be specified together with any other options.")
	case a.has("from"):
		locale, err = d.localeOf(a.name("from"))
	default:
		locale, err = declaredLocale(a)
	}
	version := cmp.Or(a.text("version"), locale.Version())
	if err = cmp.Or(a.err, err); err != nil {
		return nil, err
	}
	rules, err := locale.Rules()
	return &schema.Collation{Locale: locale, Rules: rules.String(), Version: version}, err
}

// localeOf returns that of a collation which is to be copied.
func (d collationDefiner) localeOf(name []string) (collation.Locale, error) {
	found, err := d.Names.FindCollation(name)
	switch {
	case err != nil:
		return collation.Locale{}, err
	case found.IsDefault():
		return collation.Locale{}, sqlerr.New(sqlerr.InvalidObjectDefinition, "collation \"default\" cannot be copied")
	case found.ID() == 0:
		return collation.Named(found.Identity()).Locale, nil
	}
	return d.Catalog.Object(schema.ID(found.ID())).(*schema.Collation).Locale, nil
}

// providers has each by its name in SQL.
var providers = map[string]collation.Provider{"": collation.Libc, "libc": collation.Libc, "icu": collation.ICU}

func declaredLocale(a *attributes) (collation.Locale, error) {
	locale := collation.Locale{Provider: providers[strings.ToLower(a.text("provider"))]}
	locale.Nondeterministic = a.has("deterministic") && !a.flag("deterministic")
	required := []string{"lc_collate", "lc_ctype"}
	switch locale.Provider {
	case collation.ICU:
		required = []string{"locale"}
		locale.ICU = a.text("locale")
	case collation.Libc:
		locale.Collate = cmp.Or(a.text("lc_collate"), a.text("locale"))
		locale.Ctype = cmp.Or(a.text("lc_ctype"), a.text("locale"))
	default:
		return locale, sqlerr.New(sqlerr.InvalidObjectDefinition, "unrecognized collation provider: %s", a.text("provider"))
	}
	if i := slices.IndexFunc(required, func(name string) bool { return !a.has(name) }); i >= 0 && !a.has("locale") {
		return locale, sqlerr.New(sqlerr.InvalidObjectDefinition, "parameter \"%s\" must be specified", required[i])
	}
	if locale.Nondeterministic && locale.Provider != collation.ICU {
		return locale, sqlerr.New(sqlerr.FeatureNotSupported, "nondeterministic collations not supported with this provider")
	}
	return locale, nil
}

// own returns a collation that the statement will change.
func (d collationDefiner) own(name []*pg.Node) (*schema.Collation, error) {
	found, err := d.Names.FindCollation(syntax.Words(name))
	if err != nil {
		return nil, err
	}
	if found.ID() == 0 {
		return nil, d.operators.errBuiltin("collation " + d.Catalog.CollationLabel(found, d.Database, d.SearchPath))
	}
	users := d.Catalog.Object(schema.ID(found.ID())).(*schema.Collation)
	return users, d.mustOwn(users)
}

func (d collationDefiner) alter(name []*pg.Node, change func(old *schema.Collation) error) error {
	d.Plan.Tag = "ALTER COLLATION"
	old, err := d.own(name)
	if err != nil {
		return err
	}
	return change(old)
}

// refresh leaves a built-in collation as it is, since that always shows the present version.
func (d collationDefiner) refresh(name []*pg.Node) error {
	found, err := d.Names.FindCollation(syntax.Words(name))
	if err != nil || found.ID() != 0 || !d.Rights.Superuser {
		return d.alter(name, d.refreshVersion)
	}
	d.Plan.Tag = "ALTER COLLATION"
	d.Notice(sqlerr.SuccessfulCompletion, "version has not changed")
	return nil
}

func (d collationDefiner) refreshVersion(old *schema.Collation) error {
	version := old.Locale.Version()
	switch version {
	case old.Version:
		d.Notice(sqlerr.SuccessfulCompletion, "version has not changed")
		return nil
	case "":
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "invalid collation version change")
	}
	d.Notice(sqlerr.SuccessfulCompletion, "changing version from %s to %s", old.Version, version)
	d.redefine(old).(*schema.Collation).Version = version
	return nil
}

func (d collationDefiner) rename(old *schema.Collation, name schema.Name) error {
	d.Plan.Names = append(d.Plan.Names, name)
	if d.Catalog.CollationNamed(name) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "collation \"%s\" already exists in schema \"%s\"", name.Name, name.Schema)
	}
	d.redefine(old).(*schema.Collation).Name = name
	return nil
}

func (d collationDefiner) move(old *schema.Collation, to string) error {
	if to == old.Schema {
		return nil
	}
	if old.Temporary() || to == schema.TemporaryAlias {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	}
	target, err := d.schemas.userSchema(to)
	if err != nil {
		return err
	}
	if err := d.Rights.Require(target, schema.Create); err != nil {
		return err
	}
	d.Lock(target, lock.RowExclusive)
	return d.rename(old, schema.Name{Database: old.Database, Schema: to, Name: old.Name.Name})
}

func (d collationDefiner) comment(stmt *pg.CommentStmt) error {
	d.Plan.Tag = "COMMENT"
	old, err := d.own(itemsOf(stmt.Object))
	if err != nil {
		return err
	}
	d.redefine(old).(*schema.Collation).Comment = stmt.Comment
	return nil
}

func (d collationDefiner) drop(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP COLLATION"
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, node := range stmt.Objects {
		old, err := d.own(itemsOf(node))
		switch {
		case err == nil:
			d.drops.dropObject(old)
		case stmt.MissingOk && sqlerr.Is(err, sqlerr.UndefinedObject):
			name := strings.Join(syntax.Words(itemsOf(node)), ".")
			d.Notice(sqlerr.SuccessfulCompletion, "collation \"%s\" does not exist, skipping", name)
		case stmt.MissingOk && sqlerr.Is(err, sqlerr.InvalidSchemaName):
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", sqlerr.From(err).Message)
		default:
			return err
		}
	}
	return nil
}

// setCollation applies a clause, which may be nil, to a column that has its type.
func (d *definer) setCollation(column *schema.Column, clause *pg.CollateClause) error {
	written, err := d.Names.Collation(clause.GetCollname(), column.Type.Type, clause.GetLocation())
	if err != nil {
		return err
	}
	column.Collation = d.DeclaredCollation(cmp.Or(written, column.Collation), column.Type.Type)
	return nil
}

// lockCollations keeps the collations that the statement's definitions use from being dropped before they are stored.
func (d *definer) lockCollations() error {
	for _, object := range d.definedObjects() {
		for _, id := range schema.UsedBy(object) {
			if used, ok := d.Catalog.Object(id).(*schema.Collation); ok {
				d.Lock(used, lock.AccessShare)
			}
		}
	}
	return nil
}

// declaredDatabaseLocale returns the locale that the options of a CREATE DATABASE ask for. What they leave out is as in base.
func declaredDatabaseLocale(given map[string]string, base collation.Locale) (schema.DatabaseLocale, error) {
	locale := base
	canonical := strings.NewReplacer("POSIX", "C").Replace
	locale.Collate = canonical(cmp.Or(given["lc_collate"], given["locale"], base.Collate))
	locale.Ctype = canonical(cmp.Or(given["lc_ctype"], given["locale"], base.Ctype))
	locale.ICU = cmp.Or(given["icu_locale"], base.ICU)
	if name := given["locale_provider"]; name != "" {
		locale.Provider = providers[strings.ToLower(name)]
	}
	var err error
	switch {
	case locale.Provider == "":
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "unrecognized locale provider: %s", given["locale_provider"])
	case locale.Provider == collation.ICU && locale.ICU == "":
		err = sqlerr.New(sqlerr.InvalidParameterValue, "ICU locale must be specified")
	case locale.Provider == collation.Libc && given["icu_locale"] != "":
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "ICU locale cannot be specified unless locale provider is ICU")
	case locale.Provider == collation.Libc:
		locale.ICU = ""
	}
	if err != nil {
		return schema.DatabaseLocale{}, err
	}
	if _, err := (collation.Locale{Provider: collation.Libc, Collate: locale.Collate, Ctype: locale.Ctype}).Rules(); err != nil {
		return schema.DatabaseLocale{}, sqlerr.New(sqlerr.WrongObjectType, "%s", sqlerr.From(err).Message).
			WithHint("%s", sqlerr.From(err).Hint)
	}
	rules, err := locale.Rules()
	return schema.DatabaseLocale{Declared: locale, Default: types.NewCollation(collation.Default, rules)}, err
}
