package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// searchDefiner plans the statements about text search configurations.
type searchDefiner struct{ *definer }

// searchDefinition plans a statement about one, and reports whether node is such a statement.
func (d searchDefiner) searchDefinition(node *pg.Node) (planned bool, err error) {
	const kind = pg.ObjectType_OBJECT_TSCONFIGURATION
	switch {
	case node.GetDefineStmt().GetKind() == kind:
		err = d.create(node.GetDefineStmt())
	case node.GetAlterTsconfigurationStmt() != nil:
		stmt := node.GetAlterTsconfigurationStmt()
		err = d.alter(stmt.Cfgname, func(c *schema.SearchConfiguration) error { return d.remap(c, stmt) })
	case node.GetRenameStmt().GetRenameType() == kind:
		stmt := node.GetRenameStmt()
		err = d.alter(itemsOf(stmt.Object), func(c *schema.SearchConfiguration) error { return d.name(c, c.Schema, stmt.Newname) })
	case node.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		stmt := node.GetAlterObjectSchemaStmt()
		err = d.alter(itemsOf(stmt.Object), func(c *schema.SearchConfiguration) error { return d.name(c, stmt.Newschema, c.Name.Name) })
	case node.GetAlterOwnerStmt().GetObjectType() == kind:
		stmt := node.GetAlterOwnerStmt()
		err = d.alter(itemsOf(stmt.Object), func(c *schema.SearchConfiguration) error {
			return d.owners.changeOwner(d.Catalog.Object(c.ID), stmt.Newowner)
		})
	case node.GetCommentStmt().GetObjtype() == kind:
		err = d.alter(itemsOf(node.GetCommentStmt().Object), func(c *schema.SearchConfiguration) error {
			d.Plan.Tag = "COMMENT"
			c.Comment = node.GetCommentStmt().Comment
			return nil
		})
	case node.GetDropStmt().GetRemoveType() == kind:
		err = d.drop(node.GetDropStmt())
	default:
		return false, nil
	}
	return true, err
}

// oidOf reads a name as a value of regconfig or regdictionary.
func (d searchDefiner) oidOf(kind *types.Type, parts []string) (schema.ID, error) {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = parser.QuoteIdentifier(part)
	}
	oid, err := kind.Parse(d.Env, strings.Join(quoted, "."))
	if err != nil {
		return 0, err
	}
	return schema.ID(oid.Int()), nil
}

func (d searchDefiner) label(c *schema.SearchConfiguration) string {
	return textsearch.ConfigurationType.Text(d.Env, types.NewInt(int64(c.ID)))
}

func (d searchDefiner) create(stmt *pg.DefineStmt) error {
	d.Plan.Tag = "CREATE TEXT SEARCH CONFIGURATION"
	a, err := readAttributes("text search configuration", syntax.SearchAttributes, stmt.Definition)
	if err != nil {
		return err
	}
	created := new(schema.SearchConfiguration)
	switch {
	case a.has("copy") == a.has("parser"):
		return sqlerr.New(sqlerr.SyntaxError, "a text search configuration takes either PARSER or COPY")
	case a.has("copy"):
		oid, err := d.oidOf(textsearch.ConfigurationType.Type, a.name("copy"))
		if err != nil {
			return err
		}
		source := textsearch.Find(d.Catalog, d.Database, oid)
		created.Mapping = source.Mapping
		created.Extension = source.Extension
	case strings.TrimPrefix(strings.Join(a.name("parser"), "."), schema.PGCatalog+".") != "default":
		return sqlerr.New(sqlerr.UndefinedObject, "text search parser \"%s\" does not exist", strings.Join(a.name("parser"), "."))
	}
	d.createObject(created)
	return d.name(created, syntax.Words(stmt.Defnames)...)
}

// name gives a configuration a name that is free.
func (d searchDefiner) name(c *schema.SearchConfiguration, parts ...string) error {
	name, err := d.creationName(rangeVarOf(parts))
	switch {
	case err != nil:
		return err
	case name.Temporary():
		return sqlerr.Unsupported("a text search configuration in a temporary schema")
	case name != c.Name && d.Catalog.SearchConfiguration(name, nil) != nil:
		return sqlerr.New(sqlerr.DuplicateObject, "text search configuration \"%s\" already exists in schema \"%s\"", name.Name,
			name.Schema)
	}
	d.Plan.Names = append(d.Plan.Names, name)
	c.Name = name
	return nil
}

