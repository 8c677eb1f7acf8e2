package settings

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
	"github.com/eddydb/eddy/storage"
)

// Values is the value of every setting. Its fields are those that the server acts on.
type Values struct {
	// Role is the current role, and SessionRole the one that SET ROLE NONE goes back to.
	Role, SessionRole schema.ID

	Zone             *time.Location
	SearchPath       []string
	ExtraFloatDigits int
	EscapeBytea      bool
	Styles           datetime.Styles
	// A timeout of zero waits for ever.
	StatementTimeout, LockTimeout, IdleInTransactionTimeout time.Duration

	DefaultIsolation storage.Isolation
	DefaultReadOnly  bool
	// Standby is set on a node of a cluster that does not lead.
	Standby     bool
	Replica     bool
	MinMessages Severity
	Switches    plan.Switches
	Search      types.Search

	RowSecurity         bool
	CheckFunctionBodies bool
	PLpgSQL             PLpgSQL
	// roleIsFixed is set within a SECURITY DEFINER routine.
	roleIsFixed bool

	text map[string]string // by lower-case name
}

// Severity is the level of a message.
type Severity int8

// The levels that client_min_messages tells apart. Info is always sent.
const (
	Debug Severity = iota - 2
	Log
	Notice
	Warning
	Error
	Info
)

func (s Severity) String() string {
	return [...]string{"DEBUG", "LOG", "NOTICE", "WARNING", "ERROR", "INFO"}[s-Debug]
}

// Defaults returns the values with which a session starts.
var Defaults = sync.OnceValue(func() *Values {
	v := &Values{text: map[string]string{}}
	for key, d := range definitions() {
		v.text[key] = d.initial
		if d.apply != nil {
			if _, err := d.apply(v, d.name, d.initial); err != nil {
				panic(err) // the table is fixed
			}
		}
	}
	return v
})

// ForServer returns the Defaults, with what a server tells of itself.
func ForServer(port, maxConnections int, offersTLS bool) *Values {
	v := Defaults().clone()
	v.text["port"] = strconv.Itoa(port)
	v.text["max_connections"] = strconv.Itoa(maxConnections)
	v.text["ssl"] = FormatBool(offersTLS)
	return v
}

// InLocale returns the values for a database with a locale.
func (v *Values) InLocale(locale collation.Locale) *Values {
	if locale == collation.Bytewise {
		return v
	}
	changed := v.clone()
	changed.text["lc_collate"] = locale.Collate
	changed.text["lc_ctype"] = locale.Ctype
	return changed
}

// Get returns a setting's value, and its name as SHOW spells it.
func (v *Values) Get(name string) (spelled, value string, err error) {
	key := strings.ToLower(name)
	value, ok := v.text[key]
	if !ok {
		return "", "", errUnknown(name)
	}
	if d := definitions()[key]; d != nil {
		name = d.name
	}
	return name, value, nil
}

// Style returns the settings that decide how values are written and searched, apart from the time zone.
func (v *Values) Style() map[string]string {
	style := map[string]string{}
	for _, d := range searchDefinitions() {
		style[d.name] = v.text[d.name]
	}
	for _, key := range []string{"bytea_output", dateStyleSetting, "extra_float_digits", "intervalstyle"} {
		style[key] = v.text[key]
	}
	return style
}

// Custom returns the settings that the application has named itself, or nil.
func (v *Values) Custom() (custom functions.CustomSettings) {
	for key, value := range v.text {
		if definitions()[key] != nil {
			continue
		}
		if custom == nil {
			custom = functions.CustomSettings{}
		}
		custom[key] = value
	}
	return custom
}

// With returns the values with one changed.
func (v *Values) With(name, value string) (*Values, error) {
	key := strings.ToLower(name)
	changed := *v
	switch d := definitions()[key]; {
	case d == nil && !isCustom(key):
		return nil, errUnknown(name)
	case d == nil:
	case d.apply == nil:
		return nil, sqlerr.New(sqlerr.CantChangeRuntimeParameter, "parameter \"%s\" cannot be changed", d.name)
	default:
		var err error
		value, err = d.apply(&changed, d.name, value)
		if err != nil {
			return nil, err
		}
	}
	changed.text = maps.Clone(v.text)
	changed.text[key] = value
	if err := changed.checkSize(); err != nil {
		return nil, err
	}
	return &changed, nil
}

// The limits on a session's settings: the number of those that it has named itself, and the size of all.
const MaxCustom, MaxBytes = 2000, 64 << 20

func (v *Values) checkSize() error {
	size := 0
	for key, value := range v.text {
		size += len(key) + len(value)
	}
	if len(v.text) > len(definitions())+MaxCustom || size > MaxBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded,
			"a session can have at most %d custom settings, and %d MiB of settings", MaxCustom, MaxBytes>>20)
	}
	return nil
}

// Reset returns the value to which RESET takes a setting of a session that started with v.
func (v *Values) Reset(name string) string { return v.text[strings.ToLower(name)] }

// resetAll returns v with the custom settings of current, emptied: once named, they stay known.
func (v *Values) resetAll(current *Values) *Values {
	reset := v.clone()
	for key := range current.text {
		reset.text[key] = v.text[key]
	}
	return reset
}

// All yields each built-in setting's name and value, in order of name.
func (v *Values) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, key := range slices.Sorted(maps.Keys(definitions())) {
			if !yield(definitions()[key].name, v.text[key]) {
				return
			}
		}
	}
}

// Report calls send for each setting that a client is told of and that differs from
// known, which may be nil.
func (v *Values) Report(known *Values, send func(name, value string)) {
	if v == known {
		return
	}
	for key, d := range definitions() {
		if d.reported && (known == nil || known.text[key] != v.text[key]) {
			send(d.name, v.text[key])
		}
	}
}

// Join turns the list in SET name TO a, b into a value.
func Join(name string, values []string) (string, error) {
	switch strings.ToLower(name) {
	case "search_path":
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = parser.QuoteIdentifier(value)
		}
		return strings.Join(quoted, ", "), nil
	case dateStyleSetting:
		return strings.Join(values, ", "), nil
	}
	if len(values) > 1 {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "SET %s takes only one argument", name)
	}
	return values[0], nil
}

// Actor names the setting that the change log records with each event.
const Actor = "eddy.actor"

// isCustom reports whether a name, such as app.tenant, is an application's own. Under eddy, only Actor is.
func isCustom(key string) bool {
	if key == Actor {
		return true
	}
	parts := strings.Split(key, ".")
	return len(parts) > 1 && !slices.Contains(parts, "") && parts[0] != schema.Eddy && parts[0] != schema.LanguagePLpgSQL
}
