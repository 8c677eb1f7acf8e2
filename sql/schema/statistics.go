package schema

import "slices"

// Statistics is the definition of extended statistics, which is kept for the catalogs and for dumps. The optimizer
// does not use it. It has its name without taking it up, and goes silently with its table or any of its columns.
type Statistics struct {
	Header
	Description
	Access
	Table       ID            `json:"table"`
	Columns     []ColumnID    `json:"columns,omitempty"`
	Expressions []*Expression `json:"expressions,omitempty"`
	// Kinds has a letter for each, as in pg_statistic_ext.
	Kinds  string `json:"kinds"`
	Target int32  `json:"target"`
}

// StatisticsKinds gives the kinds that can be asked for, in order.
var StatisticsKinds = []struct{ Name, Letter string }{{"ndistinct", "d"}, {"dependencies", "f"}, {"mcv", "m"}}

// Storage implements Object.
func (*Statistics) Storage() []ID { return nil }

// DependsOn implements Dependent.
func (s *Statistics) DependsOn() []ID {
	ids := []ID{s.Table}
	for _, e := range s.Expressions {
		ids = append(ids, e.Uses...)
	}
	return ids
}

// Reads reports whether the definition names a column, alone or in an expression.
func (s *Statistics) Reads(id ColumnID) bool {
	return slices.Contains(s.Columns, id) || slices.ContainsFunc(s.Expressions, func(e *Expression) bool { return e.Reads(id) })
}

// StatisticsOn returns those of a table.
func (c *Catalog) StatisticsOn(table ID) (found []*Statistics) {
	for _, object := range c.DependentsOn(table) {
		if s, ok := object.(*Statistics); ok && s.Table == table {
			found = append(found, s)
		}
	}
	return found
}

// SearchStatistics is Search for statistics. It returns nil if there are none.
func (c *Catalog) SearchStatistics(name Name, path []string) *Statistics {
	for _, schema := range schemasToSearch(name, path) {
		name.Schema = schema
		if found := c.group(nameKey(statisticsWithName, name)).first(); found != nil {
			return found.(*Statistics)
		}
	}
	return nil
}
