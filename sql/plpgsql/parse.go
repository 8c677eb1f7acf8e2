package plpgsql

import (
	"strconv"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Limits on one body.
const (
	// MaxNesting bounds statements within statements.
	MaxNesting = 200
	// MaxVariables bounds the variables, each of which every call makes room for.
	MaxVariables = 10_000
)

// Signature is a routine with the types that one call gives it.
type Signature struct {
	Routine    *schema.Routine
	Parameters []schema.ValueType
	Result     schema.ValueType
}

// Options steer Parse.
type Options struct {
	// Conflict is error, use_variable or use_column.
	Conflict          string
	PrintStrictParams bool
	// CheckSyntax has all the SQL in the body parsed too.
	CheckSyntax bool
	// WarnOfShadowing and RefuseShadowing are about a variable with the name of an outer one.
	WarnOfShadowing, RefuseShadowing bool
}

// Conflicts are the values of Options.Conflict.
var Conflicts = []string{"error", "use_variable", "use_column"}

// Types finds the types in declarations. An error's position is in the text that it is given.
type Types interface {
	// Named returns the type that SQL spells so.
	Named(text string) (schema.ValueType, error)
	// OfColumn returns name%TYPE, and OfRow name%ROWTYPE.
	OfColumn(name []string) (schema.ValueType, error)
	OfRow(name []string) (schema.ValueType, error)
	// Collation returns the collation of a name, if a type can have it.
	Collation(name []string, t *types.Type) (types.Collation, error)
}

// TriggerVariables are what a trigger's function finds declared, in order of slot.
var TriggerVariables = []types.Field{
	types.NewField("new", types.AnyRecord),
	types.NewField("old", types.AnyRecord),
	types.NewField("tg_name", types.Name),
	types.NewField("tg_when", types.Text),
	types.NewField("tg_level", types.Text),
	types.NewField("tg_op", types.Text),
	types.NewField("tg_relid", types.OID),
	types.NewField("tg_relname", types.Name),
	types.NewField("tg_table_name", types.Name),
	types.NewField("tg_table_schema", types.Name),
	types.NewField("tg_nargs", types.Int4),
	types.NewField("tg_argv", types.Text.Array),
}

// bodyParser parses one body.
type bodyParser struct {
	reader
	signature Signature
	types     Types
	function  *Function
	names     Names
	// depth counts the statements that are open, and endings those so far that can end a transaction.
	depth, endings int
}

// Parse parses a routine's body. An error's position is in the body. With an error, line says how far it got.
func Parse(signature Signature, catalog Types, options Options) (f *Function, line int, err error) {
	p := &bodyParser{signature: signature, types: catalog, function: &Function{Options: options}}
	if err := p.parse(); err != nil {
		if p.tokens == nil {
			return nil, 1, err
		}
		p.position = max(p.position-1, 0)
		return nil, p.line(), err
	}
	return p.function, 0, nil
}

func (p *bodyParser) parse() (err error) {
	defer sqlerr.Catch(&err)
	p.reader = newReader(p.signature.Routine.Body)
	p.openScope(p.signature.Routine.Name.Name, false)
	p.declareParameters()
	if p.signature.Result.Type == types.Trigger {
		p.function.Trigger = len(p.function.Variables)
		for _, field := range TriggerVariables {
			p.declare(field.Name, field.Type.Type)
		}
	}
	p.function.Found = p.declare("found", types.Bool)
	p.function.Part = p.declare("\x00part", types.Any)
	for p.accept("#") {
		p.directive()
	}
	p.function.Body = p.block(p.optionalLabel())
	p.accept(";")
	if !p.peek().AtEnd() {
		p.fail("syntax error")
	}
	return nil
}

func (p *bodyParser) declareParameters() {
	routine := p.signature.Routine
	for i, parameter := range routine.Parameters {
		number := "$" + strconv.Itoa(i+1)
		v := p.newVariable(number, p.signature.Parameters[i])
		p.addName(number, v)
		if parameter.Mode.IsOutput() {
			p.function.Outputs = append(p.function.Outputs, v)
		}
		if parameter.Name == "" {
			continue
		}
		if _, taken := p.names.scope.names[parameter.Name]; taken {
			sqlerr.Abort(sqlerr.New(sqlerr.InvalidFunctionDefinition, "parameter name \"%s\" used more than once", parameter.Name))
		}
		v.Name = parameter.Name
		p.addName(v.Name, v)
	}
	if routine.Result.Type.Family() != nil && p.function.Outputs == nil {
		p.declare("$0", p.signature.Result.Type)
	}
}

// directive reads what follows a # at the start of a body.
func (p *bodyParser) directive() {
	switch {
	case p.accept("variable_conflict"):
		if !p.at(Conflicts...) {
			p.fail("syntax error")
		}
		p.function.Conflict = p.advance().Name()
	case p.accept("print_strict_params"):
		value := p.name()
		if value != "on" && value != "off" {
			sqlerr.Abort(sqlerr.New(sqlerr.InternalError, "unrecognized print_strict_params option %s", value))
		}
		p.function.PrintStrictParams = value == "on"
	case p.at("option") && p.ahead(1).Is("dump"):
		sqlerr.Abort(sqlerr.Unsupported("#option dump").At(p.peek().Start()))
	default:
		p.fail("syntax error")
	}
}

// optionalLabel reads <<label>>, or returns "".
func (p *bodyParser) optionalLabel() string {
	if !p.accept("<<") {
		return ""
	}
	label := p.name()
	p.expect(">>")
	return label
}

// endLabel reads the label that may follow an END.
func (p *bodyParser) endLabel(label string) {
	if !p.atName() {
		return
	}
	tok := p.advance()
	switch {
	case label == "":
		refuse(tok, sqlerr.SyntaxError, "end label \"%s\" specified for unlabeled block", tok.Name())
	case label != tok.Name():
		refuse(tok, sqlerr.SyntaxError, "end label \"%s\" differs from block's label \"%s\"", tok.Name(), label)
	}
}

func (p *bodyParser) block(label string) Statement {
	block := &Block{Scope: p.openScope(label, false)}
	if p.at("declare") {
		block.Variables = p.declarations()
	}
	statement := Statement{Line: p.line(), Name: "statement block", Action: block}
	p.expect("begin")
	block.Body = p.statements()
	if p.accept("exception") {
		p.handlers(block)
	}
	p.expect("end")
	p.endLabel(label)
	p.closeScope()
	return statement
}

func (p *bodyParser) handlers(block *Block) {
	p.openScope("", false)
	block.State = p.declare("sqlstate", types.Text)
	block.Message = p.declare("sqlerrm", types.Text)
	block.State.Constant = true
	block.Message.Constant = true
	for more := true; more; more = p.at("when") {
		p.expect("when")
		var conditions []sqlerr.Code
		for more := true; more; more = p.accept("or") {
			conditions = append(conditions, p.handledCondition()...)
		}
		p.expect("then")
		block.Handlers = append(block.Handlers, Handler{Conditions: conditions, Body: p.statements()})
	}
	p.closeScope()
}

func (p *bodyParser) handledCondition() []sqlerr.Code {
	switch name := p.name(); name {
	case "sqlstate":
		return []sqlerr.Code{sqlerr.Code(p.sqlState())}
	case "others":
		return []sqlerr.Code{others}
	default:
		return must(codesNamed(name))
	}
}

// sqlState reads the string that follows the word SQLSTATE.
func (p *bodyParser) sqlState() string {
	if !p.peek().IsString() {
		p.fail("syntax error")
	}
	state := must(p.peek().StringValue())
	if !isSQLState(state) {
		p.fail("invalid SQLSTATE code")
	}
	p.advance()
	return state
}
