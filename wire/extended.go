package wire

import (
	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// reply sends the answer to a message or, if it failed, the error, whose position is in sql.
func (c *conn) reply(answer pgproto3.BackendMessage, err error, sql string) {
	if err != nil {
		c.report(err, sql)
		c.skipping = true
		_ = c.flush() // a failure is kept in broken
	} else if answer != nil {
		c.send(answer)
	}
}

func (c *conn) parse(m *pgproto3.Parse) {
	c.session.ShowActive(m.Query)
	params, domains, err := c.parameterTypes(m.ParameterOIDs)
	if err == nil {
		err = c.session.Prepare(m.Name, m.Query, params, domains)
	}
	c.reply(&pgproto3.ParseComplete{}, err, m.Query)
}

func (c *conn) parameterTypes(oids []uint32) ([]*types.Type, []schema.ID, error) {
	params := make([]*types.Type, len(oids))
	domains := make([]schema.ID, len(oids))
	for i, oid := range oids {
		if oid == 0 || oid == types.Unknown.OID {
			continue
		}
		params[i] = types.ByOID(oid)
		if params[i] != nil && !params[i].IsPlaceholder() {
			continue
		}
		if params[i] != nil {
			return nil, nil, sqlerr.Unsupported("a parameter of type %s", params[i])
		}
		params[i], domains[i] = c.session.UserType(oid)
		if params[i] != nil {
			continue
		}
		if name, known := types.NameOfMissing(oid); known {
			return nil, nil, sqlerr.Unsupported("type %s", name)
		}
		return nil, nil, sqlerr.New(sqlerr.UndefinedObject, "type with OID %d does not exist", oid)
	}
	return params, domains, nil
}

func (c *conn) bind(m *pgproto3.Bind) {
	statement, err := c.session.Statements.Get(m.PreparedStatement)
	if err != nil {
		c.reply(nil, err, "")
		return
	}
	c.session.ShowActive(statement.SQL)
	c.reply(&pgproto3.BindComplete{}, c.bindTo(statement, m), statement.SQL)
}

func (c *conn) bindTo(statement *prepared.Statement, m *pgproto3.Bind) error {
	if len(m.Parameters) != len(statement.Params) {
		return errProtocol("bind message supplies %d parameters, but prepared statement \"%s\" requires %d",
			len(m.Parameters), m.PreparedStatement, len(statement.Params))
	}
	binaryParams, err := formats(m.ParameterFormatCodes, len(m.Parameters), "parameters")
	if err != nil {
		return err
	}
	var binaryColumns []bool
	if statement.Columns != nil {
		binaryColumns, err = formats(m.ResultFormatCodes, len(statement.Columns), "columns")
		if err != nil {
			return err
		}
	}
	args := make([]engine.Argument, len(m.Parameters))
	for i, data := range m.Parameters {
		args[i] = engine.Argument{Data: data, Binary: binaryParams[i]}
	}
	return c.session.Bind(m.DestinationPortal, statement, args, binaryColumns)
}

// formats says which of n values are binary, from no code, one for all, or one each.
func formats(codes []int16, n int, what string) ([]bool, error) {
	if len(codes) > 1 && len(codes) != n {
		return nil, errProtocol("bind message has %d formats for %d %s", len(codes), n, what)
	}
	binary := make([]bool, n)
	for i := 0; i < n && len(codes) > 0; i++ {
		code := codes[i%len(codes)]
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
		binary[i] = code == pgproto3.BinaryFormat
	}
	return binary, nil
}

func (c *conn) describe(m *pgproto3.Describe) {
	description, err := c.description(m)
	c.reply(description, err, "")
}

func (c *conn) description(m *pgproto3.Describe) (pgproto3.BackendMessage, error) {
	switch m.ObjectType {
	case 'S':
		statement, err := c.session.Statements.Get(m.Name)
		if err != nil {
			return nil, err
		}
		if err := c.session.CheckDescribable(statement.Columns); err != nil {
			return nil, err
		}
		oids := make([]uint32, len(statement.Params))
		for i, t := range statement.Params {
			oids[i] = t.OID
		}
		c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		return describeColumns(statement.Columns, nil), nil
	case 'P':
		portal, err := c.session.Portals.Get(m.Name)
		if err != nil {
			return nil, err
		}
		return describeColumns(portal.Columns, portal.Binary), c.session.CheckDescribable(portal.Columns)
	}
	return nil, errProtocol("invalid DESCRIBE message subtype %d", m.ObjectType)
}

func describeColumns(columns []plan.ResultColumn, binary []bool) pgproto3.BackendMessage {
	if columns == nil {
		return &pgproto3.NoData{}
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, column := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(column.Name), TableOID: uint32(column.Table), TableAttributeNumber: uint16(column.Column),
			DataTypeOID: column.Type.OID, DataTypeSize: column.Type.Size, TypeModifier: int32(column.Modifier),
		}
		if binary != nil && binary[i] {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	return &pgproto3.RowDescription{Fields: fields}
}

func (c *conn) execute(m *pgproto3.Execute) {
	portal, err := c.session.Portals.Get(m.Portal)
	if err != nil {
		c.reply(nil, err, "")
		return
	}
	c.session.ShowActive(portal.SQL)
	var answer pgproto3.BackendMessage
	suspended, err := c.session.Execute(portal, int64(int32(m.MaxRows)))
	if suspended {
		answer = &pgproto3.PortalSuspended{}
	}
	c.reply(answer, err, portal.SQL)
}

func (c *conn) close(m *pgproto3.Close) {
	var err error
	switch m.ObjectType {
	case 'S':
		c.session.Statements.Close(m.Name)
	case 'P':
		c.session.Portals.Close(m.Name)
	default:
		err = errProtocol("invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.reply(&pgproto3.CloseComplete{}, err, "")
}
