package access

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

var (
	policyRounds = flag.Uint64("rounds", 4, "how many sets of random policies are tried")
	policySeed   = flag.Uint64("seed", 0, "the seed of the first")
)

const trackerSchema = `
	CREATE FUNCTION claims() RETURNS jsonb STABLE RETURN current_setting('request.jwt.claims', true)::jsonb;
	CREATE FUNCTION me() RETURNS int STABLE RETURN (claims() ->> 'sub')::int;
	CREATE TABLE members (who int, team int, level int, PRIMARY KEY (who, team));
	CREATE TABLE issues (id int PRIMARY KEY, team int, author int, rank int, title text);
	CREATE TABLE comments (id int PRIMARY KEY, issue int, author int);
	CREATE INDEX ON issues (team, rank);
	CREATE INDEX ON comments (issue);
	CREATE FUNCTION leads(t int) RETURNS boolean STABLE SECURITY DEFINER LANGUAGE sql
		AS 'SELECT EXISTS (SELECT FROM members WHERE who = me() AND team = t AND level > 0)';
	CREATE FUNCTION top(t int) RETURNS SETOF issues STABLE LANGUAGE sql AS 'SELECT * FROM issues WHERE team = t ORDER BY rank, id LIMIT 3';
	CREATE VIEW open WITH (security_invoker) AS SELECT * FROM issues WHERE rank < 7;
	ALTER TABLE issues ENABLE ROW LEVEL SECURITY;
	ALTER TABLE comments ENABLE ROW LEVEL SECURITY;
	GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC`

// In these, each # stands for a small number.
var (
	policyConditions = map[string][]string{
		"issues": {
			"author = me()", "team = (claims() ->> 'team')::int", "team IN (SELECT team FROM members WHERE who = me())",
			"EXISTS (SELECT FROM members m WHERE m.team = issues.team AND m.who = (SELECT me()) AND level >= # - 2)",
			"team NOT IN (SELECT team FROM members WHERE who = me() AND level = 0)", "leads(team)", "rank > #",
			"team = ANY (ARRAY(SELECT team FROM members WHERE who = me()))", "current_user = 'policy_lead'",
			"author IN (SELECT b.who FROM members a JOIN members b USING (team) WHERE a.who = me())",
		},
		"comments": {
			"author = me()", "issue IN (SELECT id FROM issues)", "EXISTS (SELECT FROM issues WHERE id = issue AND rank > #)", "id % 3 > 0",
		},
		"members": {"who = me()", "level < 2", "team <> #"},
	}
	userQueries = []string{
		"SELECT id, rank FROM issues", "SELECT id FROM issues WHERE team = # ORDER BY rank DESC, id LIMIT 3",
		"SELECT id, (SELECT count(*) FROM comments WHERE issue = i.id) FROM issues i ORDER BY rank, id LIMIT 4",
		"SELECT team, count(*), max(rank) FROM open GROUP BY team", "SELECT id FROM top(#)", "SELECT id, issue FROM comments",
		"SELECT i.id, c.id FROM issues i LEFT JOIN comments c ON c.issue = i.id AND c.author <> #",
		"SELECT c.id, i.rank FROM comments c JOIN issues i ON i.id = c.issue WHERE i.title LIKE '%#%' AND i.title::int > 0",
		"SELECT who, team FROM members m WHERE NOT EXISTS (SELECT FROM issues WHERE author = m.who AND rank / 2 = #)",
		"SELECT id FROM issues WHERE author = me() OR id IN (SELECT issue FROM comments)",
		"SELECT author FROM issues EXCEPT SELECT author FROM comments", "SELECT min(rank) FROM issues WHERE team = #",
	}
	randomWrites = []string{
		"INSERT INTO members VALUES (#, #, # % 3) ON CONFLICT (who, team) DO UPDATE SET level = excluded.level",
		"INSERT INTO members VALUES (#, #, 1) ON CONFLICT DO NOTHING", "DELETE FROM members WHERE who = # AND team >= #",
		"INSERT INTO issues VALUES (# * 4 + #, #, #, # + #, '1#') ON CONFLICT (id) DO UPDATE SET rank = excluded.rank",
		"INSERT INTO issues VALUES (# * 4 + #, nullif(#, 0), #, # * 3, '2#') ON CONFLICT DO NOTHING",
		"UPDATE issues SET team = #, author = # WHERE id % 7 = #", "DELETE FROM issues WHERE id = # * 4 + #",
		"INSERT INTO comments VALUES (# * 4 + #, # * 4 + #, #) ON CONFLICT (id) DO UPDATE SET issue = excluded.issue",
		"DELETE FROM comments WHERE id = # * 4 + #",
	}
)

type policyGenerator struct{ *rand.Rand }

func (g policyGenerator) pick(templates []string) string {
	text := templates[g.IntN(len(templates))]
	for strings.Contains(text, "#") {
		text = strings.Replace(text, "#", strconv.Itoa(g.IntN(4)), 1)
	}
	return text
}

