package scheduler

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Portable is a task as a dump holds it, so its tags must stay readable. It has no history.
type Portable struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	SQL   string `json:"sql"`

	// One of Every, OnceAfter, Cron and OnChange is set. The first two are a count and a unit.
	Every     string               `json:"every,omitempty"`
	OnceAfter string               `json:"once_after,omitempty"`
	Cron      string               `json:"cron,omitempty"`
	OnChange  []schema.PortableRef `json:"on_change,omitempty"`
	// Due is when a task of OnceAfter is to run, or zero if it has.
	Due      time.Time `json:"due,omitzero"`
	CronZone string    `json:"cron_zone,omitempty"`

	SearchPath  []string          `json:"search_path"`
	TimeZone    string            `json:"time_zone"`
	Style       map[string]string `json:"style,omitempty"`
	SessionUser string            `json:"session_user,omitempty"`
	Needs       DatabaseAccess    `json:"needs,omitzero"`
}

// Owners calls visit with the name and the owner of each of a database's tasks.
func Owners(view *storage.View, database schema.ID, visit func(name string, owner schema.ID)) error {
	return tasks.Scan(view, tasks.Key(types.NewInt(int64(database))), func(row table.Row) error {
		visit(row.Values[1].Str(), schema.ID(row.Values[4].Int()))
		return nil
	})
}

// OwnerOf returns the owner of a task, or 0 if the view has no such task.
func OwnerOf(view *storage.View, database schema.ID, name string) (schema.ID, error) {
	stored, err := view.Get(tasks.Key(keyValues(database, name)...))
	if stored == nil {
		return 0, err
	}
	return schema.ID(tasks.Decode(stored)[4].Int()), nil
}

// Export returns a task that is in the view, and the tables that wake it.
func Export(view *storage.View, database schema.ID, name string) (Portable, []schema.Object, error) {
	stored, err := view.Get(tasks.Key(keyValues(database, name)...))
	if err != nil {
		return Portable{}, nil, err
	}
	t, err := decodeTask(tasks.Decode(stored))
	if err != nil {
		return Portable{}, nil, err
	}
	catalog := view.Catalog
	p := Portable{
		Name: name, Owner: catalog.ExportRole(t.Job.Owner), SQL: t.Job.SQL, Cron: t.Schedule.Cron, CronZone: t.Schedule.Zone,
		SearchPath: t.Job.SearchPath, TimeZone: t.Job.TimeZone, Style: t.Job.Style,
		SessionUser: catalog.ExportRole(t.Job.SessionUser), Needs: t.Job.Needs,
	}
	if watch, ok := catalog.Object(t.Watch).(*schema.Watch); ok {
		p.OnChange = catalog.ExportAll(watch.Tables)
		return p, catalog.Referents(watch.Tables), nil
	}
	if period, ok := strings.CutPrefix(t.Schedule.Text, "EVERY "); ok {
		p.Every = period
	} else if delay, ok := strings.CutPrefix(t.Schedule.Text, "ONCE AFTER "); ok {
		p.OnceAfter = delay
		p.Due = t.next.UTC()
	}
	return p, nil, nil
}

// Import creates a task for an owner, paused.
func (s *Scheduler) Import(ctx context.Context, tx *storage.Tx, in schema.Importer, owner schema.ID, p Portable) error {
	schedule, err := p.schedule(in)
	if err != nil {
		return err
	}
	job := Job{
		Database: in.Database, Owner: owner, SQL: p.SQL,
		SearchPath: p.SearchPath, TimeZone: p.TimeZone, Style: p.Style, Needs: p.Needs,
	}
	job.SessionUser, err = in.Role(p.SessionUser)
	if err != nil {
		return err
	}
	if err := s.Schedule(ctx, tx, in.Rights, Definition{Name: p.Name, Schedule: schedule, Job: job}); err != nil {
		return err
	}
	locked, err := lockExisting(ctx, tx, in.Rights, in.Database, p.Name)
	if err != nil {
		return err
	}
	locked.paused = true
	if p.OnceAfter != "" {
		locked.next = p.Due
	}
	return locked.save(ctx)
}

func (p Portable) schedule(in schema.Importer) (Schedule, error) {
	switch {
	case p.Every != "":
		return parseSpan(p.Every, Every)
	case p.OnceAfter != "":
		return parseSpan(p.OnceAfter, OnceAfter)
	case len(p.OnChange) > 0:
		tables, err := in.ReadableTables(p.OnChange)
		return OnChange(tables), err
	}
	return Cron(p.Cron, p.CronZone)
}

// parseSpan reads what span writes.
func parseSpan(text string, schedule func(count int64, unit string) (Schedule, error)) (Schedule, error) {
	var count int64
	var unit string
	_, err := fmt.Sscanf(text, "%d %s", &count, &unit)
	unit = strings.TrimSuffix(strings.ToLower(unit), "s")
	if err != nil || units[unit] == 0 {
		return Schedule{}, sqlerr.New(sqlerr.InvalidParameterValue, "\"%s\" is not a number of seconds, minutes, hours or days", text)
	}
	return schedule(count, unit)
}
