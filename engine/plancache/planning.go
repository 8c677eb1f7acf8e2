package plancache

import (
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
)

// planRecording plans a statement, and gives the plan its Reads. The planner reaches the catalog in
// three ways, and each is replaced by a view that records: directly, through the role's rights,
// and through the Env that reads literals such as 't'::regclass.
func planRecording(request planner.Request, planWith func(planner.Request) (*plan.Plan, error)) (*plan.Plan, error) {
	catalog := request.Catalog
	view, reads := catalog.Record()
	defer reads.Stop()

	request.Catalog = view
	request.Rights = request.Rights.In(reads.View(request.Rights.Catalog))
	env := *request.Env
	env.Relations = &functions.Context{Catalog: view, Database: request.Database, SearchPath: request.SearchPath, Rights: request.Rights}
	request.Env = &env

	p, err := planWith(request)
	if err != nil {
		return nil, err
	}
	p.Catalog = catalog
	p.Reads = reads
	return p, nil
}
