package schema

import (
	"math/bits"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Grantor returns the role in whose name privileges on an object are granted or revoked,
// which is the one among those inherited that can pass on the most, and which ones it can.
func (r *Rights) Grantor(object Owned, wanted Privileges) (grantor ID, options Privileges) {
	if r.ActsAs(object.OwnerID()) {
		return object.OwnerID(), wanted
	}
	grantor = r.ID
	for _, role := range r.inherited {
		var direct Privileges
		for _, grant := range object.AccessControl().ACL {
			if grant.Grantee == role {
				direct |= grant.Options & wanted
			}
		}
		if bits.OnesCount16(uint16(direct)) > bits.OnesCount16(uint16(options)) {
			grantor = role
			options = direct
		}
	}
	return grantor, options
}

// options returns what an ACL lets the role pass on, which being a superuser does not add to.
func (r *Rights) options(acl ACL, owner ID) (options Privileges) {
	for _, role := range r.inherited {
		if role == owner {
			return ^Privileges(0)
		}
		for _, grant := range acl {
			if grant.Grantee == role {
				options |= grant.Options
			}
		}
	}
	return options
}

// Grant adds to an ACL, unless the grantor has its own options only from the grantee.
func (r *Rights) Grant(acl ACL, owner ID, grant Grant) (ACL, error) {
	if grant.Options == 0 {
		return acl.With(grant), nil
	}
	if grant.Grantee == Everyone {
		return nil, sqlerr.New(sqlerr.InvalidGrantOperation, "grant options can only be granted to roles")
	}
	without := acl
	for _, held := range acl {
		if held.Grantee == grant.Grantee && held.Options != 0 {
			without, _ = r.Revoke(without, owner, held, true) // which fails only without cascade
		}
	}
	if grant.Options&^r.Of(grant.Grantor).options(without, owner) != 0 {
		return nil, sqlerr.New(sqlerr.InvalidGrantOperation, "grant options cannot be granted back to your own grantor")
	}
	return acl.With(grant), nil
}

// Revoke takes from an ACL. What the grantee has passed on, and no longer could, goes
// too under cascade, and is otherwise an error.
func (r *Rights) Revoke(acl ACL, owner ID, revoked Grant, cascade bool) (ACL, error) {
	acl, lost := acl.Without(revoked)
	if lost == 0 {
		return acl, nil
	}
	lost &^= r.Of(revoked.Grantee).options(acl, owner)
	for _, passed := range acl {
		if passed.Grantor != revoked.Grantee || passed.Privileges&lost == 0 {
			continue
		}
		if !cascade {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "dependent privileges exist").
				WithHint("Use CASCADE to revoke them too.")
		}
		acl, _ = r.Revoke(acl, owner, Grant{Grantee: passed.Grantee, Grantor: passed.Grantor, Privileges: lost}, true)
	}
	return acl, nil
}
