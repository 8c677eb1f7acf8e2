package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestSequenceIsNotDrawnFromWhileItIsAltered(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("CREATE SEQUENCE s; SELECT nextval('s')")
		a.MustExec("BEGIN; ALTER SEQUENCE s INCREMENT 10; SELECT nextval('s')")
		draw := b.StartBlocked("INSERT INTO t VALUES (nextval('s'))")
		a.MustExec("COMMIT")
		draw.ExpectTag("INSERT 0 1")
		b.ExpectRows("SELECT max(id) FROM t", "21")
	})
}

func TestDomainConstraintWaitsForWriters(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("CREATE DOMAIN d AS int; CREATE TABLE u (v d)")
		a.MustExec("BEGIN; INSERT INTO u VALUES (0)")
		alter := b.StartBlocked("ALTER DOMAIN d ADD CHECK (VALUE > 0)")
		a.MustExec("COMMIT")
		alter.ExpectError("23514")
	})
}

func TestPreparedStatementTakesNewLabels(t *testing.T) {
	withPair(t, func(t *testing.T, a, b *harness.Conn) {
		a.MustExec("CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE u (m mood)")
		conn := a.PgConn()
		inferred, err := conn.Prepare(t.Context(), "inferred", "INSERT INTO u VALUES ($1) RETURNING m", nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Prepare(t.Context(), "declared", inferred.SQL, inferred.ParamOIDs); err != nil {
			t.Fatal(err)
		}
		a.MustExec("PREPARE written (mood) AS INSERT INTO u VALUES ($1)")
		b.MustExec("ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'")
		for format, name := range []string{"inferred", "declared"} {
			result := conn.ExecPrepared(t.Context(), name, [][]byte{[]byte("awful")}, []int16{int16(format)}, []int16{int16(format)}).Read()
			if result.Err != nil || string(result.Rows[0][0]) != "awful" ||
				result.FieldDescriptions[0].DataTypeOID != inferred.ParamOIDs[0] {
				t.Errorf("%s: got %+v", name, result)
			}
		}
		a.MustExec("EXECUTE written ('awful')")
		b.ExpectRows("SELECT count(*) FROM u WHERE m < 'sad'", "3")
	})
}

func TestTypesStopAtTheirLimits(t *testing.T) {
	c := harness.StartEddy(t).Connect(t)
	c.MustExec("CREATE DOMAIN d AS int; ALTER DOMAIN d ADD CHECK (VALUE::d > 0); CREATE TYPE e AS ENUM ('first', 'last')")
	c.ExpectError("54001", "SELECT 1::d")
	for label := 'a'; label < 'a'+22; label++ {
		c.MustExec("ALTER TYPE e ADD VALUE '" + string(label) + "' BEFORE 'last'")
	}
	c.ExpectError("54000", "ALTER TYPE e ADD VALUE 'w' BEFORE 'last'")
	c.ExpectRows("SELECT enum_range('u'::e, NULL)", "{u,v,last}")
}
