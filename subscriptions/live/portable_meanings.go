package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// portableMeanings is a schema.Meanings with objects named as in SQL, with their schemas.
type portableMeanings struct {
	Names []portableName `json:"names,omitempty"`
	// Labels gives, for each enum, what the labels that the query knew are called now.
	Labels map[string]map[string]string `json:"labels,omitempty"`
}

type portableName struct {
	Kind    string `json:"kind"`
	Written string `json:"written"`
	Means   string `json:"means"`
}

// portableEnv returns an Env that writes values exactly, and names with their schemas.
func portableEnv(catalog *schema.Catalog, database schema.ID) *types.Env {
	env := types.NewEnv(time.UTC)
	env.Relations = &functions.Context{Catalog: catalog, Database: database}
	return &env
}

// regType returns the type whose values are names of a BoundName's Kind, or nil.
func regType(kind string) *types.Type {
	switch kind {
	case schema.NameOfType:
		return types.RegType
	case schema.NameOfRoutine:
		return types.RegProcedure
	case schema.NameOfCollation:
		return types.RegCollation
	}
	if t := types.ByName(kind); t != nil && t.Element == nil && (t.NamesObjects() || t.NeedsCatalog != nil) {
		return t
	}
	return nil
}

func (q *Query) exportMeanings(catalog *schema.Catalog) (p portableMeanings) {
	names := portableEnv(catalog, q.Database).Relations
	for _, name := range q.Meanings.Names {
		if means := names.ObjectName(regType(name.Kind), int64(name.OID)); means != "" && name.Written != "" {
			p.Names = append(p.Names, portableName{name.Kind, name.Written, means})
		}
	}
	for id, former := range q.Meanings.Labels {
		enum, exists := catalog.Object(id).(*schema.Enum)
		if !exists {
			continue
		}
		labels := map[string]string{}
		for _, label := range former {
			if i := slices.IndexFunc(enum.Labels, func(l types.Label) bool { return l.Rank == label.Rank }); i >= 0 {
				labels[label.Text] = enum.Labels[i].Text
			}
		}
		if p.Labels == nil {
			p.Labels = map[string]map[string]string{}
		}
		p.Labels[names.ObjectName(types.RegType, int64(id))] = labels
	}
	return p
}

func (q *Query) importMeanings(catalog *schema.Catalog, p portableMeanings) error {
	names := portableEnv(catalog, q.Database).Relations
	for _, name := range p.Names {
		kind := regType(name.Kind)
		if kind == nil {
			return sqlerr.New(sqlerr.InvalidParameterValue, "\"%s\" is not a kind of name", name.Kind)
		}
		oid, err := names.ObjectOID(kind, name.Means)
		if err != nil {
			return err
		}
		if name.Kind == schema.NameOfType && catalog.TypeOf(catalog.Object(schema.ID(oid))) == nil {
			return sqlerr.New(sqlerr.WrongObjectType, "%s is not a user's type", name.Means)
		}
		q.Meanings.Names = append(q.Meanings.Names, schema.BoundName{Kind: name.Kind, Written: name.Written, OID: schema.ID(oid)})
	}
	q.Meanings.Labels = map[schema.ID][]types.Label{}
	for name, labels := range p.Labels {
		oid, err := names.ObjectOID(types.RegType, name)
		if err != nil {
			return err
		}
		enum, isEnum := catalog.Object(schema.ID(oid)).(*schema.Enum)
		if !isEnum {
			return sqlerr.New(sqlerr.WrongObjectType, "%s is not an enum", name)
		}
		q.Meanings.Labels[enum.ID], err = formerLabels(enum, labels)
		if err != nil {
			return err
		}
	}
	return nil
}

// formerLabels returns an enum's labels under the texts that a query knew.
func formerLabels(enum *schema.Enum, present map[string]string) (labels []types.Label, _ error) {
	for former, text := range present {
		i := slices.IndexFunc(enum.Labels, func(l types.Label) bool { return l.Text == text })
		if i < 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "\"%s\" is not an existing enum label", text)
		}
		labels = append(labels, types.Label{Text: former, Rank: enum.Labels[i].Rank})
	}
	slices.SortFunc(labels, func(a, b types.Label) int { return cmp.Compare(a.Rank, b.Rank) })
	return labels, nil
}

// asKnown returns an enum, or an array of one, with the labels that the query knew, and any other type as it is.
func (q *Query) asKnown(t *types.Type) *types.Type {
	enum := t.Innermost()
	labels, known := q.Meanings.Labels[schema.ID(enum.OID)]
	if !known {
		return t
	}
	former := types.NewEnum(enum.OID, enum.Array.OID, enum.Name, enum.SQLName, labels)
	if t.Element != nil {
		return former.Array
	}
	return former
}
