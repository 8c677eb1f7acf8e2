package live

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// Owner is the role and the database to which a subscription belongs.
type Owner struct {
	Database schema.ID `json:"database"`
	Role     schema.ID `json:"role"`
}

// Spec defines a subscription. It is stored, so its tags are part of the data format.
type Spec struct {
	ID    int64  `json:"id"`
	Query Query  `json:"query"`
	Group string `json:"group,omitempty"`
	// NoSnapshots leaves out the first snapshot and sends a reset for any other.
	NoSnapshots bool   `json:"no_snapshots,omitempty"`
	Format      Format `json:"format"`
}

// Query is a SELECT with all that its result depends on, apart from the data.
type Query struct {
	Owner
	Text       string           `json:"text"`
	Params     []Param          `json:"params,omitempty"`
	SearchPath []string         `json:"search_path"`
	TimeZone   string           `json:"time_zone"`
	Tick       time.Duration    `json:"tick"`
	Bindings   []schema.Binding `json:"bindings,omitempty"`
	Meanings   schema.Meanings  `json:"meanings,omitzero"`
	Columns    []Column         `json:"columns"`
	// NamesTypes is set if the query names a user's type or another object that is not among its Bindings.
	NamesTypes bool `json:"names_types,omitempty"`
	// Positions has its diffs say where each row stands in the query's order.
	Positions bool `json:"positions,omitempty"`
	// SessionRole is what session_user names, or 0 if that is the owner.
	SessionRole schema.ID `json:"session_role,omitempty"`
	Style       Style     `json:"style,omitzero"`
	// Settings are the custom ones of the session that subscribed, such as its claims.
	Settings functions.CustomSettings `json:"settings,omitempty"`
	// TokenRole is as in a functions.Context.
	TokenRole schema.ID `json:"token_role,omitempty"`
	// Timeout, unless it is zero, bounds each run.
	Timeout time.Duration `json:"timeout,omitempty"`
}

// Style is the settings that decide how values are read and written. Its zero value is their defaults.
type Style struct {
	// ExtraFloatDigits is nil for any positive number, all of which give the shortest exact text.
	ExtraFloatDigits *int            `json:"extra_float_digits,omitempty"`
	EscapeBytea      bool            `json:"escape_bytea,omitempty"`
	Times            datetime.Styles `json:"times,omitzero"`
	Search           types.Search    `json:"search,omitzero"`
}

// StyleOf returns the style of a session's statements.
func StyleOf(env *types.Env) Style {
	style := Style{EscapeBytea: env.EscapeBytea, Times: env.Styles}
	if env.ExtraFloatDigits <= 0 {
		style.ExtraFloatDigits = new(env.ExtraFloatDigits)
	}
	if env.Search != types.DefaultSearch {
		style.Search = env.Search
	}
	return style
}

// Env returns the settings under which the query runs, given its TimeZone as loaded.
func (q *Query) Env(zone *time.Location) types.Env {
	env := types.NewEnv(zone)
	env.Search = cmp.Or(q.Style.Search, env.Search)
	env.EscapeBytea = q.Style.EscapeBytea
	env.Styles = q.Style.Times
	if digits := q.Style.ExtraFloatDigits; digits != nil {
		env.ExtraFloatDigits = *digits
	}
	return env
}

// Context returns what the query's functions see, apart from the time, the memory and the stored routines.
func (q *Query) Context(ctx context.Context, catalog *schema.Catalog, zone *time.Location) *functions.Context {
	call := &functions.Context{
		Env: q.Env(zone), Cancel: ctx, Catalog: catalog, Database: q.Database, Rights: q.rights(catalog), SearchPath: q.SearchPath,
		Settings: q.Settings, TokenRole: q.TokenRole,
	}
	call.SessionUser = call.Rights.Role
	if q.SessionRole != 0 {
		call.SessionUser = call.Rights.Of(q.SessionRole).Role
	}
	if call.Settings == nil {
		call.Settings = noSettings
	}
	return call
}

var noSettings = functions.CustomSettings{}

func (q *Query) paramValues() (values []types.Value) {
	for _, param := range q.Params {
		value, _ := types.DecodeStored(param.Value)
		values = append(values, value)
	}
	return values
}

// Param is the value of a $n, in stored form.
type Param struct {
	Type  types.Ref `json:"type"`
	Value []byte    `json:"value"`
}

// Column is a column of a query's result.
type Column struct {
	Name string    `json:"name"`
	Type types.Ref `json:"type"`
}

// Bind fixes the query's parameters, tables and columns as they are in its plan.
func (q *Query) Bind(p *plan.Live, params []types.Value) {
	q.Bindings = p.Bindings
	q.Meanings = p.Meanings
	q.NamesTypes = p.NamesTypes
	for _, column := range p.Result {
		q.Columns = append(q.Columns, Column{column.Name, types.Ref{Type: column.Type}})
	}
	for i := range p.UsedParams {
		for len(q.Params) <= i { // the rest belong to the statement's options
			q.Params = append(q.Params, Param{types.Ref{Type: types.Text}, types.AppendStored(nil, types.Null)})
		}
		q.Params[i] = Param{types.Ref{Type: p.Params[i]}, types.AppendStored(nil, params[i])}
	}
}

// SameStatement reports whether two queries were written alike.
func (q *Query) SameStatement(other *Query) bool {
	return q.Text == other.Text && slices.EqualFunc(q.Params, other.Params, func(a, b Param) bool {
		return types.Same(a.Type.Type, b.Type.Type) && slices.Equal(a.Value, b.Value)
	})
}

func (q *Query) rights(catalog *schema.Catalog) *schema.Rights {
	return catalog.RightsOf(q.Role, q.Database)
}
