package catalogs

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

//go:embed relations.txt
var relationList string

//go:embed views/*.sql
var viewFiles embed.FS

// The OIDs of the catalogs that other rows refer to.
const (
	pgType, pgProc, pgClass, pgDatabase             schema.ID = 1247, 1255, 1259, 1262
	pgAttrdef, pgConstraint, pgNamespace, pgRewrite schema.ID = 2604, 2606, 2615, 2618
	pgExtension, pgDescription, pgSharedDescription schema.ID = 3079, 2609, 2396
	pgOperatorClass, pgOperatorFamily               schema.ID = 2616, 2753
	pgLanguage, pgOperator, pgCast                  schema.ID = 2612, 2617, 2605
	pgAttribute, pgDefaultACL, pgTrigger            schema.ID = 1249, 826, 2620
)

// Builtin returns the objects in pg_catalog and information_schema.
func Builtin() []schema.Object { return slices.Clone(definitions()) }

var definitions = sync.OnceValue(func() (objects []schema.Object) {
	for _, domain := range standardDomains {
		objects = append(objects, domain)
	}
	queries := viewQueries()
	for _, paragraph := range strings.Split(relationList, "\n\n")[1:] {
		parts := strings.Split(paragraph, "\nindex ")
		words := strings.Fields(parts[0])
		namespace, name, _ := strings.Cut(words[1], ".")
		header := schema.Header{ID: parseID(words[2]), Name: schema.Name{Schema: namespace, Name: name}}
		table := &schema.Table{Header: header, Access: builtinAccess(name)}
		for _, word := range words[3:] {
			table.AddColumn(parseColumn(word))
		}
		if words[0] == "view" {
			query, defined := queries[words[1]]
			if !defined {
				query = "SELECT WHERE false"
			}
			view := &schema.View{Header: table.Header, Access: table.Access, Columns: table.Columns}
			view.Query = query
			objects = append(objects, view)
			continue
		}
		table.Indexes = make([]schema.Index, 1)
		for _, line := range parts[1:] {
			addIndex(table, strings.Fields(line))
		}
		objects = append(objects, table)
	}
	return objects
})

// viewQueries reads the statements of the form CREATE VIEW schema.name AS query.
func viewQueries() map[string]string {
	queries := map[string]string{}
	files, _ := fs.Glob(viewFiles, "views/*.sql") // the pattern and the files are fixed
	for _, file := range files {
		text, _ := viewFiles.ReadFile(file)
		for _, statement := range strings.Split(string(text), "CREATE VIEW ")[1:] {
			name, rest, _ := strings.Cut(statement, " AS\n")
			queries[name], _, _ = strings.Cut(rest, ";\n")
		}
	}
	return queries
}

func parseID(word string) schema.ID {
	id, err := strconv.ParseUint(word, 10, 32)
	if err != nil {
		panic(err) // the list is fixed
	}
	return schema.ID(id)
}

func parseColumn(word string) schema.Column {
	word, notNull := strings.CutSuffix(word, "!")
	name, typeName, _ := strings.Cut(word, ":")
	column := schema.NewColumn(name, cmp.Or(types.StandIn(typeName), types.ByName(typeName)))
	if i := slices.IndexFunc(standardDomains, func(d *schema.Domain) bool { return d.Name.Name == typeName }); i >= 0 {
		domain := standardDomains[i]
		column.Type = domain.Value.Type
		column.Modifier = domain.Value.Modifier
		column.Domain = domain.ID
	}
	column.NotNull = notNull
	return column
}

func addIndex(table *schema.Table, words []string) {
	unique := words[2] != "plain"
	index := schema.Index{Name: words[0], ID: parseID(words[1]), Unique: unique, Constraint: unique}
	for _, name := range words[3:] {
		index.Columns = append(index.Columns, schema.IndexColumn{ID: table.Columns[table.OrdinalOf(name)].ID})
	}
	if words[2] == "primary" {
		table.Indexes[0] = index
	} else {
		table.Indexes = append(table.Indexes, index)
	}
}
