package protocol

import (
	"encoding/hex"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/eddydb/eddy/tests/harness"
)

func TestTextAndBinaryFormats(t *testing.T) {
	values := []struct{ typeName, text, binaryHex string }{
		{"bool", "t", "01"},
		{"int2", "-2", "fffe"},
		{"int4", "65536", "00010000"},
		{"int8", "-9223372036854775808", "8000000000000000"},
		{"float4", "1.5", "3fc00000"},
		{"float8", "-Infinity", "fff0000000000000"},
		{"numeric", "-12345.60", "0003000140000002000109291770"},
		{"numeric", "0.00", "0000000000000002"},
		{"numeric", "0.00001", "0001fffe0000000503e8"},
		{"numeric", "NaN", "00000000c0000000"},
		{"text", "é", "c3a9"},
		{"text", "", ""},
		{"varchar", "a", "61"},
		{"date", "1999-12-31", "ffffffff"},
		{"date", "infinity", "7fffffff"},
		{"timestamp", "2000-01-01 00:00:01", "00000000000f4240"},
		{"timestamptz", "1999-12-31 23:59:59.999999+00", "ffffffffffffffff"},
		{"interval", "1 year 2 days 00:00:00.000003", "0000000000000003000000020000000c"},
		{"json", "[ 1]", "5b20315d"},
	}
	withTable(t, func(t *testing.T, c *client, _ *harness.Conn) {
		for _, value := range values {
			binary, err := hex.DecodeString(value.binaryHex)
			if err != nil {
				t.Fatal(err)
			}
			c.send(parse(fmt.Sprintf("SELECT $1::%[1]s, $2::%[1]s, $3::%[1]s", value.typeName)), &pgproto3.Bind{
				Parameters:           [][]byte{[]byte(value.text), binary, nil},
				ParameterFormatCodes: []int16{0, 1, 1},
				ResultFormatCodes:    []int16{1, 0, 1},
			}, execute, syncMessage).expect(parsed, bound, "Row "+string(binary)+"|"+value.text+"|NULL", "SELECT 1", "Ready I")
		}
	})
}

func TestFormatCodes(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, _ *harness.Conn) {
		values := [][]byte{{0, 1}, {0, 2}}
		c.send(parse("SELECT $1::int2 AS a, $2::int2 AS b"),
			&pgproto3.Bind{
				Parameters: values, ParameterFormatCodes: []int16{1}, ResultFormatCodes: []int16{1},
			}, describePortal, execute, syncMessage).
			expect(parsed, bound, "Columns a b", "Row \x00\x01|\x00\x02", "SELECT 1", "Ready I")
		if c.columns[0].Format != 1 || c.columns[1].Format != 1 {
			t.Errorf("the portal is not described as binary: %+v", c.columns)
		}
		c.send(&pgproto3.Bind{Parameters: values, ParameterFormatCodes: []int16{1, 1, 1}}, syncMessage).expect("ERROR 08P01", "Ready I")
		c.send(&pgproto3.Bind{
			Parameters: values, ParameterFormatCodes: []int16{1}, ResultFormatCodes: []int16{1, 1, 1},
		}, syncMessage).expect("ERROR 08P01", "Ready I")
		c.send(&pgproto3.Bind{
			Parameters: [][]byte{{0, 0, 1}, {0, 2}}, ParameterFormatCodes: []int16{1},
		}, syncMessage).expect("ERROR 22P03", "Ready I")
	})
}

