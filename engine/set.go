package engine

import (
	"strings"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// SET and SHOW treat a transaction's modes as settings, though it is the transaction that keeps them.

// setAtLogin applies the settings that a client asks for as it connects, and has RESET go back to them.
func (s *Session) setAtLogin(values map[string]string) error {
	for name, value := range values {
		var err error
		if txn.IsMode(name) {
			err = txn.CheckModeAtLogin(name, value)
		} else {
			err = s.settings.Set(name, value, false)
		}
		if err != nil {
			return err
		}
	}
	s.settings.KeepAsInitial()
	return nil
}

func set(f *frame, statement *plan.Set) error {
	if statement.Local && f.isAlone() {
		name := "SET LOCAL"
		if statement.Transaction {
			name = "SET TRANSACTION"
		}
		f.warn(txn.ErrNeedsBlock(name))
	}
	for _, assignment := range statement.Assignments {
		if err := assign(f.session, assignment, statement.Local); err != nil {
			return err
		}
	}
	return nil
}

func assign(s *Session, a plan.Assignment, local bool) error {
	if a.Name == "" {
		s.settings.ResetAll()
		return nil
	}
	if a.Values == nil {
		return setSetting(s, a.Name, resetValue(s, a.Name), local)
	}
	value, err := settings.Join(a.Name, a.Values)
	if err != nil {
		return err
	}
	return setSetting(s, a.Name, value, local)
}

func setSetting(s *Session, name, value string, local bool) error {
	if txn.IsMode(name) {
		return s.txn.Current.SetMode(name, value)
	}
	return s.settings.Set(name, value, local)
}

func resetValue(s *Session, name string) string {
	if txn.IsMode(name) {
		return s.settings.Current.Reset("default_" + name)
	}
	return s.settings.ResetValue(name)
}

// getSetting returns a setting's value, and its name as SHOW spells it.
func getSetting(s *Session, name string) (spelled, value string, err error) {
	if txn.IsMode(name) {
		return strings.ToLower(name), s.txn.Mode(name), nil
	}
	return s.settings.Current.Get(name)
}

func show(f *frame, statement *plan.Show) error {
	s := f.session
	columns, err := showColumns(s, statement)
	if err != nil {
		return err
	}
	if err := f.Describe(columns); err != nil {
		return err
	}
	if statement.Name != "" {
		_, value, _ := getSetting(s, statement.Name) // showColumns has found it
		return f.Row([]types.Value{types.NewString(value)})
	}
	for name, value := range s.settings.Current.All() {
		if err := f.Row([]types.Value{types.NewString(name), types.NewString(value), types.Null}); err != nil {
			return err
		}
	}
	return nil
}

func showColumns(s *Session, statement *plan.Show) ([]plan.ResultColumn, error) {
	if statement.Name == "" {
		return textColumns("name", "setting", "description"), nil
	}
	name, _, err := getSetting(s, statement.Name)
	return textColumns(name), err
}

func textColumns(names ...string) []plan.ResultColumn {
	columns := make([]plan.ResultColumn, len(names))
	for i, name := range names {
		columns[i] = plan.NewResultColumn(name, types.Text)
	}
	return columns
}
