package protocol

import (
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestCopyHintNamesCauseAndCure(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE item (id int PRIMARY KEY, name text, price numeric)")
	const (
		semicolons = "semicolons. Use the option DELIMITER ';'"
		tabs       = `tabs. Use the option DELIMITER E'\t'`
		title      = "title row. Remove the lines above the header"
		blank      = "Remove the blank lines"
	)
	for _, c := range []struct{ options, data, hint string }{
		{"", "1;pen;2\n", semicolons},
		{"", "id;name;price\n1;pen;2\n", semicolons},
		{", HEADER", "id;name;price\n1;pen, blue;2,50\n", semicolons},
		{", HEADER", "\"id\";\"name\";\"price\"\n\"1\";\"pen\";\"2\"\n", semicolons},
		{", HEADER match", "id;name;price\n", semicolons},
		{", HEADER", "id\tname\tprice\n1\tpen\t2\n", tabs},
		{", DELIMITER ';'", "1,pen,2\n", "commas. Use the option DELIMITER ','"},
		{"", "Price list\nid,name,price\n1,pen,2\n", title},
		{", HEADER", "Price list\nid,name,price\n1,pen,2\n", title},
		{", HEADER", "Price list,,\nNo.,Item,Cost\n1,pen,2\n", title},
		{", HEADER", "Price list\n\nid,name,price\n1,pen,2\n", title},
		{", HEADER", "Prices, May\nid,name,price\n1,pen,2\n", title},
		{", HEADER match", "Price list\nid,name,price\n1,pen,2\n", title},
		{"", "id,name,price\n1,pen,2\n", "Use the HEADER option"},
		{", HEADER", "id,name,price\n1,pen,2\n\n2,ink,3\n", blank},
		{", HEADER", "id,name,price\r\n1,pen,2\r\n \r\n", blank},
		{", HEADER", "id,name,price\n1,pen,2\n,,\n", blank},
		{", HEADER", "\nid,name,price\n1,pen,2\n", blank},
		{", HEADER", "id,name,price,\n1,pen,2,\n", "ends with a delimiter"},
		{", HEADER", "name,id,price\npen,1,2\n", "list the file's columns"},
		{", HEADER", "id,name,price\nx,\"a;b;c\",2\n", ""},
		{"", "1,pen,2\n2,a;b;c,x\n", ""},
	} {
		err := copyIn(t, conn, "COPY item FROM STDIN (FORMAT csv"+c.options+")", strings.NewReader(c.data))
		if err == nil || !strings.Contains(err.Hint, c.hint) || c.hint == "" && err.Hint != "" {
			t.Errorf("%q%s: got %#v, want the hint %q", c.data, c.options, err, c.hint)
		}
	}
	conn.ExpectRows("TABLE item")
}

func TestCopyWarnsOfHeaderLoadedAsData(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE city (name text, country text)")
	for data, warnings := range map[string]int{"Cities\nname,country\nOslo,NO\n": 1, "name,country\nname,country\n": 0} {
		if err := copyIn(t, conn, "COPY city FROM STDIN (FORMAT csv, HEADER)", strings.NewReader(data)); err != nil {
			t.Fatal(err)
		}
		if got := conn.TakeNotices(); len(got) != warnings {
			t.Errorf("%q: got %v, want %d warnings", data, got, warnings)
		}
	}
}

// messageSizes is given each CopyData message in one Write.
type messageSizes []int

func (m *messageSizes) Write(message []byte) (int, error) {
	*m = append(*m, len(message))
	return len(message), nil
}

func TestBinaryCopyHeaderSharesTheFirstMessage(t *testing.T) {
	const header, row, trailer = 19, 10, 2
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		for query, want := range map[string][]int{
			"SELECT generate_series(1, 2)": {header + row, row, trailer},
			"SELECT 1 WHERE false":         {header + trailer},
		} {
			var got messageSizes
			if _, err := conn.PgConn().CopyTo(t.Context(), &got, "COPY ("+query+") TO STDOUT (FORMAT binary)"); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got messages of %v bytes, want %v", query, got, want)
			}
		}
	})
}
