package live_test

import "testing"

const styledQuery = `SELECT i, b, f, i::text, b::text, f::text, session_user::text, current_user::text FROM styled`

func startStyled(t *testing.T) *fixture {
	f := start(t, `CREATE TABLE styled (i interval, b bytea, f float8); INSERT INTO styled VALUES ('1 day', 'a', 1 / 3::float8);
		CREATE TABLE noted (row json); CREATE ROLE clerk; GRANT ALL ON styled, noted TO clerk`)
	f.MustExec("SET IntervalStyle = iso_8601; SET bytea_output = escape; SET extra_float_digits = -12; SET ROLE clerk")
	return f
}

const styledRow = `["P1D","a",0.333,"P1D","a","0.333","postgres","clerk"]`

func TestSubscriptionKeepsTheSettingsOfItsSession(t *testing.T) {
	f := startStyled(t)
	f.MustExec("SUBSCRIBE " + styledQuery + "; SUBSCRIBE TO styled; UPDATE styled SET f = f")
	f.restart()
	f.MustExec("SET ROLE clerk")
	f.expect("1", "1 snapshot +"+styledRow)
	got, want := f.Rows("FETCH SUBSCRIPTION 2")[0][7], `{"i":"P1D","b":"a","f":0.333}`
	if got != want {
		t.Errorf("the event has %s, want %s", got, want)
	}
	id := f.Value("SUBSCRIBE " + styledQuery)
	f.expect(id, id+` snapshot +["1 day","\\x61",0.3333333333333333,"1 day","\\x61","0.3333333333333333","postgres","clerk"]`)
}

func TestSubscriptionKeepsItsDateStyle(t *testing.T) {
	f := start(t, "CREATE TABLE days (d date PRIMARY KEY, i interval)")
	const subscribe = "SUBSCRIBE SELECT d, d::text, i FROM days WHERE d = '01/02/2003' AND i > '-1 2:00'"
	f.MustExec("SET DateStyle = German; SET IntervalStyle = sql_standard;" + subscribe + "; RESET ALL;" + subscribe)
	f.MustExec("INSERT INTO days VALUES ('2003-02-01', '-1 day'), ('2003-01-02', '1 day')")
	f.restart()
	f.expect("1", `1 snapshot +["2003-02-01","01.02.2003","-1 0:00:00"]`)
	f.expect("2", `2 snapshot +["2003-01-02","2003-01-02","1 day"]`)
}

func TestTaskKeepsTheSettingsOfItsSession(t *testing.T) {
	f := startStyled(t)
	f.MustExec("SCHEDULE 'note' ONCE AFTER 0 AS $1", `RESET ROLE;
		INSERT INTO noted SELECT to_json(ARRAY[i::text, b::text, f::text, session_user::text, current_user::text]) FROM styled`)
	f.AwaitRows("SELECT * FROM noted", `["P1D","a","0.333","postgres","clerk"]`)
}
