package commands

import (
	"context"
	"fmt"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/publications"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/subscriptions/sinks"
)

// Services are the parts of a server on which commands act.
type Services struct {
	Store         *storage.Store
	Node          *cluster.Node // nil outside a cluster
	Processes     *activity.Registry
	Subscriptions *subscriptions.Registry
	Logs          *changelog.Logs
	Sinks         *sinks.Service
	Scheduler     *scheduler.Scheduler
}

// Output is where a command's result goes.
type Output interface {
	// Describe gives the columns of a result that the plan does not describe.
	Describe([]plan.ResultColumn) error
	// StartCopy has the rows that follow sent as the data of a COPY.
	StartCopyOut(*copyformat.Format) error
	// Row must not keep the slice.
	Row([]types.Value) error
	Flush() error
	Notice(settings.Severity, *sqlerr.Error)
	// AwaitChanges is called before a fetch first waits, and its result when the wait is over.
	AwaitChanges() (done func())
}

// Call is one run of a command.
type Call struct {
	*Services
	Executor *executor.Executor
	Tx       *txn.Transaction
	Settings *settings.Values
	Identity settings.Identity
	// Program has been planned for Request, and Inputs give its clauses their values.
	Request *planner.Request
	Program *executor.Program
	Inputs  executor.Inputs
	Output  Output
	// PublicationNames is the session's.
	PublicationNames *publications.NameIndex
}

func (c *Call) ctx() context.Context { return c.Inputs.Context.Cancel }

func (c *Call) env() *types.Env { return &c.Inputs.Context.Env }

func (c *Call) database() schema.ID { return c.Request.Database }

func (c *Call) rights() *schema.Rights { return c.Identity.Rights }

// owner returns whose subscriptions the call makes and sees.
func (c *Call) owner() live.Owner { return live.Owner{Database: c.database(), Role: c.Settings.Role} }

// Run carries out the call's statement, and returns the number of rows for its command tag.
func Run(c *Call) (count int64, err error) {
	switch statement := c.Program.Statement.(type) {
	case *plan.Fetch:
		return fetch(c, statement)
	case *plan.Subscribe:
		err = subscribe(c, statement)
	case *plan.Unsubscribe:
		err = unsubscribe(c, statement)
	case *plan.SwitchCapture:
		err = switchCapture(c, statement)
	case *plan.Schedule:
		err = schedule(c, statement)
	case *plan.AlterSchedule:
		err = alterSchedule(c, statement)
	case *plan.Unschedule:
		err = unschedule(c, statement)
	case *plan.CreateSink:
		err = createSink(c, statement)
	case *plan.AlterSink:
		err = alterSink(c, statement)
	case *plan.DropSink:
		err = dropSink(c, statement)
	case *plan.CreatePublication:
		err = Publications(c).Create(statement.Name)
	case *plan.SetPublicationOwner:
		err = Publications(c).SetOwner(statement.Name, statement.Owner)
	case *plan.DefinePublication:
		err = Publications(c).Define(statement.Name, statement.Definition)
	case *plan.DropPublications:
		err = dropPublications(c, statement)
	case *plan.CreateDatabase:
		err = createDatabase(c, statement)
	case *plan.DropDatabase:
		err = dropDatabase(c, statement)
	case *plan.DropNode:
		err = dropNode(c, statement)
	case *plan.Backup:
		err = backup(c)
	default:
		err = fmt.Errorf("cannot run a %T", statement)
	}
	return 0, err
}

// skipMissing turns the error that something does not exist into a notice, for IF EXISTS.
func (c *Call) skipMissing(ifExists bool, err error) error {
	if !ifExists || !sqlerr.Is(err, sqlerr.UndefinedObject) {
		return err
	}
	c.noteSkipped(err)
	return nil
}

func (c *Call) noteSkipped(cause error) {
	c.Output.Notice(settings.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", cause))
}

// requireSuperuser refuses any other role to do something.
func (c *Call) requireSuperuser(action string) error {
	if !c.rights().Superuser {
		return sqlerr.Denied("must be superuser to %s", action)
	}
	return nil
}
