package deparse

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func (w *Writer) call(node *pg.Node) string {
	call, names := node.GetFuncCall(), node.GetFuncCall().Funcname
	if noted, ok := w.Calls[names[len(names)-1]]; ok {
		name, args := w.storedCall(noted, call)
		return w.application(name, args, call)
	}
	if len(names) == 2 && (word(names[0]) == schema.PGCatalog || !schema.IsSystem(word(names[0]))) { // the latter is an extension's
		names = names[1:]
	}
	name := join(names, ".", word)
	args, function := w.arguments(name, call)
	if sequence, ok := w.sequenceOf(name, node); ok {
		args[0] = w.constant(sequence, plain(types.RegClass))
	}
	if call.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		if text := w.keywordSyntax(name, call, args); text != "" {
			return text
		}
	}
	if call.FuncVariadic {
		args[len(args)-1].text = "VARIADIC " + args[len(args)-1].text
	}
	qualifier := when(len(names) == 1 && function.Args != nil && w.isHidden(name, function.Args), schema.PGCatalog+".")
	if function.Extension != "" {
		qualifier = w.Context.ExtensionQualifier(function.Extension)
	}
	return w.application(qualifier+join(names, ".", quotedWord), args, call)
}

// application writes a call whose name and arguments have been written.
func (w *Writer) application(name string, args []phrase, call *pg.FuncCall) string {
	text := name + "(" + when(call.AggStar, "*") + when(call.AggDistinct, "DISTINCT ") +
		join(args, ", ", func(p phrase) string { return p.text })
	switch order := w.sortKeys(call.AggOrder, w.key); {
	case call.AggWithinGroup:
		text += ") WITHIN GROUP (ORDER BY " + order + ")"
	default:
		text += when(order != "", " ORDER BY "+order) + ")"
	}
	return text + w.aggregateClauses(call.AggFilter, call.Over)
}

// aggregateClauses writes FILTER and OVER, either of which may be nil.
func (w *Writer) aggregateClauses(filter *pg.Node, over *pg.WindowDef) (text string) {
	if filter != nil {
		text = " FILTER (WHERE " + w.condition(filter).text + ")"
	}
	if over != nil && over.Name != "" {
		return text + " OVER " + quote(over.Name)
	}
	if over != nil {
		return text + " OVER " + w.window(over)
	}
	return text
}

// arguments writes those of a built-in function. It also returns the types in which they are passed, if those are known.
func (w *Writer) arguments(name string, call *pg.FuncCall) ([]phrase, *functions.Function) {
	nodes := slices.Clip(call.Args)
	for _, by := range call.AggOrder {
		if call.AggWithinGroup {
			nodes = append(nodes, by.GetSortBy().Node)
		}
	}
	wanted := make([]*types.Type, len(nodes))
	function := new(functions.Function)
	if actual := w.typesOf(nodes...); actual != nil && !call.FuncVariadic {
		if f, err := cmp.Or(w.Functions, functions.Builtin()).Resolve(name, actual); err == nil {
			function = f
			wanted = f.Args
		}
	}
	args := make([]phrase, len(call.Args))
	for i, node := range call.Args {
		decides, _ := function.DecidesResult(i)
		if functions.Builtin().TakesAnyType(name, i) || decides && w.typeOf(node).Domain != 0 && w.typeOf(node).Type == wanted[i] {
			args[i] = w.expr(node)
		} else {
			args[i] = w.converted(node, wanted[i])
		}
	}
	return args, function
}

// sequenceOf returns the OID that the binder has put in place of the name in nextval and its like.
func (w *Writer) sequenceOf(name string, node *pg.Node) (types.Value, bool) {
	e := w.Exprs[node]
	takesSequence := slices.Contains([]string{"nextval", "currval", "setval"}, name)
	if e == nil || !takesSequence || e.Args[0].Op != plan.Const || e.Args[0].Value.IsNull() {
		return types.Null, false
	}
	oid, err := strconv.ParseInt(e.Args[0].Value.Str(), 10, 64)
	return types.NewInt(oid), err == nil
}

// keywordForms has the syntax of the functions that the grammar spells with keywords, by name and number of arguments.
var keywordForms = map[string]string{
	"substring/2": "SUBSTRING(%s FROM %s)", "substring/3": "SUBSTRING(%s FROM %s FOR %s)",
	"overlay/3": "OVERLAY(%s PLACING %s FROM %s)", "overlay/4": "OVERLAY(%s PLACING %s FROM %s FOR %s)",
	"btrim/1": "TRIM(BOTH FROM %s)", "btrim/2": "TRIM(BOTH %[2]s FROM %[1]s)",
	"ltrim/1": "TRIM(LEADING FROM %s)", "ltrim/2": "TRIM(LEADING %[2]s FROM %[1]s)",
	"rtrim/1": "TRIM(TRAILING FROM %s)", "rtrim/2": "TRIM(TRAILING %[2]s FROM %[1]s)",
	"position/2": "POSITION((%[2]s) IN (%[1]s))", "overlaps/4": "((%s, %s) OVERLAPS (%s, %s))", "normalize/1": "NORMALIZE(%s)",
}

