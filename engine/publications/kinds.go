package publications

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/subscriptions/sinks"
)

// kind is one of the kinds of object that a publication can stand for.
type kind struct {
	name string
	// list returns those that the role may see.
	list func(*Scope, *storage.View) ([]object, error)
	// get returns the one with another's name and owner, or nil if the role sees none. It is nil for a kind of few objects.
	get    func(*Scope, *storage.View, object) (*object, error)
	export func(*Scope, *storage.View, object) (export, error)
	// restore creates one from its definition.
	restore func(*restoration) error
	drop    func(*Scope, object) error
}

// object identifies a task, a sink, a subscription or the capture.
type object struct {
	name  string
	owner schema.ID
	// space is the owner's name, if each role has its own names. id is a subscription's.
	space string
	id    int64
}

// export is an object's definition, with the relations that a restore must fill before it.
type export struct {
	definition any
	relations  []schema.Object
	secret     bool
}

var kinds = []*kind{
	{"task", listTasks, getTask, exportTask, restoreTask, dropTask},
	{"sink", listSinks, nil, exportSink, restoreSink, dropSink},
	{"subscription", listSubscriptions, getSubscription, exportSubscription, restoreSubscription, dropSubscription},
	{"capture", listCapture, nil, exportCapture, restoreCapture, dropCapture},
}

func listTasks(s *Scope, view *storage.View) (objects []object, err error) {
	err = scheduler.Owners(view, s.Database, func(name string, owner schema.ID) {
		if s.Rights.ActsAs(owner) {
			objects = append(objects, object{name: name, owner: owner})
		}
	})
	return objects, err
}

func getTask(s *Scope, view *storage.View, o object) (*object, error) {
	owner, err := scheduler.OwnerOf(view, s.Database, o.name)
	if owner == 0 || !s.Rights.ActsAs(owner) {
		return nil, err
	}
	return &object{name: o.name, owner: owner}, nil
}

func exportTask(s *Scope, view *storage.View, o object) (export, error) {
	task, tables, err := scheduler.Export(view, s.Database, o.name)
	return export{definition: task, relations: tables}, err
}

func restoreTask(r *restoration) error {
	var task scheduler.Portable
	if err := r.decode(&task); err != nil {
		return err
	}
	owner, err := r.claim(object{name: task.Name}, task.Owner)
	if err != nil {
		return err
	}
	if err := checkSettings(r.Settings, task); err != nil {
		return err
	}
	return r.Scheduler.Import(r.Cancel, r.Tx, r.importer(), owner, task)
}

// checkSettings refuses any that SCHEDULE would not have kept, and bad values.
func checkSettings(current *settings.Values, task scheduler.Portable) error {
	given := map[string]string{"timezone": task.TimeZone}
	for name := range task.Style {
		if _, kept := current.Style()[name]; !kept {
			return sqlerr.New(sqlerr.InvalidParameterValue, "a task does not keep the setting \"%s\"", name)
		}
	}
	maps.Copy(given, task.Style)
	for name, value := range given {
		if _, err := current.With(name, value); err != nil {
			return err
		}
	}
	return nil
}

func dropTask(s *Scope, o object) error {
	return s.Scheduler.Unschedule(s.Cancel, s.Tx, s.Rights, s.Database, o.name)
}

func listSinks(s *Scope, view *storage.View) (objects []object, _ error) {
	if !s.Rights.Superuser {
		return nil, nil
	}
	names, err := sinks.Names(view, s.Database)
	for _, name := range names {
		objects = append(objects, object{name: name, owner: schema.SuperuserID})
	}
	return objects, err
}

func exportSink(s *Scope, view *storage.View, o object) (export, error) {
	sink, tables, err := sinks.Export(view, sinks.Name{Database: s.Database, Name: o.name})
	return export{definition: sink, relations: tables, secret: sink.HasSecret()}, err
}

func restoreSink(r *restoration) error {
	if !r.Rights.Superuser || !r.Rights.Of(r.publication.Owner).Superuser {
		return sqlerr.Denied("must be superuser to create sinks")
	}
	var sink sinks.Portable
	if err := r.decode(&sink); err != nil {
		return err
	}
	if err := r.checkIdentity(object{name: sink.Name}); err != nil {
		return err
	}
	return sinks.Import(r.Cancel, r.Tx, r.importer(), sink)
}

func dropSink(s *Scope, o object) error {
	return sinks.Drop(s.Cancel, s.Tx, sinks.Name{Database: s.Database, Name: o.name})
}

