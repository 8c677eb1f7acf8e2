package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// setReplicaIdentity keeps the identity for the catalogs, as it decides what PostgreSQL replicates from a restored dump.
func (t *indexEdit) setReplicaIdentity(stmt *pg.ReplicaIdentityStmt) error {
	t.New.ReplicaIdentity = stmt.IdentityType
	for i := range t.New.Indexes {
		t.New.Indexes[i].ReplicaIdentity = false
	}
	if stmt.Name == "" {
		return nil
	}
	index, err := t.ownIndex(stmt.Name)
	if err != nil {
		return err
	}
	index.ReplicaIdentity = true
	return t.checkIdentityIndex(index)
}

func (t *indexEdit) checkIdentityIndex(index *schema.Index) error {
	const unusable = "cannot use %s index \"%s\" as replica identity"
	switch {
	case !index.DeclaredUnique():
		return sqlerr.New(sqlerr.WrongObjectType, unusable, "non-unique", index.Name)
	case index.Deferrable:
		return sqlerr.New(sqlerr.FeatureNotSupported, unusable, "non-immediate", index.Name)
	case index.Covers(0):
		return sqlerr.New(sqlerr.FeatureNotSupported, unusable, "expression", index.Name)
	case index.Where != nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, unusable, "partial", index.Name)
	}
	for _, key := range index.Columns {
		if column := t.New.Columns[t.New.Ordinal(key.ID)]; !column.NotNull {
			const nullable = "index \"%s\" cannot be used as replica identity because column \"%s\" is nullable"
			return sqlerr.New(sqlerr.WrongObjectType, nullable, index.Name, column.Name)
		}
	}
	return nil
}
