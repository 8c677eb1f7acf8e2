package session

import (
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/wire/session/settings"
)

// These settings are kept in the transaction, and end with it.
const (
	isolationMode  = "transaction_isolation"
	readOnlyMode   = "transaction_read_only"
	deferrableMode = "transaction_deferrable"
)

func (s *Session) set(statement *plan.Set) error {
	if statement.Local && s.tx.scope == oneStatement {
		name := "SET LOCAL"
		if statement.Transaction {
			name = "SET TRANSACTION"
		}
		s.notify(settings.Warning, errNeedsBlock(name))
	}
	return s.assign(statement.Assignments, statement.Local)
}

func (s *Session) assign(assignments []plan.Assignment, local bool) (err error) {
	for i := 0; err == nil && i < len(assignments); i++ {
		var value string
		switch a := assignments[i]; {
		case a.Name == "":
			s.resetSettings(s.config)
			continue
		case a.Values != nil:
			value, err = settings.Join(a.Name, a.Values)
		default:
			value = s.resetValue(a.Name)
		}
		if err == nil {
			err = s.setSetting(assignments[i].Name, value, local)
		}
	}
	return err
}

func (s *Session) resetValue(name string) string {
	if isMode(name) {
		return s.settings.Reset("default_" + name)
	}
	return s.initial.Reset(name)
}

// resetSettings takes the session's roles from those given.
func (s *Session) resetSettings(roles config) {
	reset := s.initial.ResetAll(s.settings)
	s.config = config{reset.WithIdentityOf(roles.settings), reset.WithIdentityOf(roles.lasting)}
}

func isMode(name string) bool {
	name = strings.ToLower(name)
	return name == isolationMode || name == readOnlyMode || name == deferrableMode
}

func (s *Session) setSetting(name, value string, local bool) error {
	if isMode(name) {
		return s.tx.setMode(strings.ToLower(name), value)
	} else if err := s.maySet(name); err != nil {
		return err
	}
	return s.change(name, value, local)
}

// setAtStart is setSetting for what a client asks for as it connects. As in PostgreSQL, a transaction's
// mode then goes to the one that logs in, which is READ COMMITTED and has read already, and to no later one.
func (s *Session) setAtStart(name, value string) error {
	switch name := strings.ToLower(name); name {
	case isolationMode:
		level, err := settings.ParseIsolation(name, value)
		if err == nil && level != storage.ReadCommitted {
			return errTooLateFor("ISOLATION LEVEL").WithHint("Set default_transaction_isolation instead.")
		}
		return err
	case deferrableMode:
		if _, err := settings.ParseBool(name, value); err != nil {
			return err
		}
		return errTooLateFor("[NOT] DEFERRABLE")
	case readOnlyMode:
		_, err := settings.ParseBool(name, value)
		return err
	}
	return s.setSetting(name, value, false)
}

func errTooLateFor(mode string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION %s must be called before any query", mode)
}

// change is setSetting for one that the role is known to be allowed, unless it names a role.
func (s *Session) change(name, value string, local bool) error {
	var apply func(*settings.Values) *settings.Values
	changed, err := s.settings.With(name, value)
	if key := strings.ToLower(name); key == settings.RoleSetting || key == settings.SessionSetting {
		if apply, err = s.changeIdentity(key, value); err == nil {
			changed = apply(s.settings)
		}
	}
	switch {
	case err != nil:
		return err
	case local:
	case s.lasting == s.settings:
		s.lasting = changed
	case apply != nil:
		s.lasting = apply(s.lasting)
	default:
		s.lasting, _ = s.lasting.With(name, value) // it has just been accepted
	}
	s.settings = changed
	return nil
}

func (tx *transaction) setMode(name, value string) error {
	if name == isolationMode {
		level, err := settings.ParseIsolation(name, value)
		switch {
		case err != nil || level == tx.Isolation:
			return err
		case tx.Started():
			return errTooLateFor("ISOLATION LEVEL")
		case len(tx.savepoints) > 0:
			return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
		}
		tx.Isolation = level
		return nil
	}
	on, err := settings.ParseBool(name, value)
	switch {
	case err != nil:
	case name == deferrableMode: // a transaction that only reads never has to wait or retry
		tx.deferrable = on
	case tx.readOnly && !on && (tx.Started() || len(tx.savepoints) > 0):
		return sqlerr.New(sqlerr.ActiveTransaction, "transaction read-write mode must be set before any query")
	default:
		tx.readOnly = on
	}
	return err
}

// setting returns a setting's value, and its name as SHOW spells it.
func (s *Session) setting(name string) (spelled, value string, err error) {
	switch strings.ToLower(name) {
	case isolationMode:
		return isolationMode, settings.FormatIsolation(s.tx.Isolation), nil
	case readOnlyMode:
		return readOnlyMode, settings.FormatBool(s.tx.readOnly || s.settings.Standby), nil
	case deferrableMode:
		return deferrableMode, settings.FormatBool(s.tx.deferrable), nil
	}
	return s.settings.Get(name)
}

func textColumns(names ...string) []plan.ResultColumn {
	columns := make([]plan.ResultColumn, len(names))
	for i, name := range names {
		columns[i] = plan.NewResultColumn(name, types.Text)
	}
	return columns
}

func (s *Session) showColumns(show *plan.Show) ([]plan.ResultColumn, error) {
	if show.Name == "" {
		return textColumns("name", "setting", "description"), nil
	}
	name, _, err := s.setting(show.Name)
	return textColumns(name), err
}

func (r *run) show(show *plan.Show) error {
	if show.Name != "" {
		_, value, err := r.setting(show.Name)
		if err != nil {
			return err
		}
		return r.Row([]types.Value{types.NewString(value)})
	}
	for name, value := range r.settings.All() {
		if err := r.Row([]types.Value{types.NewString(name), types.NewString(value), types.Null}); err != nil {
			return err
		}
	}
	return nil
}
