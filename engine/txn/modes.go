package txn

import (
	"strings"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// A transaction's modes are set and shown as settings are, but it keeps them, and they end with it.
const (
	isolationMode  = "transaction_isolation"
	readOnlyMode   = "transaction_read_only"
	deferrableMode = "transaction_deferrable"
)

// IsMode reports whether a setting's name is that of a mode.
func IsMode(name string) bool {
	name = strings.ToLower(name)
	return name == isolationMode || name == readOnlyMode || name == deferrableMode
}

// Mode returns a mode's value.
func (m *Manager) Mode(name string) string {
	tx := m.Current
	switch strings.ToLower(name) {
	case isolationMode:
		return settings.FormatIsolation(tx.Isolation)
	case readOnlyMode:
		return settings.FormatBool(tx.ReadOnly || m.Settings.Current.Standby)
	}
	return settings.FormatBool(tx.deferrable)
}

// SetMode changes a mode.
func (tx *Transaction) SetMode(name, value string) error {
	name = strings.ToLower(name)
	if name == isolationMode {
		return tx.setIsolation(value)
	}
	on, err := settings.ParseBool(name, value)
	switch {
	case err != nil:
		return err
	case name == deferrableMode: // without effect, as a transaction that only reads never has to wait or retry
		tx.deferrable = on
	case tx.ReadOnly && !on && (tx.Started() || tx.Depth() > 0):
		return sqlerr.New(sqlerr.ActiveTransaction, "transaction read-write mode must be set before any query")
	default:
		tx.ReadOnly = on
	}
	return nil
}

func (tx *Transaction) setIsolation(value string) error {
	level, err := settings.ParseIsolation(isolationMode, value)
	switch {
	case err != nil || level == tx.Isolation:
		return err
	case tx.Started():
		return errTooLateFor("ISOLATION LEVEL")
	case tx.Depth() > 0:
		return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
	}
	tx.Isolation = level
	return nil
}

// CheckModeAtLogin checks a mode that a client asks for as it connects. As in PostgreSQL, it goes to the
// transaction that logs in, which is READ COMMITTED and has read already, and to no later one.
func CheckModeAtLogin(name, value string) error {
	name = strings.ToLower(name)
	if name == isolationMode {
		level, err := settings.ParseIsolation(name, value)
		if err == nil && level != storage.ReadCommitted {
			return errTooLateFor("ISOLATION LEVEL").WithHint("Set default_transaction_isolation instead.")
		}
		return err
	}
	_, err := settings.ParseBool(name, value)
	if err == nil && name == deferrableMode {
		return errTooLateFor("[NOT] DEFERRABLE")
	}
	return err
}

func errTooLateFor(mode string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION %s must be called before any query", mode)
}

// Export names a view's snapshot, for the transactions of a database to import while this one lasts.
func (tx *Transaction) Export(view *storage.View, database schema.ID) (string, error) {
	if tx.Depth() > 0 {
		return "", sqlerr.New(sqlerr.ActiveTransaction, "cannot export a snapshot from a subtransaction")
	}
	return tx.ExportSnapshot(view, database)
}

// Import is SET TRANSACTION SNAPSHOT.
func (tx *Transaction) Import(name string, database schema.ID) error {
	switch {
	case tx.Started() || tx.Depth() > 0:
		return errTooLateFor("SNAPSHOT")
	case tx.Isolation == storage.ReadCommitted:
		const message = "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ"
		return sqlerr.New(sqlerr.FeatureNotSupported, message)
	}
	return tx.ImportSnapshot(name, database)
}
