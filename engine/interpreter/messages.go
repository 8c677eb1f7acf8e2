package interpreter

import (
	"cmp"
	"strings"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var severities = map[plpgsql.Level]settings.Severity{
	"debug": settings.Debug, "log": settings.Log, "info": settings.Info, "notice": settings.Notice, "warning": settings.Warning,
}

// notify sends a message that does not fail the statement.
func (r *run) notify(severity settings.Severity, message *sqlerr.Error) error {
	return r.call.Host().Notice(severity, r.call.Traced(message))
}

func (r *run) raise(statement *plpgsql.Raise) error {
	if statement.Condition == "" && statement.Format == nil && statement.Options == nil {
		if r.handling == nil {
			return sqlerr.New(sqlerr.NoActiveHandler, "RAISE without parameters cannot be used outside an exception handler")
		}
		return r.handling
	}
	parts, err := r.raisedParts(statement)
	if err != nil {
		return err
	}
	e := &sqlerr.Error{
		Detail: parts["DETAIL"], Hint: parts["HINT"],
		Schema: parts["SCHEMA"], Table: parts["TABLE"], Column: parts["COLUMN"], Constraint: parts["CONSTRAINT"],
		DataType: parts["DATATYPE"],
	}
	e.Code, err = raisedCode(statement.Level, parts)
	if err != nil {
		return err
	}
	var hasMessage bool
	e.Message, hasMessage = parts["MESSAGE"]
	if !hasMessage {
		e.Message = cmp.Or(parts["ERRCODE"], string(e.Code))
	}
	if statement.Level == plpgsql.Exception {
		return r.call.Traced(e)
	}
	return r.notify(severities[statement.Level], e)
}

// raisedParts evaluates all that a RAISE says, by the names of the options.
func (r *run) raisedParts(statement *plpgsql.Raise) (parts map[string]string, err error) {
	parts = map[string]string{}
	if statement.Condition != "" {
		parts["ERRCODE"] = statement.Condition
	}
	if statement.Format != nil {
		parts["MESSAGE"], err = r.format(statement)
		if err != nil {
			return nil, err
		}
	}
	for _, option := range statement.Options {
		text, isNull, err := r.written(option.Value)
		_, repeated := parts[option.Name]
		switch {
		case err != nil:
			return nil, err
		case isNull:
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "RAISE statement option cannot be null")
		case repeated:
			return nil, sqlerr.New(sqlerr.SyntaxError, "RAISE option already specified: %s", option.Name)
		}
		parts[option.Name] = text
	}
	return parts, nil
}

func raisedCode(level plpgsql.Level, parts map[string]string) (code sqlerr.Code, err error) {
	code = sqlerr.SuccessfulCompletion
	if condition, isGiven := parts["ERRCODE"]; isGiven {
		code, err = plpgsql.CodeOf(condition)
	}
	switch {
	case code != sqlerr.SuccessfulCompletion:
	case level == plpgsql.Exception:
		code = sqlerr.RaiseException
	case level == "warning":
		code = sqlerr.Warning
	}
	return code, err
}

// maxMessage bounds the bytes that the arguments of a RAISE add to its message.
const maxMessage = 64 << 20

func (r *run) format(statement *plpgsql.Raise) (string, error) {
	var message strings.Builder
	message.WriteString(statement.Format[0])
	for i, argument := range statement.Arguments {
		text, isNull, err := r.written(argument)
		if err != nil {
			return "", err
		}
		if isNull {
			text = "<NULL>"
		}
		if message.Len()+len(text) > maxMessage {
			return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "message is longer than %d MiB", maxMessage>>20)
		}
		message.WriteString(text)
		message.WriteString(statement.Format[i+1])
	}
	return message.String(), nil
}

func (r *run) assert(statement *plpgsql.Assert) error {
	if !r.call.Host().Settings().PLpgSQL.CheckAsserts {
		return nil
	}
	if holds, err := r.holds(statement.Condition); holds || err != nil {
		return err
	}
	message := "assertion failed"
	if statement.Message != nil {
		text, isNull, err := r.written(statement.Message)
		if err != nil {
			return err
		}
		if !isNull {
			message = text
		}
	}
	return sqlerr.New(sqlerr.AssertFailure, "%s", message)
}

func (r *run) diagnostics(statement *plpgsql.Diagnostics) error {
	if statement.Stacked && r.handling == nil {
		return sqlerr.New(sqlerr.NoActiveHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler")
	}
	for i, item := range statement.Items {
		if err := r.assignTo(statement.Targets[i], r.diagnostic(item)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) diagnostic(item string) spi.Datum {
	switch item {
	case "ROW_COUNT":
		return spi.Datum{Value: types.NewInt(r.rowCount), Type: types.Int8}
	case "PG_CONTEXT":
		return spi.Datum{Value: types.NewString(r.call.Stack()), Type: types.Text}
	}
	e := r.handling
	texts := map[string]string{
		"RETURNED_SQLSTATE": string(e.Code), "MESSAGE_TEXT": e.Message,
		"PG_EXCEPTION_DETAIL": e.Detail, "PG_EXCEPTION_HINT": e.Hint, "PG_EXCEPTION_CONTEXT": e.Context,
		"SCHEMA_NAME": e.Schema, "TABLE_NAME": e.Table, "COLUMN_NAME": e.Column,
		"CONSTRAINT_NAME": e.Constraint, "PG_DATATYPE_NAME": e.DataType,
	}
	return spi.Datum{Value: types.NewString(texts[item]), Type: types.Text}
}
