package session

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// createElements runs the statements inside a CREATE SCHEMA, once the schema is there.
func (r *run) createElements(elements *plan.SchemaElements) error {
	outside, inside := r.settings, *r.settings
	inside.Role, inside.SearchPath = elements.Owner, slices.Concat([]string{elements.Schema}, r.who().path)
	r.settings = &inside
	defer func() { r.settings = outside }()
	for _, element := range elements.Statements {
		if err := r.createElement(element.SQL); err != nil {
			return sqlerr.From(err).Shifted(element.Offset)
		}
	}
	return nil
}

func (r *run) createElement(sql string) error {
	statements, err := parser.Split(sql)
	if err != nil {
		return err
	}
	element := r.newRun(r.call.Cancel, statements[0], nil, nil)
	if element.program, err = r.prepare(element.request); err == nil {
		_, err = element.execute()
	}
	return err
}
