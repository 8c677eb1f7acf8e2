package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// Plan plans a DDL statement, and refuses a statement of any other kind.
func Plan(b *bind.Binder, node *pg.Node) (plan.Statement, error) {
	return newDefiner(b).statement(node)
}

// definer collects one statement's changes to the catalog.
type definer struct {
	*bind.Binder
	edits []*tableEdit
	// editsOf finds the edit of an existing table, and referenced has the tables that editReferenced has had.
	editsOf    map[*schema.Table]*tableEdit
	referenced map[*schema.Table]bool
	// origin is the table whose change is being passed down.
	origin *schema.Table
	// replacesTriggers is set under CREATE OR REPLACE TRIGGER.
	replacesTriggers bool
	// objects are the changes to what is not a table.
	objects []plan.ObjectChange
	// isDrop is set in a DROP, where a schema's owner may act on what is in it.
	isDrop bool
	// These become fields of a plan.Define.
	idle             []*schema.Table
	truncateTriggers []*plan.Triggers
	verb, standalone string
	temporary        bool

	drops        *dropper
	tables       *tableDefiner
	views        *viewDefiner
	materialized *materializedDefiner
	statistics   *statisticsDefiner
	sequences    *sequenceDefiner
	userTypes    *typeDefiner
	routines     *routineDefiner
	operators    *operatorDefiner
	triggers     *triggerDefiner
	schemas      *schemaDefiner
	databases    *databaseDefiner
	roles        *roleDefiner
	grants       *grantDefiner
	owners       *ownerDefiner
	comments     *commentDefiner
	publications *publicationDefiner
	maintenance  *maintainer
}

func newDefiner(b *bind.Binder) *definer {
	d := &definer{Binder: b, editsOf: map[*schema.Table]*tableEdit{}, referenced: map[*schema.Table]bool{}}
	d.drops = &dropper{definer: d}
	d.tables = &tableDefiner{d}
	d.views = &viewDefiner{d}
	d.materialized = &materializedDefiner{d}
	d.statistics = &statisticsDefiner{d}
	d.sequences = &sequenceDefiner{d}
	d.userTypes = &typeDefiner{d}
	d.routines = &routineDefiner{d}
	d.operators = &operatorDefiner{d}
	d.triggers = &triggerDefiner{d}
	d.schemas = &schemaDefiner{d}
	d.databases = &databaseDefiner{d}
	d.roles = &roleDefiner{d}
	d.grants = &grantDefiner{d}
	d.owners = &ownerDefiner{d}
	d.comments = &commentDefiner{d}
	d.publications = &publicationDefiner{d}
	d.maintenance = &maintainer{d}
	return d
}