// own returns a configuration that the statement will change.
func (d searchDefiner) own(name []*pg.Node) (schema.Object, error) {
	oid, err := d.oidOf(textsearch.ConfigurationType.Type, syntax.Words(name))
	if err != nil {
		return nil, err
	}
	old, isUsers := d.Catalog.Object(oid).(*schema.SearchConfiguration)
	if !isUsers {
		return nil, sqlerr.Unsupported("changing a built-in text search configuration").WithHint("Change a copy of it.")
	}
	return old, d.mustOwn(old)
}

func (d searchDefiner) alter(name []*pg.Node, change func(*schema.SearchConfiguration) error) error {
	d.Plan.Tag = "ALTER TEXT SEARCH CONFIGURATION"
	old, err := d.own(name)
	if err != nil {
		return err
	}
	return change(d.redefine(old).(*schema.SearchConfiguration))
}

func (d searchDefiner) drop(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP TEXT SEARCH CONFIGURATION"
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, node := range stmt.Objects {
		old, err := d.own(itemsOf(node))
		switch {
		case err == nil:
			d.drops.dropObject(old)
		case stmt.MissingOk && sqlerr.Is(err, sqlerr.UndefinedObject):
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}

// remap changes the dictionaries of some kinds of token. The indexes that name the configuration are built again.
func (d searchDefiner) remap(c *schema.SearchConfiguration, stmt *pg.AlterTSConfigurationStmt) error {
	dictionaries, err := syntax.Each(stmt.Dicts, func(name *pg.Node) (schema.ID, error) {
		return d.oidOf(textsearch.DictionaryType.Type, syntax.Words(itemsOf(name)))
	})
	if err != nil {
		return err
	}
	kinds, err := tokenKinds(syntax.Words(stmt.Tokentype))
	if err != nil {
		return err
	}
	for i, kind := range kinds {
		isMapped := c.Mapping[kind] != nil
		isDrop := stmt.Kind == pg.AlterTSConfigType_ALTER_TSCONFIG_DROP_MAPPING
		switch {
		case stmt.Replace:
			c.Mapping[kind] = replaced(c.Mapping[kind], dictionaries[0], dictionaries[1])
		case isDrop && !isMapped && !stmt.MissingOk:
			return sqlerr.New(sqlerr.UndefinedObject, "mapping for token type \"%s\" does not exist", syntax.Words(stmt.Tokentype)[i])
		case isDrop:
			c.Mapping[kind] = nil
		case isMapped && !stmt.Override:
			return sqlerr.New(sqlerr.UniqueViolation, "mapping for token type \"%s\" already exists", syntax.Words(stmt.Tokentype)[i])
		default:
			c.Mapping[kind] = dictionaries
		}
	}
	c.Extension = 0
	if slices.Contains(slices.Concat(c.Mapping[:]...), textsearch.Unaccent.OID) {
		extension := d.Catalog.Extension(d.Database, textsearch.Unaccent.Name)
		d.Lock(extension, lock.AccessShare)
		c.Extension = extension.ID
	}
	d.rebuildIndexesUsing(c)
	d.rebuildIndexesThatChoose()
	return nil
}

// rebuildIndexesThatChoose has the indexes built anew in which a column may choose the configuration, as in to_tsvector(language, body).
func (d searchDefiner) rebuildIndexesThatChoose() {
	chooses := func(column schema.Column) bool { return holdsConfigurations(column.Type.Type) }
	for _, object := range d.Catalog.PermanentObjects(d.Database) {
		table, isTable := object.(*schema.Table)
		if !isTable || !slices.ContainsFunc(table.Columns, chooses) {
			continue
		}
		for i := range table.Indexes {
			if table.Indexes[i].Computed() {
				d.editLocked(table, lock.AccessExclusive).New.Indexes[i].Rebuild()
			}
		}
	}
}

// holdsConfigurations reports whether a value of t can hold a regconfig.
func holdsConfigurations(t *types.Type) bool {
	return t.Innermost() == textsearch.ConfigurationType.Type || slices.ContainsFunc(t.Innermost().Fields, func(field types.Field) bool {
		return holdsConfigurations(field.Type.Type)
	})
}

// tokenKinds returns their numbers. Without any alias, that is all of them.
func tokenKinds(aliases []string) (kinds []int, _ error) {
	for kind := 1; len(aliases) == 0 && kind <= schema.TokenKinds; kind++ {
		kinds = append(kinds, kind)
	}
	for _, alias := range aliases {
		if textsearch.TokenKind(alias) == 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "token type \"%s\" does not exist", alias)
		}
		kinds = append(kinds, textsearch.TokenKind(alias))
	}
	return kinds, nil
}

func replaced(ids []schema.ID, old, replacement schema.ID) []schema.ID {
	ids = slices.Clone(ids)
	for i := range ids {
		if ids[i] == old {
			ids[i] = replacement
		}
	}
	return ids
}
