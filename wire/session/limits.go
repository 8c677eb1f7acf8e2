package session

import (
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The limits on what one session keeps. The unnamed statement and portal do not count,
// so a session at its limit can still send what makes room.
const (
	MaxPreparedStatements = 50_000
	// MaxPreparedBytes bounds the statements' names and texts together.
	MaxPreparedBytes = parser.MaxQueryBytes
	// MaxPortals counts cursors too.
	MaxPortals = 10_000
	// MaxPortalBytes bounds the portals' names, texts and arguments and the cursors' rows together.
	MaxPortalBytes = executor.MaxQueryMemory
	// MaxSavepoints bounds those in force in a transaction.
	MaxSavepoints = 100_000
)

var (
	errTooManyStatements = sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d prepared statements", MaxPreparedStatements).
				WithHint("Use DEALLOCATE, or a smaller statement cache in the driver.")
	errStatementsTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "a session's prepared statements can have at most %d MiB of text", MaxPreparedBytes>>20).
				WithHint("Use DEALLOCATE, or a smaller statement cache in the driver.")
	errTooManyPortals = sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d open cursors and portals", MaxPortals).
				WithHint("Close those that are no longer read.")
	errPortalsTooLarge   = sqlerr.New(sqlerr.OutOfMemory, "a session's cursors and portals hold more than %d MiB", MaxPortalBytes>>20)
	errTooManySavepoints = sqlerr.New(sqlerr.ProgramLimitExceeded, "a transaction can have at most %d savepoints", MaxSavepoints).
				WithHint("Use RELEASE SAVEPOINT on those that are no longer needed.")
)

// usage is how much of a limit on number and one on size is taken.
type usage struct{ count, bytes int }

// keepStatement stores a statement under a name that is free.
func (s *Session) keepStatement(name string, p *Prepared) error {
	if name != "" {
		more := usage{s.statementUsage.count + 1, s.statementUsage.bytes + len(name) + len(p.SQL)}
		if more.count > MaxPreparedStatements {
			return errTooManyStatements
		} else if more.bytes > MaxPreparedBytes {
			return errStatementsTooLong
		}
		s.statementUsage = more
	}
	s.statements[name] = p
	return nil
}

// CloseStatement drops a prepared statement, if there is one.
func (s *Session) CloseStatement(name string) {
	if p := s.statements[name]; p != nil && name != "" {
		s.statementUsage = usage{s.statementUsage.count - 1, s.statementUsage.bytes - len(name) - len(p.SQL)}
	}
	delete(s.statements, name)
}

// keepPortal stores a portal under a name that is free.
func (s *Session) keepPortal(name string, p *Portal) error {
	if name != "" {
		p.size = len(name) + len(p.SQL) + footprint(p.params)
		more := usage{s.portalUsage.count + 1, s.portalUsage.bytes + p.size}
		if more.count > MaxPortals {
			return errTooManyPortals
		} else if more.bytes > MaxPortalBytes {
			return errPortalsTooLarge
		}
		s.portalUsage = more
	}
	s.portals[name] = p
	return nil
}

// ClosePortal drops a portal, if there is one.
func (s *Session) ClosePortal(name string) {
	p := s.portals[name]
	if p == nil {
		return
	}
	p.release()
	if name != "" {
		s.portalUsage = usage{s.portalUsage.count - 1, s.portalUsage.bytes - p.size}
	}
	delete(s.portals, name)
}

// growCursor accounts for rows that a cursor has read, or with a negative size has forgotten.
func (s *Session) growCursor(c *cursor, bytes int) error {
	c.size, c.portal.size = c.size+bytes, c.portal.size+bytes
	if s.portalUsage.bytes += bytes; s.portalUsage.bytes > MaxPortalBytes {
		return errPortalsTooLarge
	}
	return nil
}

func footprint(values []types.Value) (bytes int) {
	for _, v := range values {
		bytes += v.Footprint()
	}
	return bytes
}
