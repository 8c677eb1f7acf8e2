package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/api"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// subscribeRequest asks for one subscription, in either protocol.
type subscribeRequest struct {
	api.Invocation
	Query  string   `json:"query"`
	Params []scalar `json:"params"`
	Tables []string `json:"tables"`
	After  scalar   `json:"after"`
	// Sort is the number of a column by which to order the query's rows, negated for a descending order.
	Sort scalar `json:"sort"`
	// These are the options of SUBSCRIBE.
	Format    scalar `json:"format"`
	Numbers   scalar `json:"numbers"`
	Snapshot  scalar `json:"snapshot"`
	Tick      scalar `json:"tick"`
	Positions scalar `json:"positions"`
}

// scalar is a value as SQL takes it in text, or nil for null. Any JSON but a string stands for itself, digit for digit.
type scalar []byte

func (s *scalar) UnmarshalJSON(data []byte) (err error) {
	switch text := ""; data[0] {
	case 'n':
		*s = nil
	case '"':
		err = json.Unmarshal(data, &text)
		*s = scalar(text)
	default:
		*s = bytes.Clone(data)
	}
	return err
}

// check refuses a request that does not name exactly one thing to follow.
func (r *subscribeRequest) check() error {
	subjects := 0
	for _, given := range []bool{r.Function != "", r.Query != "", len(r.Tables) > 0} {
		if given {
			subjects++
		}
	}
	switch {
	case subjects != 1:
		return errMalformed("a subscription needs either a function, a query or tables")
	case r.Function != "" && r.Params != nil:
		return errMalformed("a function takes args, and not params")
	case r.Function == "" && r.Args != nil:
		return errMalformed("args are only for a function")
	}
	return nil
}

// options returns those of the SUBSCRIBE, in parentheses. There is always one, so that a query cannot pass for them.
func (r *subscribeRequest) options() (string, error) {
	if r.Numbers == nil {
		r.Numbers = scalar("json")
	}
	var options []string
	for _, o := range []struct {
		name  string
		value scalar
	}{{"numbers", r.Numbers}, {"format", r.Format}, {"snapshot", r.Snapshot}, {"tick", r.Tick}, {"positions", r.Positions}} {
		if o.value != nil {
			options = append(options, o.name+" = "+parser.QuoteLiteral(string(o.value)))
		}
	}
	list := "(" + strings.Join(options, ", ") + ")"
	return list, types.CheckText(list)
}

// statement returns the SUBSCRIBE of a query, with which it ends, or of tables.
func (r *subscribeRequest) statement() (string, error) {
	options, err := r.options()
	if err != nil {
		return "", err
	}
	var tables []string
	for _, table := range r.Tables {
		parts, err := parser.SplitIdentifiers(table, '.')
		if err != nil || len(parts) == 0 || len(parts) > 2 {
			return "", sqlerr.New(sqlerr.InvalidName, "\"%s\" is not the name of a table", table)
		}
		for i, part := range parts {
			parts[i] = parser.QuoteIdentifier(part)
		}
		tables = append(tables, strings.Join(parts, "."))
	}
	subject := r.Query
	if tables != nil {
		subject = "TO " + strings.Join(tables, ", ")
	}
	sql := "SUBSCRIBE " + options + " " + subject
	return sql, types.CheckText(sql)
}

func (r *subscribeRequest) arguments() []engine.Argument {
	arguments := make([]engine.Argument, len(r.Params))
	for i, param := range r.Params {
		arguments[i].Data = param
	}
	return arguments
}

// place turns an error's position in the statement into a count of Query's characters, or drops it.
func (r *subscribeRequest) place(err error, statement string) error {
	e := *sqlerr.From(err)
	offset := e.Position - 1 - (len(statement) - len(r.Query))
	e.Position = 0
	if r.Query != "" && 0 <= offset && offset <= len(r.Query) {
		e.Position = utf8.RuneCountInString(r.Query[:offset]) + 1
	}
	return &e
}

// resumesAfter reads a seq or what formatPlace has written. It returns nil for a reader that starts afresh.
func (r *subscribeRequest) resumesAfter() (*changelog.ResumePoint, error) {
	if len(r.After) == 0 {
		return nil, nil
	}
	eventText, commitText, both := strings.Cut(string(r.After), "-")
	event, err := strconv.ParseUint(eventText, 10, 63)
	var commit uint64
	if err == nil && both {
		commit, err = strconv.ParseUint(commitText, 10, 63)
	}
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot resume after \"%s\"", r.After).
			WithHint("Give the last seq or event id that was received.")
	}
	return &changelog.ResumePoint{Event: int64(event), Commit: int64(commit)}, nil
}

func formatPlace(p changelog.ResumePoint) string {
	if p.Commit == 0 {
		return strconv.FormatInt(p.Event, 10)
	}
	return fmt.Sprintf("%d-%d", p.Event, p.Commit)
}

// readJSON reads all of a message, and refuses one over a limit or with a field that into lacks. An empty one is no error.
func readJSON(from io.Reader, limit int64, into any) error {
	data, err := io.ReadAll(io.LimitReader(from, limit+1))
	if err != nil || len(data) == 0 {
		return err
	}
	if int64(len(data)) > limit {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the message is longer than %d bytes", limit)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return errMalformed("invalid message: %v", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errMalformed("invalid message: more follows its JSON object")
	}
	return nil
}
