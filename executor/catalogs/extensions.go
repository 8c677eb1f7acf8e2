package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func extensionFunctions() []functions.Function {
	return []functions.Function{
		tableFunction("pg_available_extensions", listExtensions, parseColumns("name:name default_version:text comment:text")),
	}
}

func listExtensions(_ *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, e := range schema.AvailableExtensions {
		if err := emit([]types.Value{text(e.Name), text(e.Version), text(e.Comment)}); err != nil {
			return err
		}
	}
	return nil
}

var plpgsqlExtension = address{class: pgExtension, oid: schema.PLpgSQLOID}

func (version) addPLpgSQL(out *rows) {
	out.add(cells{
		{"oid", number(schema.PLpgSQLOID)}, {"extname", text(schema.PLpgSQLControl.Name)}, {"extowner", bootstrapRole},
		{"extnamespace", number(catalogNamespace)}, {"extversion", text(schema.PLpgSQLControl.Version)},
	})
}

func (v version) addPLpgSQLMembers(out *rows) {
	d := dependencies{v, out}
	d.add(plpgsql.address(), plpgsqlExtension, member)
	for _, name := range plpgsql.handlers() {
		handler := address{class: pgProc, oid: procedureOID(name)}
		d.add(handler, plpgsqlExtension, member)
		d.add(plpgsql.address(), handler, normal)
	}
}

func (v version) addExtension(out *rows, e *schema.Extension) {
	out.add(cells{
		{"oid", number(e.ID)}, {"extname", text(e.Name.Name)}, {"extowner", v.owner(e)}, {"extnamespace", v.namespaceOf(e)},
		{"extrelocatable", yes}, {"extversion", text(schema.AvailableExtension(e.Name.Name).Version)},
	})
}

// ofExtension marks the members, so that pg_dump leaves them out.
func (d dependencies) ofExtension(e *schema.Extension) {
	for _, object := range builtins().members[e.Name.Name] {
		d.add(addressOf(object), addressOf(e), member)
	}
	for oid := range extensionClasses(e.Name.Name) {
		d.add(address{class: pgOperatorClass, oid: oid}, addressOf(e), member)
		d.add(address{class: pgOperatorFamily, oid: oid}, addressOf(e), member)
	}
	if e.Name.Name == textsearch.Unaccent.Name {
		d.add(address{class: pgTSDict, oid: textsearch.Unaccent.OID}, addressOf(e), member)
	}
	for _, t := range e.Types() {
		self := address{class: pgType, oid: schema.ID(t.OID)}
		if t.Element != nil {
			d.add(self, address{class: pgType, oid: schema.ID(t.Element.OID)}, internal)
		}
		d.add(self, addressOf(e), member)
	}
}

// placed returns a copy of one of an extension's routines or operators, in the schema that a database has chosen.
func placed(object schema.Object, e *schema.Extension) schema.Object {
	moved := schema.Copy(object)
	moved.MoveTo(e.Schema)
	return moved
}

// withMembers turns the filler of users' routines or operators into one that also adds those of extensions.
func withMembers[T schema.Object](add func(version, *rows, T)) func(version, *rows, schema.Object) {
	return func(v version, out *rows, object schema.Object) {
		only(add)(v, out, object)
		if e, ok := object.(*schema.Extension); ok {
			for _, member := range builtins().members[e.Name.Name] {
				only(add)(v, out, placed(member, e))
			}
		}
	}
}

// builtinsNamed returns the built-in routines and operators of a full name, with those of the database's extensions.
func builtinsNamed(catalog *schema.Catalog, name schema.Name) []schema.Object {
	found := slices.Clip(builtins().byName[schema.Name{Schema: schema.Unaliased(name.Schema), Name: name.Name}])
	for _, e := range catalog.Extensions(name.Database) {
		for _, member := range builtins().members[e.Name.Name] {
			if e.Schema == name.Schema && member.Head().Name.Name == name.Name {
				found = append(found, placed(member, e))
			}
		}
	}
	return found
}

// builtinWithOID returns a built-in routine or operator that the database has, or nil.
func builtinWithOID(ctx *functions.Context, oid schema.ID) schema.Object {
	object := builtins().byOID[oid]
	name, isMember := builtins().extensionOf[oid]
	if !isMember {
		return object
	}
	if e := ctx.Catalog.Extension(ctx.Database, name); e != nil {
		return placed(object, e)
	}
	return nil
}
