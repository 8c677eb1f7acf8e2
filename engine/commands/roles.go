package commands

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/subscriptions/live"
)

// DropRoles finishes a DROP ROLE: it removes what runs in the roles' names, which is not in the catalog.
func DropRoles(c *Call, statement *plan.DropRoles) error {
	for _, role := range statement.Roles {
		if err := dropOwnedBy(c, role, true); err != nil {
			return err
		}
	}
	return nil
}

// DropOwned does the same for a DROP OWNED.
func DropOwned(c *Call, statement *plan.DropOwned) error {
	for _, role := range statement.Roles {
		if err := dropOwnedBy(c, role, false); err != nil {
			return err
		}
	}
	return nil
}

// dropOwnedBy acts in all databases if the role itself is dropped, and otherwise in the current one.
func dropOwnedBy(c *Call, role *schema.Role, dropsRole bool) error {
	tasks := unscheduleTasksOf
	if dropsRole {
		tasks = checkOwnsNoTask
	}
	if err := tasks(c, role); err != nil {
		return err
	}
	isDropped := func(owner live.Owner) bool {
		return owner.Role == role.ID && (dropsRole || owner.Database == c.database())
	}
	if err := c.Subscriptions.DropWhere(c.ctx(), c.Tx.Tx, isDropped); err != nil {
		return err
	}
	return Publications(c).DropEmpty(role.ID, dropsRole)
}

func unscheduleTasksOf(c *Call, role *schema.Role) error {
	tasks, err := c.Scheduler.TasksOf(c.Tx.Tx, role.ID)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if task.Database != c.database() {
			continue
		}
		if err := c.Scheduler.Unschedule(c.ctx(), c.Tx.Tx, c.rights(), c.database(), task.Name); err != nil {
			return err
		}
	}
	return nil
}

func checkOwnsNoTask(c *Call, role *schema.Role) error {
	tasks, err := c.Scheduler.TasksOf(c.Tx.Tx, role.ID)
	if err != nil || len(tasks) == 0 {
		return err
	}
	var lines []string
	for _, task := range tasks {
		if task.Database == c.database() {
			lines = append(lines, "owner of task "+task.Name)
		} else {
			database := c.Tx.LatestCatalog().Object(task.Database)
			lines = append(lines, "owner of a task in database "+database.Head().Name.Name)
		}
	}
	return role.StillNeeded(strings.Join(slices.Compact(lines), "\n"))
}
