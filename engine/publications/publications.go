package publications

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions"
)

// Scope is the publications of one database, as one role's statement has them.
type Scope struct {
	Cancel   context.Context
	Tx       *storage.Tx
	Database schema.ID
	Rights   *schema.Rights
	Settings *settings.Values
	Warn     func(*sqlerr.Error)
	// Names is the session's.
	Names *NameIndex

	Scheduler     *scheduler.Scheduler
	Subscriptions *subscriptions.Registry
}

var (
	validName = regexp.MustCompile(`^eddy_([a-z]+)(_[a-z0-9_]*)?$`)
	unplain   = regexp.MustCompile(`[^a-z0-9]+`)
)

// List returns the publications in a view that the role may see.
func (s *Scope) List(view *storage.View) (list []functions.Publication, _ error) {
	for _, k := range kinds {
		objects, err := k.list(s, view)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			exported, err := k.export(s, view, o)
			if err != nil {
				return nil, err
			}
			var definition strings.Builder
			encoder := json.NewEncoder(&definition)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(exported.definition); err != nil {
				return nil, err
			}
			list = append(list, functions.Publication{
				Name: k.publicationName(o), Owner: o.owner, Follows: exported.relations,
				Definition: strings.TrimSpace(definition.String()), Secret: exported.secret,
			})
		}
	}
	for _, empty := range view.Catalog.Publications(s.Database) {
		taken := slices.ContainsFunc(list, func(p functions.Publication) bool { return p.Name == empty.Label })
		if !taken && s.Rights.ActsAs(empty.Owner) && view.Catalog.RoleByID(empty.Owner) != nil {
			list = append(list, functions.Publication{Name: empty.Label, Owner: empty.Owner})
		}
	}
	return list, nil
}

// lockEmpty locks a name, and returns the publication that has it and no definition yet, or nil.
func (s *Scope) lockEmpty(name string) (*schema.Publication, error) {
	if _, err := s.Tx.ClaimName(s.Cancel, schema.Name{Database: s.Database, Schema: "pg_publication", Name: name}); err != nil {
		return nil, err
	}
	find := func(catalog *schema.Catalog) *schema.Publication {
		for _, p := range catalog.Publications(s.Database) {
			if p.Label == name {
				return p
			}
		}
		return nil
	}
	found := find(s.Tx.Catalog())
	if found != find(s.Tx.LatestCatalog()) {
		return nil, storage.ErrConcurrentUpdate
	}
	return found, nil
}

// Create makes an empty publication.
func (s *Scope) Create(name string) error {
	if kindOf(name) == nil {
		return sqlerr.Unsupported("CREATE PUBLICATION")
	}
	existing, err := s.lockEmpty(name)
	if err != nil {
		return err
	}
	if existing != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "publication \"%s\" already exists", name)
	}
	created := &schema.Publication{Label: name, Owner: s.Rights.ID}
	created.Database = s.Database
	created.ID, err = s.Tx.Store().NewID()
	if err != nil {
		return err
	}
	return s.Tx.Define(s.Cancel, created)
}

// ownEmpty returns an empty publication that the statement will change.
func (s *Scope) ownEmpty(name string) (*schema.Publication, error) {
	empty, err := s.lockEmpty(name)
	if err != nil {
		return nil, err
	}
	if empty != nil {
		return empty, s.requireOwner(empty)
	}
	o, err := s.find(name)
	if err != nil {
		return nil, err
	}
	if o == nil {
		return nil, errUndefined(name)
	}
	return nil, sqlerr.Unsupported("changing a %s through its publication", kindOf(name).name)
}

func (s *Scope) requireOwner(p *schema.Publication) error {
	if !s.Rights.ActsAs(p.Owner) {
		return schema.NotOwner("publication", p.Label)
	}
	return nil
}

func errUndefined(name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, "publication \"%s\" does not exist", name)
}

// SetOwner gives an empty publication to a role that the statement's may become.
func (s *Scope) SetOwner(name string, owner schema.ID) error {
	empty, err := s.ownEmpty(name)
	if err != nil {
		return err
	}
	given := *empty
	given.Owner = owner
	return s.Tx.Define(s.Cancel, &given)
}

// Define replaces an empty publication with the object that a definition describes.
func (s *Scope) Define(name, definition string) error {
	empty, err := s.ownEmpty(name)
	if err != nil {
		return err
	}
	r := &restoration{Scope: s, kind: kindOf(name), publication: empty, definition: definition}
	if err := r.kind.restore(r); err != nil {
		return err
	}
	return s.Tx.Drop(s.Cancel, empty.ID)
}

// Drop drops a publication, and the object that it stands for.
func (s *Scope) Drop(name string) error {
	empty, err := s.lockEmpty(name)
	if err != nil {
		return err
	}
	o, err := s.find(name)
	switch {
	case err != nil:
		return err
	case o == nil && empty == nil:
		return errUndefined(name)
	case o != nil:
		if err := kindOf(name).drop(s, *o); err != nil || empty == nil {
			return err
		}
	}
	if err := s.requireOwner(empty); err != nil {
		return err
	}
	return s.Tx.Drop(s.Cancel, empty.ID)
}

// DropEmpty drops a role's publications that have no definition, in this database or in all.
func (s *Scope) DropEmpty(owner schema.ID, everywhere bool) error {
	catalog := s.Tx.Catalog()
	for _, database := range catalog.Databases() {
		for _, empty := range catalog.Publications(database.Head().ID) {
			if empty.Owner != owner || !everywhere && empty.Database != s.Database {
				continue
			}
			if err := s.Tx.Drop(s.Cancel, empty.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
