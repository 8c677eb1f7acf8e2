package parser

import "sync"

// ownStatement is one of the statements that Eddy adds to PostgreSQL's.
type ownStatement struct {
	// opening is the tokens that it starts with, and no statement of
	// PostgreSQL's does. That is why no word has to be reserved.
	opening []string
	// needsMore is set where the opening alone is PostgreSQL's.
	needsMore bool
	// parse reads what follows the opening.
	parse func(*cursor) Tree
}

// Backup is BACKUP.
type Backup struct{}

func (*Backup) tree() {}

// DropNode is DROP NODE.
type DropNode struct {
	ID       Arg
	IfExists bool
}

func (*DropNode) tree() {}

func parseDropNode(c *cursor) Tree {
	ifExists := c.accept("if", "exists")
	return &DropNode{IfExists: ifExists, ID: c.stringArg()}
}

// ownStatements is filled on first use. An initializer would refer to itself, as a subscription's query is looked up in it.
var (
	ownStatements     []ownStatement
	ownStatementsOnce sync.Once
)

func listOwnStatements() {
	ownStatements = []ownStatement{
		{opening: []string{"subscribe"}, parse: func(c *cursor) Tree { return parseSubscribe(c, false) }},
		{opening: []string{"explain", "subscribe"}, parse: func(c *cursor) Tree { return parseSubscribe(c, true) }},
		{opening: []string{"fetch", "subscription"}, needsMore: true, parse: parseFetchSubscription},
		{opening: []string{"unsubscribe"}, parse: parseUnsubscribe},
		{opening: []string{"schedule"}, parse: parseSchedule},
		{opening: []string{"alter", "schedule"}, parse: parseAlterSchedule},
		{opening: []string{"unschedule"}, parse: parseUnschedule},
		{opening: []string{"copy", "(", "subscribe"}, parse: parseCopySubscribe},
		{opening: []string{"enable", "cdc"}, parse: parseSwitchCapture(true)},
		{opening: []string{"disable", "cdc"}, parse: parseSwitchCapture(false)},
		{opening: []string{"create", "sink"}, parse: parseCreateSink},
		{opening: []string{"alter", "sink"}, parse: parseAlterSink},
		{opening: []string{"drop", "sink"}, parse: parseDropSink},
		{opening: []string{"drop", "node"}, parse: parseDropNode},
		{opening: []string{"backup"}, parse: func(*cursor) Tree { return &Backup{} }},
	}
}

// recognize returns nil for a statement in PostgreSQL's grammar.
func recognize(text string) *ownStatement {
	ownStatementsOnce.Do(listOwnStatements)
	start := newCursor(text)
	for i := range ownStatements {
		own := &ownStatements[i]
		if !start.tok.is(own.opening[0]) {
			continue
		}
		if c := start; c.accept(own.opening...) && (!own.needsMore || !c.atEnd()) {
			return own
		}
	}
	return nil
}

func (own *ownStatement) parseStatement(text string) (Tree, error) {
	c := newCursor(text)
	c.expect(own.opening...)
	tree := own.parse(&c)
	if !c.atEnd() {
		c.unexpected()
	}
	if c.err != nil {
		return nil, c.err
	}
	return tree, nil
}
