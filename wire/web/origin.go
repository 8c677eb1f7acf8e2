package web

import (
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions"
)

// origin implements subscriptions.Origin.
type origin struct {
	session *webSession
	request subscribeRequest
}

func (o *origin) Release() { o.session.user.releaseSubscription() }

func (o *origin) Define() (*subscriptions.Definition, error) {
	defer o.session.ShowIdle()
	define := o.defineWatch
	if o.request.Function == "" {
		define = o.defineSQL
	}
	written, err := define(nil)
	if err != nil || o.request.Sort == nil {
		return written, err
	}
	if written.RowLevel() {
		return nil, sqlerr.Unsupported("sorting change events")
	}
	order, err := sorted(&written.Query, o.request.Sort)
	if err != nil {
		return nil, err
	}
	d, err := define(order)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced() // the client has not seen this text
	}
	return d, nil
}

// defineWatch defines a subscription to a function, in another order unless that is nil.
func (o *origin) defineWatch(order *ordering) (*subscriptions.Definition, error) {
	options, err := o.request.options()
	if err != nil {
		return nil, err
	}
	if order == nil {
		order = &ordering{}
	}
	d, err := o.session.DefineWatch(o.request.Invocation, "SUBSCRIBE "+options+" "+order.before, order.after)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced()
	}
	return d, nil
}

// defineSQL does the same for a query or tables.
func (o *origin) defineSQL(order *ordering) (*subscriptions.Definition, error) {
	if err := o.session.socket.admission.admitSQL(); err != nil {
		return nil, err
	}
	request := o.request
	if order != nil {
		request.Query = order.before + order.query + order.after
	}
	statement, err := request.statement()
	if err != nil {
		return nil, err
	}
	o.session.ShowActive(statement)
	d, err := o.session.Define(statement, request.arguments())
	if err != nil {
		return nil, request.place(err, statement)
	}
	if d.RowLevel() && request.Query != "" {
		return nil, sqlerr.Unsupported("subscribing to anything but a SELECT")
	}
	return d, nil
}
