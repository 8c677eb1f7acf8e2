package settings

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

type definition struct {
	name, initial string
	// apply is nil for a setting that cannot be changed.
	apply    applier
	reported bool
}

// applier checks a value, sets the fields that follow from it and returns its canonical form.
type applier func(v *Values, name, value string) (string, error)

const reported, silent = true, false

var definitions = sync.OnceValue(func() map[string]*definition {
	byKey := map[string]*definition{}
	for _, d := range slices.Concat(tuning(), plpgsqlDefinitions(), searchDefinitions(), []definition{
		{"application_name", "", anyText, reported},
		{roleSetting, noRole, anyText, silent},
		{sessionSetting, schema.Superuser, anyText, reported},
		{"TimeZone", "UTC", applyZone, reported},
		{"search_path", `"$user", public`, applySearchPath, silent},
		{"extra_float_digits", "1", applyFloatDigits, silent},
		{"DateStyle", "ISO, MDY", applyDateStyle, reported},
		{"IntervalStyle", "postgres", applyIntervalStyle, reported},
		{"bytea_output", "hex", applyByteaOutput, silent},
		{"client_min_messages", "notice", applyMinMessages, silent},
		{"default_transaction_isolation", "read committed", applyIsolation, silent},
		{"default_transaction_read_only", "off", boolean(func(v *Values, on bool) { v.DefaultReadOnly = on }), reported},
		{"statement_timeout", "0", timeout(func(v *Values, d time.Duration) { v.StatementTimeout = d }), silent},
		{"lock_timeout", "0", timeout(func(v *Values, d time.Duration) { v.LockTimeout = d }), silent},
		{"idle_in_transaction_session_timeout", "1d", timeout(func(v *Values, d time.Duration) { v.IdleInTransactionTimeout = d }), silent},
		{"session_replication_role", "origin", applyReplicationRole, silent},
		{"check_function_bodies", "on", boolean(func(v *Values, on bool) { v.CheckFunctionBodies = on }), silent},
		{"eddy.rewrites", "on", boolean(func(v *Values, on bool) { v.Switches.NoRewrites = !on }), silent},
		{"eddy.indexes", "on", boolean(func(v *Values, on bool) { v.Switches.NoIndexes = !on }), silent},

		// Only the value that Eddy implements is accepted.
		{"client_encoding", "UTF8", applyEncoding, reported},
		{"standard_conforming_strings", "on", only("on", "true", "1"), reported},
		{"quote_all_identifiers", "off", only("off", "false", "0"), silent},
		{"password_encryption", "scram-sha-256", only("scram-sha-256"), silent},
		{"transaction_timeout", "0", only("0"), silent},                 // pg_dump sets it from version 17 on
		{"default_with_oids", "off", only("off", "false", "0"), silent}, // and this until version 11
		{"idle_session_timeout", "0", only("0"), silent},
		{"array_nulls", "on", only("on", "true", "1"), silent},
		{"transform_null_equals", "off", only("off", "false", "0"), silent},
		{"lc_messages", "C", applyLocale, silent},
		{"lc_monetary", "C", applyLocale, silent},
		{"lc_numeric", "C", applyLocale, silent},
		{"lc_time", "C", applyLocale, silent},
		{"default_tablespace", "", only(""), silent},
		{"default_table_access_method", "heap", only("heap"), silent},

		// Every value of these is honoured by doing the same.
		{"default_transaction_deferrable", "off", boolean(nil), silent},
		{"synchronous_commit", "on", choice("on", "off", "local", "remote_write", "remote_apply"), silent},
		{"synchronize_seqscans", "on", boolean(nil), silent},
		{"escape_string_warning", "on", boolean(nil), silent},
		{"row_security", "on", boolean(func(v *Values, on bool) { v.RowSecurity = on }), silent},
		{"jit", "off", boolean(nil), silent},
		{"xmloption", "content", choice("content", "document"), silent},

		{"server_version", functions.ServerVersion, nil, reported},
		{"server_version_num", functions.ServerVersionNumber, nil, silent},
		{"server_encoding", "UTF8", nil, reported},
		{"integer_datetimes", "on", nil, reported},
		{"in_hot_standby", "off", nil, reported},
		{"is_superuser", "on", nil, reported},
		{"lc_collate", collation.Bytewise.Collate, nil, silent},
		{"lc_ctype", collation.Bytewise.Ctype, nil, silent},
		{"max_identifier_length", "63", nil, silent},
		{"max_index_keys", "32", nil, silent},
		{"max_function_args", "100", nil, silent},
		{"max_prepared_transactions", "0", nil, silent},

		// ForServer gives these their values.
		{"port", "0", nil, silent},
		{"max_connections", "0", nil, silent},
		{"ssl", "off", nil, silent},
	}) {
		byKey[strings.ToLower(d.name)] = &d
	}
	return byKey
})

func anyText(_ *Values, _, value string) (string, error) { return value, nil }

func applyZone(v *Values, _, value string) (canonical string, err error) {
	v.Zone, canonical, err = types.LoadZone(value)
	return canonical, err
}

func applySearchPath(v *Values, name, value string) (string, error) {
	path, err := parser.SplitIdentifiers(value, ',')
	if err != nil {
		return "", errInvalid(name, value).WithDetail("List syntax is invalid.")
	}
	v.SearchPath = slices.DeleteFunc(path, schema.IsTemporary) // a session finds only its own, as pg_temp
	return value, nil
}

func applyFloatDigits(v *Values, name, value string) (canonical string, err error) {
	v.ExtraFloatDigits, canonical, err = parseInteger(name, value, -15, 3)
	return canonical, err
}

func applyByteaOutput(v *Values, name, value string) (string, error) {
	format, err := choice("escape", "hex")(v, name, value)
	v.EscapeBytea = format == "escape"
	return format, err
}

func applyReplicationRole(v *Values, name, value string) (string, error) {
	role, err := choice("origin", "replica", "local")(v, name, value)
	v.Replica = role == "replica"
	return role, err
}

func applyMinMessages(v *Values, name, value string) (string, error) {
	readLevel := choice("debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error")
	level, err := readLevel(v, name, value)
	v.MinMessages = map[string]Severity{"log": Log, "warning": Warning, "error": Error}[level]
	if strings.HasPrefix(level, "debug") {
		v.MinMessages = Debug
	}
	return level, err
}

func applyIsolation(v *Values, name, value string) (canonical string, err error) {
	v.DefaultIsolation, err = ParseIsolation(name, value)
	return strings.ToLower(value), err
}

// applyEncoding also takes SQL_ASCII, which asks for no conversion. psql sends it in the C locale.
func applyEncoding(_ *Values, name, value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToUpper(value)) {
	case "UTF8", "UNICODE":
		return "UTF8", nil
	case "SQLASCII":
		return "SQL_ASCII", nil
	}
	return "", errUnsupported(name, value)
}

func applyLocale(_ *Values, name, value string) (string, error) {
	if !slices.Contains([]string{"C", "POSIX", "C.UTF-8", "C.utf8"}, value) {
		return "", errUnsupported(name, value)
	}
	return value, nil
}

// only accepts the spellings of one value, of which the first is canonical.
func only(spellings ...string) applier {
	return func(_ *Values, name, value string) (string, error) {
		if !slices.Contains(spellings, strings.ToLower(value)) {
			return "", errUnsupported(name, value)
		}
		return spellings[0], nil
	}
}

func errUnsupported(name, value string) error {
	return sqlerr.Unsupported("%s \"%s\"", name, value)
}