// policy replaces one of a table's policies. The first is permissive and for everyone, so that there is something to see.
func (g policyGenerator) policy(table string, number int) string {
	condition := g.pick(policyConditions[table])
	if g.IntN(4) == 0 {
		condition += g.pick([]string{" AND ", " OR "}) + g.pick(policyConditions[table])
	}
	kind := ""
	if number > 0 {
		kind = g.pick([]string{"", "AS RESTRICTIVE", "FOR UPDATE"}) + g.pick([]string{"", " TO policy_lead", " TO policy_user"})
	}
	return fmt.Sprintf("DROP POLICY IF EXISTS p%[1]d ON %[2]s; CREATE POLICY p%[1]d ON %[2]s %s USING (%s)", number, table, kind, condition)
}

func (g policyGenerator) commit() string {
	switch g.IntN(20) {
	case 0:
		return g.policy(g.pick([]string{"issues", "comments"}), g.IntN(2))
	case 1:
		return "ALTER TABLE members " + g.pick([]string{"ENABLE", "DISABLE"}) + " ROW LEVEL SECURITY"
	}
	return g.pick(randomWrites) + "; " + g.pick(randomWrites)
}

// watcher is a user, with the rows that the diffs of each of its subscriptions add up to.
type watcher struct {
	identity     string
	live, oracle *harness.Conn
	results      map[string]*liveResult
}

type liveResult struct {
	id   string
	rows []string
}

func (w *watcher) check(t *testing.T, history []string) (compared int) {
	t.Helper()
	for query, result := range w.results {
		for _, diff := range w.live.Rows("FETCH SUBSCRIPTION " + result.id) {
			if diff[2] == "snapshot" {
				result.rows = nil
			}
			for _, row := range rowsIn(t, diff[4]) {
				i := slices.Index(result.rows, row)
				result.rows = slices.Delete(result.rows, i, i+1)
			}
			result.rows = append(result.rows, rowsIn(t, diff[3])...)
		}
		var want []string
		for _, row := range w.oracle.Rows(query) {
			want = append(want, "["+strings.ReplaceAll(strings.Join(row, ","), "NULL", "null")+"]")
		}
		slices.Sort(want)
		slices.Sort(result.rows)
		if !slices.Equal(result.rows, want) {
			t.Fatalf("%s;\n%s;\n%s\n got %s\nwant %s", strings.Join(history, ";\n"), w.identity, query, result.rows, want)
		}
		compared += len(want)
	}
	return compared
}

func rowsIn(t *testing.T, list string) (rows []string) {
	var items []json.RawMessage
	if err := json.Unmarshal([]byte(list), &items); err != nil {
		t.Fatal(err)
	}
	for _, item := range items {
		rows = append(rows, string(item))
	}
	return rows
}

// After every commit, each user's live results are what the oracle answers that user. That is a second Eddy, which runs
// the query without its optimizer, and under the tag "full" also PostgreSQL.
func TestRandomPoliciesAgree(t *testing.T) {
	for seed := *policySeed; seed < *policySeed+*policyRounds; seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			harness.OnEachServer(t, func(t *testing.T, oracle harness.Endpoint) { tryPolicies(t, seed, oracle) })
		})
	}
}

func tryPolicies(t *testing.T, seed uint64, oracle harness.Endpoint) {
	g := policyGenerator{rand.New(rand.NewPCG(seed, 0))}
	eddy := harness.StartEddy(t)
	admins := []*harness.Conn{eddy.Connect(t), oracle.Connect(t)}
	var history []string
	commit := func(sql string) {
		history = append(history, sql)
		for _, admin := range admins {
			admin.MustExec(sql)
		}
	}
	commit("CREATE ROLE policy_user; CREATE ROLE policy_lead;" + trackerSchema)
	defer commit("DROP OWNED BY policy_user, policy_lead; DROP ROLE policy_user, policy_lead")
	for _, table := range []string{"issues", "comments", "members"} {
		commit(g.policy(table, 0))
	}
	for range 40 {
		commit(g.pick(randomWrites))
	}
	queries := []string{g.pick(userQueries), g.pick(userQueries), g.pick(userQueries), g.pick(userQueries)}
	var watchers []*watcher
	for user := range 6 {
		role := g.pick([]string{"policy_user", "policy_user", "policy_lead"})
		identity := fmt.Sprintf(`SET ROLE %s; SET request.jwt.claims = '{"sub": "%d", "team": %d}'`, role, user, user%2)
		w := &watcher{identity: identity, live: eddy.Connect(t), oracle: oracle.Connect(t), results: map[string]*liveResult{}}
		w.live.MustExec(identity)
		w.oracle.MustExec(identity + "; SET eddy.rewrites = off")
		for _, query := range queries {
			w.results[query] = &liveResult{id: w.live.Value("SUBSCRIBE " + query)}
		}
		watchers = append(watchers, w)
	}
	compared := 0
	for range 60 {
		commit(g.commit())
		for _, w := range watchers {
			compared += w.check(t, history)
		}
	}
	t.Logf("%d rows compared", compared)
}