func TestParameterTypesAreInferred(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, other *harness.Conn) {
		other.MustExec("CREATE TABLE w (b bool, n numeric(5,2), s varchar(3), at timestamptz, j json)")
		for sql, want := range map[string]string{
			"SELECT $1":                                        "[25]",
			"SELECT $2::int8, $1::date":                        "[1082 20]",
			"SELECT id + $1 FROM t WHERE v = $2":               "[23 25]",
			"SELECT 1 FROM t WHERE id IN ($1, $2) AND $3":      "[23 23 16]",
			"SELECT 1 FROM t WHERE id BETWEEN $1 AND $2":       "[23 23]",
			"SELECT 1 FROM t WHERE v LIKE $1 || '%'":           "[25]",
			"SELECT 1 FROM t LIMIT $1 OFFSET $2":               "[20 20]",
			"SELECT coalesce($1, id), length($2) FROM t":       "[23 25]",
			"SELECT CASE WHEN $1 THEN $2 ELSE 1.5 END":         "[16 1700]",
			"SELECT 1 FROM t WHERE id = $1 OR $1 IS NULL":      "[23]",
			"SELECT (SELECT v FROM t WHERE id = $1)":           "[23]",
			"SELECT * FROM generate_series(1, $1)":             "[23]",
			"SELECT 1 FROM w WHERE s = $1 AND at > now() + $2": "[25 1186]",
			"INSERT INTO w VALUES ($1, $2, $3, $4, $5)":        "[16 1700 1043 1184 114]",
			"INSERT INTO t VALUES ($1, $2), ($3, $4)":          "[23 25 23 25]",
			"INSERT INTO t SELECT $1, $2":                      "[23 25]",
			"UPDATE w SET n = $1 WHERE at < $2":                "[1700 1184]",
		} {
			c.send(parse(sql), describeStatement, syncMessage).expect(parsed)
			if got := c.next(); got != "Parameters "+want {
				t.Errorf("%s: got %s, want %s", sql, got, want)
			}
			c.next() // the columns
			c.expect("Ready I")
		}
		c.send(parse("SELECT $2::int"), syncMessage).expect("ERROR 42P18", "Ready I")
	})
}

func TestDeclaredParameterTypesAreCoerced(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.send(parse("INSERT INTO t VALUES ($1 + $3, $2) RETURNING *", pgtype.Int2OID, pgtype.VarcharOID, 0), describeStatement,
			bind("4", "d", "1"), execute, syncMessage).
			expect(parsed, "Parameters [21 1043 21]", "Columns id v", bound, "Row 5|d", "INSERT 0 1", "Ready I")
		c.send(parse("SELECT v FROM t WHERE id = $1", pgtype.Int8OID), bind("4294967297"), execute, bind("1"), execute, syncMessage).
			expect(parsed, bound, "SELECT 0", bound, "Row a", "SELECT 1", "Ready I")
		c.send(parse("SELECT v FROM t WHERE id = $1", pgtype.TextOID), syncMessage).expect("ERROR 42883", "Ready I")
	})
}

func TestRowDescription(t *testing.T) {
	withTable(t, func(t *testing.T, c *client, other *harness.Conn) {
		other.MustExec("CREATE TABLE w (gone int, s varchar(10), n numeric(8,2), at timestamp(3)); ALTER TABLE w DROP gone")
		c.send(query("SELECT n, s AS x, at, id, id + 1 AS y, v::varchar(2) FROM w, t")).expect("Columns n x at id y v",
			"SELECT 0", "Ready I")
		tableW, tableT := c.columns[0].TableOID, c.columns[3].TableOID
		if tableW == 0 || tableT == 0 || tableW == tableT {
			t.Errorf("the tables have OIDs %d and %d", tableW, tableT)
		}
		for i, want := range []struct {
			table    uint32
			number   uint16
			oid      uint32
			size     int16
			modifier int32
		}{
			{tableW, 3, pgtype.NumericOID, -1, 8<<16 + 2 + 4},
			{tableW, 2, pgtype.VarcharOID, -1, 10 + 4},
			{tableW, 4, pgtype.TimestampOID, 8, 3},
			{tableT, 1, pgtype.Int4OID, 4, -1},
			{0, 0, pgtype.Int4OID, 4, -1},
			{0, 0, pgtype.VarcharOID, -1, 2 + 4},
		} {
			got := c.columns[i]
			if got.TableOID != want.table || got.TableAttributeNumber != want.number || got.DataTypeOID != want.oid ||
				got.DataTypeSize != want.size || got.TypeModifier != want.modifier {
				t.Errorf("column %d: got %+v, want %+v", i+1, got, want)
			}
		}
	})
}
