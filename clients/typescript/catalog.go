package typescript

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// function is a row of pg_proc.
type function struct {
	Name       string
	ReturnsSet bool
	Volatile   bool
	Result     uint32
	// Defaults counts the last inputs, which may be left out.
	Defaults int
	// Types has one for each parameter. Names and Modes are nil if none has a name, and if all are inputs.
	Types        []uint32
	Names, Modes []string
}

// sqlType is a row of pg_type.
type sqlType struct {
	OID        uint32
	Name, Kind string
	// System is set for a type that no user has defined.
	System, NotNull bool
	// Element and Base are 0 but for an array and a domain.
	Element, Base uint32
	Labels        []string
}

// field is a column of a composite type, or a parameter.
type field struct {
	Owner    uint32
	Name     string
	Type     uint32
	NotNull  bool
	optional bool
}

// catalog is what the module is made from.
type catalog struct {
	functions []function
	types     map[uint32]sqlType
	fields    map[uint32][]field
}

const (
	functionsQuery = `
		SELECT proname::text, proretset, provolatile = 'v', prorettype, pronargdefaults,
			coalesce(proallargtypes, ARRAY(SELECT unnest(proargtypes))), proargnames, proargmodes::text[]
		FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
		WHERE nspname = 'api' AND prokind = 'f' AND prorettype <> 'trigger'::regtype
			AND CASE WHEN $1::text = '' THEN true ELSE has_function_privilege($1::text::name, p.oid, 'EXECUTE') END
		ORDER BY proname, p.oid`
	typesQuery = `
		SELECT t.oid, typname::text, typtype::text, typtype = 'b' OR typtype = 'p', typnotnull,
			CASE WHEN typcategory = 'A' AND typtype <> 'd' THEN typelem ELSE 0::oid END, typbasetype,
			CASE WHEN typtype = 'e' THEN ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END
		FROM pg_type t`
	fieldsQuery = `
		SELECT reltype, attname::text, atttypid, attnotnull FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
		WHERE attnum > 0 AND NOT attisdropped AND reltype <> 0 ORDER BY reltype, attnum`
)

// readCatalog reads one snapshot. With a role, it leaves out the functions which that may not execute.
func readCatalog(ctx context.Context, conn *pgx.Conn, role string) (*catalog, error) {
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	var hasSchema bool
	if err := tx.QueryRow(ctx, "SELECT to_regnamespace('api') IS NOT NULL").Scan(&hasSchema); err != nil {
		return nil, err
	}
	if !hasSchema {
		return nil, errors.New("the database has no schema api: create it, or name another database in --server")
	}
	c := &catalog{types: map[uint32]sqlType{}, fields: map[uint32][]field{}}
	c.functions, err = collect[function](ctx, tx, functionsQuery, role)
	if err != nil {
		return nil, err
	}
	types, err := collect[sqlType](ctx, tx, typesQuery)
	if err != nil {
		return nil, err
	}
	for _, t := range types {
		c.types[t.OID] = t
	}
	fields, err := collect[field](ctx, tx, fieldsQuery)
	for _, f := range fields {
		c.fields[f.Owner] = append(c.fields[f.Owner], f)
	}
	return c, err
}

func collect[T any](ctx context.Context, tx pgx.Tx, sql string, args ...any) ([]T, error) {
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// parameters returns a function's inputs and outputs. An output without a name has none here either.
func (f function) parameters() (inputs, outputs []field) {
	for i, oid := range f.Types {
		p := field{Type: oid}
		mode := "i"
		if f.Names != nil {
			p.Name = f.Names[i]
		}
		if f.Modes != nil {
			mode = f.Modes[i]
		}
		if mode == "i" || mode == "b" || mode == "v" {
			inputs = append(inputs, p)
		}
		if mode == "o" || mode == "b" || mode == "t" {
			outputs = append(outputs, p)
		}
	}
	for i := len(inputs) - f.Defaults; i < len(inputs); i++ {
		inputs[i].optional = true
	}
	return inputs, outputs
}
