package temporary

import (
	"context"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Schema holds a session's temporary objects.
type Schema struct {
	Database schema.ID
	Name     string
	// Used is set once the session has tried to create one. Until then its search path
	// lacks the schema, so it shares its plans with other sessions.
	Used bool
}

// Within returns a search path with the schema, if that is in use.
func (s *Schema) Within(path []string) []string {
	if !s.Used {
		return path
	}
	return schema.WithTemporary(path, s.Name)
}

// OnCommit returns the statements that drop and empty the tables which ask for it as a transaction commits.
func (s *Schema) OnCommit(tx *storage.Tx) (statements []string) {
	if !s.Used {
		return nil
	}
	var dropped, emptied []string
	written := false
	for _, member := range tx.Catalog().Members(s.Database, s.Name) {
		table, ok := member.(*schema.Table)
		if !ok {
			continue
		}
		name := schema.TemporaryAlias + "." + parser.QuoteIdentifier(table.Name.Name)
		switch table.OnCommit {
		case schema.DropTable:
			dropped = append(dropped, name)
		case schema.DeleteRows:
			emptied = append(emptied, name)
			written = written || tx.HasWritten(table)
		}
	}
	if dropped != nil {
		statements = append(statements, "DROP TABLE "+strings.Join(dropped, ", ")+" CASCADE")
	}
	if written {
		statements = append(statements, "TRUNCATE "+strings.Join(emptied, ", "))
	}
	return statements
}

// Discard drops all the schema's objects, and the routines that depend on them.
func (s *Schema) Discard(ctx context.Context, tx *storage.Tx) error {
	if !s.Used {
		return nil
	}
	return tx.DropAll(ctx, withUsers(tx.Catalog(), tx.Catalog().Members(s.Database, s.Name)))
}

// withUsers adds the policies of temporary tables, and the routines that use temporary objects. No other permanent object may.
func withUsers(catalog *schema.Catalog, objects []schema.Object) []schema.Object {
	ids := make([]schema.ID, len(objects))
	for i, object := range objects {
		ids[i] = object.Head().ID
	}
	for _, user := range catalog.TransitiveUsers(ids...) {
		switch user.(type) {
		case *schema.Routine, *schema.Policy:
			objects = append(objects, user)
		}
	}
	return objects
}

// DropLeftovers removes the temporary objects that a crash or an earlier leader has left. It must precede any session's write.
func DropLeftovers(ctx context.Context, store *storage.Store) error {
	return store.Update(func(tx *storage.Tx) error {
		return tx.DropAll(ctx, withUsers(tx.Catalog(), tx.Catalog().TemporaryObjects()))
	})
}

// IsOnlyTarget reports whether a plan writes rows of temporary tables and nothing else, which a read-only transaction allows.
func IsOnlyTarget(p *plan.Plan) bool {
	modify := plan.ModifyIn(p.Statement)
	if modify == nil || modify.Locking != "" {
		return false
	}
	return !slices.ContainsFunc(modify.Rules, func(r *plan.Rules) bool { return !r.Table.Temporary() }) &&
		!slices.ContainsFunc(modify.Triggers, func(t *plan.Triggers) bool { return !t.Relation.Head().Temporary() })
}
