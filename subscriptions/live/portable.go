package live

import (
	"cmp"
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// PortableQuery is a query as a dump holds it, so its tags must stay readable. Its text is as it was
// written, so that a program which repeats its SUBSCRIBE finds it, and its bindings give that the same meaning.
type PortableQuery struct {
	Text       string            `json:"text"`
	Params     []portableParam   `json:"params,omitempty"`
	SearchPath []string          `json:"search_path"`
	Bindings   []portableBinding `json:"bindings,omitempty"`
	portableMeanings
}

type portableParam struct {
	// Type has no schema if it is built in.
	Type  schema.PortableName `json:"type"`
	Array bool                `json:"array,omitempty"`
	Value *string             `json:"value"`
}

type portableBinding struct {
	Written  schema.PortableName `json:"written"`
	Relation schema.PortableRef  `json:"relation"`
	Columns  []string            `json:"columns"`
	// Renamed has the present names of those that have another.
	Renamed map[string]string `json:"renamed,omitempty"`
}

// Export returns the query in portable terms, and the relations that it reads.
func (q *Query) Export(catalog *schema.Catalog) (*PortableQuery, []schema.Object) {
	p := &PortableQuery{Text: q.Text, SearchPath: q.SearchPath, portableMeanings: q.exportMeanings(catalog)}
	for _, param := range q.Params {
		p.Params = append(p.Params, q.exportParam(catalog, param))
	}
	var refs []schema.TableRef
	for _, binding := range q.Bindings {
		if isInternal(binding) { // Describe finds it again
			continue
		}
		p.Bindings = append(p.Bindings, exportBinding(catalog, binding))
		refs = append(refs, binding.Table)
	}
	return p, catalog.WithBaseRelations(catalog.Referents(refs))
}

// isInternal reports whether a binding is of a table beneath one of Eddy's own views, which no definition may name.
func isInternal(binding schema.Binding) bool { return binding.Table.Schema == schema.Internal }

func (q *Query) exportParam(catalog *schema.Catalog, param Param) portableParam {
	t := param.Type.Type
	p := portableParam{Type: schema.PortableName{Name: t.Name}}
	if object := catalog.Object(schema.ID(t.Innermost().OID)); t.IsUserDefined() && object != nil {
		p.Type = object.Head().Portable()
		p.Array = t.Element != nil
	} else if types.ByOID(t.OID) == nil { // it has been dropped, which must not keep the dump from loading
		p.Type.Name = types.Text.Name
	}
	if value, _ := types.DecodeStored(param.Value); !value.IsNull() {
		p.Value = new(t.Text(portableEnv(catalog, q.Database), value))
	}
	return p
}

func exportBinding(catalog *schema.Catalog, binding schema.Binding) portableBinding {
	p := portableBinding{Written: binding.Written.Portable(), Relation: catalog.Export(binding.Table), Renamed: map[string]string{}}
	present := schema.ColumnsOf(catalog.Object(binding.Table.ID))
	for _, bound := range binding.Columns {
		p.Columns = append(p.Columns, bound.Name)
		i := slices.IndexFunc(present, func(c schema.Column) bool { return c.ID == bound.ID })
		if i >= 0 && present[i].Name != bound.Name {
			p.Renamed[bound.Name] = present[i].Name
		}
	}
	return p
}

// Import gives the query its text, parameters and bindings.
func (q *Query) Import(in schema.Importer, p *PortableQuery) error {
	statements, err := parser.Split(p.Text)
	if err != nil {
		return sqlerr.From(err).Unplaced()
	}
	if len(statements) != 1 {
		return sqlerr.New(sqlerr.SyntaxError, "a subscription has exactly one query")
	}
	q.Text = p.Text
	q.SearchPath = p.SearchPath
	if err := q.importMeanings(in.Catalog, p.portableMeanings); err != nil {
		return err
	}
	for _, portable := range p.Params {
		param, err := q.importParam(in, portable)
		if err != nil {
			return err
		}
		q.Params = append(q.Params, param)
	}
	for _, portable := range p.Bindings {
		binding, err := importBinding(in, portable)
		if err != nil {
			return err
		}
		q.Bindings = append(q.Bindings, binding)
	}
	return nil
}

func (q *Query) importParam(in schema.Importer, p portableParam) (Param, error) {
	t := cmp.Or(types.ByName(p.Type.Name), types.OfExtension(p.Type.Name))
	if p.Type.Schema != "" {
		t = in.Catalog.TypeOf(in.Catalog.Lookup(p.Type.In(in.Database)))
	}
	if t != nil && p.Array {
		t = t.Array
	}
	if t == nil {
		return Param{}, sqlerr.New(sqlerr.UndefinedObject, "type \"%s\" does not exist", p.Type.Name)
	}
	value := types.Null
	var err error
	if p.Value != nil {
		value, err = q.asKnown(t).Parse(portableEnv(in.Catalog, q.Database), *p.Value)
	}
	return Param{types.Ref{Type: t}, types.AppendStored(nil, value)}, err
}

func importBinding(in schema.Importer, p portableBinding) (schema.Binding, error) {
	ref, relation, err := in.Relation(p.Relation)
	binding := schema.Binding{Written: p.Written.In(in.Database), Table: ref}
	present := schema.ColumnsOf(relation)
	for _, name := range p.Columns {
		bound := schema.NamedColumn{Name: name}
		if renamed, ok := p.Renamed[name]; ok {
			name = renamed
		}
		if i := slices.IndexFunc(present, func(c schema.Column) bool { return c.Name == name }); i >= 0 {
			bound.ID = present[i].ID
		}
		binding.Columns = append(binding.Columns, bound)
	}
	return binding, err
}

// Describe gives an imported query its columns. It does not ask whether the owner may run it,
// since a restore grants privileges last, and each run asks anyway.
func (q *Query) Describe(catalog *schema.Catalog) error {
	request, err := q.request(catalog)
	if err != nil {
		return err
	}
	request.BuiltinOnly = false
	p, err := planner.Live(request)
	if err != nil {
		return err
	}
	for _, binding := range p.Bindings {
		if isInternal(binding) {
			q.Bindings = append(q.Bindings, binding)
		}
	}
	known := q.Meanings.Labels
	q.Meanings = p.Meanings
	q.NamesTypes = p.NamesTypes
	if q.Meanings.Labels != nil {
		maps.Copy(q.Meanings.Labels, known)
	}
	for _, column := range p.Result {
		q.Columns = append(q.Columns, Column{column.Name, types.Ref{Type: column.Type}})
	}
	return nil
}
