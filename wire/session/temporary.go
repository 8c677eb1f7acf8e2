package session

import (
	"context"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// temporarySchema holds a session's temporary objects. They are stored like any others,
// and no other session can name them.
type temporarySchema struct {
	name string
	// used is set once the session has tried to create one. Until then its search path
	// lacks the schema, so it shares its plans with other sessions.
	used bool
}

func (s *Session) searchPath() []string { return s.temporary.within(s.who().path) }

// within returns a search path with the schema, if that is in use.
func (t temporarySchema) within(path []string) []string {
	if !t.used {
		return path
	}
	return schema.WithTemporary(path, t.name)
}

// writesOnlyTemporary reports whether a plan is one that a read-only transaction allows.
func writesOnlyTemporary(p *plan.Plan) bool {
	_, defines := p.Statement.(*plan.Define)
	return !defines && p.Locking == "" && p.Rules != nil && !slices.ContainsFunc(p.Rules, func(r *plan.Rules) bool { return !r.Table.Temporary() })
}

// applyOnCommit empties and drops the temporary tables that ask for it.
func (s *Session) applyOnCommit() error {
	if !s.temporary.used {
		return nil
	}
	tables, written := map[schema.OnCommit][]string{}, false
	for _, member := range s.tx.Catalog().Members(s.database, s.temporary.name) {
		if table, ok := member.(*schema.Table); ok && table.OnCommit != schema.PreserveRows {
			tables[table.OnCommit] = append(tables[table.OnCommit], schema.TemporaryAlias+"."+parser.QuoteIdentifier(table.Name.Name))
			written = written || table.OnCommit == schema.DeleteRows && s.tx.HasWritten(table)
		}
	}
	if doomed := tables[schema.DropTable]; doomed != nil {
		if err := s.runQuietly("DROP TABLE " + strings.Join(doomed, ", ") + " CASCADE"); err != nil {
			return err
		}
	}
	if !written {
		return nil
	}
	return s.runQuietly("TRUNCATE " + strings.Join(tables[schema.DeleteRows], ", "))
}

// runQuietly runs a statement of the server's own, in a transaction that is ending.
func (s *Session) runQuietly(sql string) error {
	statements, err := parser.Split(sql)
	if err != nil {
		return err
	}
	client, own, privileged := s.client, s.settings, *s.settings
	defer func() { s.client, s.settings = client, own }()
	privileged.Role = schema.SuperuserID // as the tables may be another role's, since a SET ROLE
	s.client, s.settings, s.tx.readOnly = NoClient{}, &privileged, false
	if _, err := s.runSimple(statements[0]); err != nil {
		return sqlerr.From(err).Unplaced()
	}
	return nil
}

// discardTemporary drops the session's temporary objects. Nothing else depends on them.
func (s *Session) discardTemporary(ctx context.Context, tx *storage.Tx) error {
	if !s.temporary.used || s.outlivesLeader() { // the next leader drops them, and may reuse the name
		return nil
	}
	return dropAll(ctx, tx, tx.Catalog().Members(s.database, s.temporary.name))
}

// DropTemporary removes the temporary objects that a crash or an earlier leader has left. It must precede any session's write.
func (b *Backend) DropTemporary(ctx context.Context) error {
	return b.Store.Update(func(tx *storage.Tx) error {
		return dropAll(ctx, tx, objectsWhere(tx.Catalog(), schema.Header.Temporary))
	})
}

func objectsWhere(catalog *schema.Catalog, matches func(schema.Header) bool) (objects []schema.Object) {
	for object := range catalog.Objects() {
		if matches(object.Head()) {
			objects = append(objects, object)
		}
	}
	return objects
}

// dropAll drops those of the objects that are still there once they are locked.
func dropAll(ctx context.Context, tx *storage.Tx, objects []schema.Object) error {
	for _, object := range objects {
		id := object.Head().ID
		err := tx.LockTable(ctx, id, lock.AccessExclusive)
		if err == nil && tx.Catalog().Object(id) != nil {
			err = tx.Drop(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
