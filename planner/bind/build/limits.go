package build

// MaxTableColumns is PostgreSQL's bound on a table's columns, dropped ones included.
const MaxTableColumns = 1600

// MaxResultColumns is PostgreSQL's bound on a select list.
const MaxResultColumns = 1664
