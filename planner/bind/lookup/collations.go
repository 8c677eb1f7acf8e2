package lookup

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// FindCollation returns the collation that a name means under the search path.
func (r *Resolver) FindCollation(parts []string) (types.Collation, error) {
	name, err := r.RoutineName(parts)
	if err != nil {
		return "", err
	}
	if name.Schema != "" && name.Schema != schema.TemporaryAlias && !r.HasSchema(name.Schema) {
		return "", schema.UndefinedSchema(name.Schema)
	}
	r.NeedUsage(name.Schema)
	name.Database = r.Database
	found := r.Catalog.SearchCollation(name, r.SearchPath)
	if found == "" {
		return "", schema.UndefinedCollation(strings.Join(parts, "."))
	}
	return found, nil
}

// Collation returns the collation that a name gives to a value of type t, or "" if the name is nil.
// A user's collation is noted as mentioned at an offset, unless that is -1, so that a definition can store its ID.
func (r *Resolver) Collation(name []*pg.Node, t *types.Type, offset int32) (types.Collation, error) {
	if name == nil {
		return "", nil
	}
	if t.Collation() == "" && t != types.Unknown {
		return "", functions.ErrNotCollatable(t).At(int(offset))
	}
	parts := syntax.Words(name)
	written := collationKey(parts)
	users := r.storedCollation(parts, written)
	if users == nil {
		found, err := r.FindCollation(parts)
		if err != nil || found.ID() == 0 {
			return found, syntax.Placed(err, offset)
		}
		users = r.Catalog.Object(schema.ID(found.ID())).(*schema.Collation)
	}
	r.Plan.NamesTypes = true
	if offset >= 0 {
		r.Mentions.Add(users, written, int(offset))
	}
	return users.Value(), nil
}

// collationKey returns what stands for a collation's name among those of types, which it must not be taken for.
func collationKey(parts []string) string {
	return "COLLATE " + strconv.Quote(strings.Join(parts, "\x00"))
}

// storedCollation returns the user's collation that a name in stored text stands for, or nil.
func (r *Resolver) storedCollation(parts []string, written string) *schema.Collation {
	meant := r.StoredMeaning(written)
	if len(parts) == 2 && parts[0] == schema.Internal && !r.SearchesNames() {
		id, _ := strconv.ParseUint(parts[1], 10, 32) // no object has the ID 0
		meant = r.Catalog.Object(schema.ID(id))
	}
	users, _ := meant.(*schema.Collation)
	return users
}
