package interpreter

import (
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// evaluate returns the value of an expression.
func (r *run) evaluate(sql *plpgsql.SQL) (spi.Datum, error) {
	s := r.statement(sql)
	d, err := r.call.Evaluate(s)
	if len(r.owned) > 0 {
		r.disown(s.Shares)
	}
	return d, err
}

// evaluateAs is evaluate for a value that is then converted.
func (r *run) evaluateAs(sql *plpgsql.SQL, to *spi.Target) (types.Value, error) {
	d, err := r.evaluate(sql)
	if err != nil {
		return types.Null, err
	}
	return r.call.Convert(d, to)
}

// holds reports whether a condition is true.
func (r *run) holds(condition *plpgsql.SQL) (bool, error) {
	d, err := r.evaluate(condition)
	if err == nil && d.Type != types.Bool {
		d.Value, err = r.call.Convert(d, r.boolean)
	}
	return err == nil && d.Bool(), err
}

// number evaluates an integer, and fails with a message if it is NULL.
func (r *run) number(sql *plpgsql.SQL, ifNull string) (int64, error) {
	v, err := r.evaluateAs(sql, r.integer)
	if err == nil && v.IsNull() {
		err = sqlerr.New(sqlerr.NullValueNotAllowed, "%s", ifNull)
	}
	return v.Int(), err
}

// written evaluates an expression as its type writes it out, which is not always as it is cast to text.
func (r *run) written(sql *plpgsql.SQL) (text string, isNull bool, err error) {
	d, err := r.evaluate(sql)
	if err != nil || d.IsNull() {
		return "", true, err
	}
	return d.Type.Text(&r.call.Host().Context().Env, d.Value), false, nil
}