// keywordSyntax returns "" for a call that is written like any other.
func (w *Writer) keywordSyntax(name string, call *pg.FuncCall, args []phrase) string {
	key := name + "/" + strconv.Itoa(len(args))
	switch key {
	case "extract/2":
		field := strings.ReplaceAll(quote(call.Args[0].GetAConst().GetSval().GetSval()), `"`, "'")
		return "EXTRACT(" + field + " FROM " + args[1].text + ")"
	case "timezone/2":
		return "(" + w.operand(args[1]) + " AT TIME ZONE " + w.operand(args[0]) + ")"
	}
	format, known := keywordForms[key]
	if !known {
		return ""
	}
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = arg.text
	}
	return fmt.Sprintf(format, texts...)
}

// key writes an expression to sort or group by, so that it cannot be read as a position or a keyword.
func (w *Writer) key(node *pg.Node) string {
	p := w.unconverted(node, plain(types.Text))
	switch t := w.typeOf(node); {
	case node.GetAConst() != nil && nameable(t) && !strings.Contains(p.text, "::"):
		return p.text + "::" + w.typeName(t)
	case node.GetColumnRef() != nil || node.GetAConst() != nil:
		return p.text
	case w.Pretty || node.GetFuncCall() != nil || node.GetTypeCast() != nil && p.form == atom && strings.HasPrefix(p.text, "("):
		return "(" + p.text + ")"
	}
	return p.text
}

func (w *Writer) sortKeys(nodes []*pg.Node, write func(*pg.Node) string) string {
	return join(nodes, ", ", func(node *pg.Node) string {
		by := node.GetSortBy()
		var operator string
		if by.UseOp != nil {
			operator = lastWord(by.UseOp)
		}
		descending := by.SortbyDir == pg.SortByDir_SORTBY_DESC || operator == ">" || operator == "~>~"
		if operator != "" && operator != "<" && operator != ">" {
			nullsFirst := syntax.NullsFirst(by.SortbyNulls, descending)
			return write(by.Node) + " USING " + operator + when(nullsFirst, " NULLS FIRST") + when(!nullsFirst, " NULLS LAST")
		}
		return write(by.Node) + when(descending, " DESC") +
			when(descending && by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_LAST, " NULLS LAST") +
			when(!descending && by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST, " NULLS FIRST")
	})
}

// frameWords has the words of a window's frame in order, each with its bit in the grammar's options.
var frameWords = []struct {
	bit   int32
	words string
}{
	{0x2, "RANGE"}, {0x4, "ROWS"}, {0x8, "GROUPS"}, {frameBetween, "BETWEEN"},
	{0x20, "UNBOUNDED PRECEDING"}, {0x200, "CURRENT ROW"}, {0x800, "start PRECEDING"}, {0x2000, "start FOLLOWING"},
	{0x100, "AND UNBOUNDED FOLLOWING"}, {frameEndsAtCurrent, "AND CURRENT ROW"},
	{0x1000, "AND end PRECEDING"}, {0x4000, "AND end FOLLOWING"},
	{0x8000, "EXCLUDE CURRENT ROW"}, {0x10000, "EXCLUDE GROUP"}, {0x20000, "EXCLUDE TIES"},
}

const frameWritten, frameBetween, frameEndsAtCurrent = 0x1, 0x10, 0x400

func (w *Writer) window(def *pg.WindowDef) string {
	parts := []string{
		when(def.Refname != "", quote(def.Refname)),
		when(def.PartitionClause != nil, "PARTITION BY "+join(def.PartitionClause, ", ", w.key)),
		when(def.OrderClause != nil, "ORDER BY "+w.sortKeys(def.OrderClause, w.key)),
	}
	options := def.FrameOptions
	if options&frameBetween == 0 {
		options &^= frameEndsAtCurrent
	}
	for _, part := range frameWords {
		if options&frameWritten == 0 || options&part.bit == 0 {
			continue
		}
		words := part.words
		if strings.Contains(words, "start") {
			words = strings.Replace(words, "start", w.expr(def.StartOffset).text, 1)
		} else if strings.Contains(words, "end") {
			words = strings.Replace(words, "end", w.expr(def.EndOffset).text, 1)
		}
		parts = append(parts, words)
	}
	return "(" + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ") + ")"
}
