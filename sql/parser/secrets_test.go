package parser

import (
	"strings"
	"testing"
)

func TestWithoutSecrets(t *testing.T) {
	for sql, shown := range map[string]string{
		"CREATE ROLE a LOGIN PASSWORD 'xyz' VALID UNTIL 'infinity'":    "CREATE ROLE a LOGIN PASSWORD ",
		"alter user a encrypted password/**/$q$xyz$q$":                 "alter user a encrypted password/**/",
		`ALTER ROLE a PASSWORD "xyz"`:                                  "ALTER ROLE a PASSWORD ",
		"\uFEFFALTER ROLE a PASSWORD xyz":                              "ALTER ROLE a PASSWORD ",
		"CREATE USER a IDENTIFIED BY 'xyz'":                            "CREATE USER a IDENTIFIED BY ",
		"ALTER USER a VALID UNTIL 'infinity' PASSWROD 'xyz'":           "ALTER USER a VALID UNTIL 'infinity' PASSWROD ",
		"ALTER ROEL a PASSWORD E'xyz'":                                 "ALTER ROEL a PASSWORD ",
		"SELECT 1;; CREATE GROUP g PASSWORD = xyz; SELECT 2":           "SELECT 1;; CREATE GROUP g PASSWORD = ",
		"UPDATE users SET password = 'xyz'":                            "UPDATE users SET password = ",
		"CREATE SINK s FOR t TO 'https://u:xyz@example.com'":           "CREATE SINK s FOR t TO ",
		"CREATE SINK s 'https://u:xyz@example.com'":                    "CREATE SINK s ",
		`ALTER SINK s SET ("secret" xyz)`:                              "ALTER SINK s SET (",
		"ALTER SNIK s SET (secret = 'xyz')":                            "ALTER SNIK s SET (secret = ",
		"SCHEDULE 'a' ONCE AFTER 1 AS 'ALTER ROLE a PASSWORD ''xyz'''": "SCHEDULE 'a' ONCE AFTER 1 AS ",
	} {
		if got := WithoutSecrets(sql); got != shown+Hidden {
			t.Errorf("%s: got %q", sql, got)
		}
		for end := range sql {
			if got := WithoutSecrets(sql[:end]); strings.Contains(got, "xy") {
				t.Errorf("%s, cut short: got %q", sql, got)
			}
		}
	}
	for _, sql := range []string{
		"", ";", "SELECT password, 'a' FROM users WHERE secret = $1", "SELECT 'password ''a'''", "ALTER SINK s PAUSE",
		"CREATE ROLE a; SELECT password FROM sink WHERE (a = 'b')", "SCHEDULE 'a' ONCE AFTER 1 AS 'SELECT 1'", "SELECT 'a",
	} {
		if got := WithoutSecrets(sql); got != sql {
			t.Errorf("%s: got %q", sql, got)
		}
	}
}
