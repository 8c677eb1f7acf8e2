package schema

import "slices"

// ColumnPrivileges are those that can be granted on a column.
const ColumnPrivileges = Select | Insert | Update | References

// ColumnACL is what has been granted on one column, beyond what has on its relation.
type ColumnACL struct {
	Column ColumnID `json:"column"`
	ACL    ACL      `json:"acl"`
}

// ACLOfColumn returns nil if nothing has been granted on the column itself.
func (a *Access) ACLOfColumn(id ColumnID) ACL {
	for _, column := range a.ColumnACLs {
		if column.Column == id {
			return column.ACL
		}
	}
	return nil
}

// SetACLOfColumn leaves the list that it replaces as it was.
func (a *Access) SetACLOfColumn(id ColumnID, acl ACL) {
	a.ColumnACLs = slices.DeleteFunc(slices.Clone(a.ColumnACLs), func(column ColumnACL) bool { return column.Column == id })
	if len(acl) > 0 {
		a.ColumnACLs = append(a.ColumnACLs, ColumnACL{id, acl})
	}
}

// Grants returns those on the object and on its columns.
func (a *Access) Grants() ACL {
	all := slices.Clone(a.ACL)
	for _, column := range a.ColumnACLs {
		all = append(all, column.ACL...)
	}
	return all
}

// AsColumn returns a copy of a relation that has been granted whatever one of its columns has, too.
func AsColumn(relation Owned, id ColumnID) Owned {
	column := Copy(relation)
	column.AccessControl().ACL = slices.Concat(EffectiveACL(relation), relation.AccessControl().ACLOfColumn(id))
	return column
}

// RequireOnColumns is Require for a privilege that each of some columns may have instead. With none, any one will do.
func (r *Rights) RequireOnColumns(relation Object, privilege Privileges, columns []ColumnID) error {
	if r.Superuser {
		return nil
	}
	current := r.Current(relation).(Owned)
	if r.Held(current)&privilege != 0 {
		return nil
	}
	access := current.AccessControl()
	has := func(column ColumnACL) bool { return r.granted(column.ACL)&privilege != 0 }
	lacks := func(id ColumnID) bool { return r.granted(access.ACLOfColumn(id))&privilege == 0 }
	if !slices.ContainsFunc(access.ColumnACLs, has) || slices.ContainsFunc(columns, lacks) {
		return Denied(relation)
	}
	return nil
}