func listSubscriptions(s *Scope, view *storage.View) (objects []object, err error) {
	err = subscriptions.EachNamed(view, s.Database, func(id int64, name string, owner schema.ID) {
		if s.Rights.ActsAs(owner) {
			objects = append(objects, object{name: name, owner: owner, space: view.Catalog.NameOfRole(owner), id: id})
		}
	})
	return objects, err
}

func getSubscription(s *Scope, view *storage.View, o object) (*object, error) {
	id, err := subscriptions.IDOf(view, live.Owner{Database: s.Database, Role: o.owner}, o.name)
	if id == 0 || !s.Rights.ActsAs(o.owner) {
		return nil, err
	}
	return &object{name: o.name, owner: o.owner, space: view.Catalog.NameOfRole(o.owner), id: id}, nil
}

func exportSubscription(_ *Scope, view *storage.View, o object) (export, error) {
	subscription, relations, err := subscriptions.Export(view, o.id)
	return export{definition: subscription, relations: relations}, err
}

func restoreSubscription(r *restoration) error {
	var p subscriptions.Portable
	if err := r.decode(&p); err != nil {
		return err
	}
	owner, err := r.claim(object{name: p.Name, space: p.Owner}, p.Owner)
	if err != nil {
		return err
	}
	return r.Subscriptions.Import(r.Cancel, r.Tx, r.importer(), owner, p, func(cause error) {
		r.Warn(sqlerr.New(sqlerr.From(cause).Code, "subscription \"%s\" is restored, but its query fails: %s", p.Name, cause))
	})
}

func dropSubscription(s *Scope, o object) error { return subscriptions.Erase(s.Cancel, s.Tx, o.id) }

func listCapture(s *Scope, view *storage.View) ([]object, error) {
	database, exists := view.Catalog.Object(s.Database).(*schema.Database)
	if !exists || !changelog.Configured(view.Catalog, s.Database) {
		return nil, nil
	}
	return []object{{owner: database.OwnerID()}}, nil
}

func exportCapture(s *Scope, view *storage.View, _ object) (export, error) {
	capture, tables := changelog.Export(view.Catalog, s.Database)
	return export{definition: capture, relations: tables}, nil
}

func restoreCapture(r *restoration) error {
	var capture changelog.Portable
	if err := r.decode(&capture); err != nil {
		return err
	}
	if r.publication.Label != r.kind.publicationName(object{}) {
		return errOtherObject(r.publication.Label)
	}
	return changelog.Import(r.Cancel, r.Tx, r.importer(), capture)
}

func dropCapture(s *Scope, _ object) error {
	if err := s.Rights.RequireOwner(s.Tx.Catalog().Object(s.Database)); err != nil {
		return err
	}
	return changelog.Reset(s.Cancel, s.Tx, s.Database)
}

// restoration is the creation of one object from its definition.
type restoration struct {
	*Scope
	kind        *kind
	publication *schema.Publication
	definition  string
}

func (r *restoration) importer() schema.Importer {
	return schema.Importer{Catalog: r.Tx.Catalog(), Database: r.Database, Rights: r.Rights, NewID: r.Tx.Store().NewID}
}

func (r *restoration) decode(into any) error {
	// What jsonb refuses includes trailing text, and NUL in a string.
	if _, err := types.JSONB.Parse(nil, r.definition); err != nil {
		return r.errDefinition(sqlerr.From(err).Message) // without the detail, which may quote a secret
	}
	decoder := json.NewDecoder(strings.NewReader(r.definition))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return r.errDefinition(err.Error())
	}
	return nil
}

func (r *restoration) errDefinition(cause string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid definition of a %s: %s", r.kind.name, cause)
}

// checkIdentity refuses an object that is not the one for which the publication is named.
func (r *restoration) checkIdentity(o object) error {
	if o.name == "" {
		return r.errDefinition("it has no name")
	}
	if r.kind.publicationName(o) != r.publication.Label {
		return errOtherObject(r.publication.Label)
	}
	return nil
}

func errOtherObject(publication string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "publication \"%s\" is named for another object than its definition gives", publication)
}

// claim is checkIdentity for an object with an owner, whose ID it returns. A dump of PostgreSQL may hold
// a publication that any role has made there, so the publication's owner must be entitled too.
func (r *restoration) claim(o object, owner string) (schema.ID, error) {
	if err := r.checkIdentity(o); err != nil {
		return 0, err
	}
	if owner == "" {
		return 0, r.errDefinition("it has no owner")
	}
	id, err := r.importer().Role(owner)
	if err != nil {
		return 0, err
	}
	if !r.Rights.Of(r.publication.Owner).MayBecome(id) {
		return 0, sqlerr.New(sqlerr.InsufficientPrivilege,
			"the owner of publication \"%s\" must be member of role \"%s\"", r.publication.Label, owner)
	}
	return id, nil
}
