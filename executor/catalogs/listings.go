package catalogs

import (
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// listingFunctions list the server's settings, time zones, keywords and encodings.
func listingFunctions() []functions.Function {
	settingColumns := parseColumns(
		"name:text setting:text unit:text context:text vartype:text source:text boot_val:text reset_val:text pending_restart:bool")
	cursorColumns := parseColumns("name:text statement:text is_holdable:bool is_binary:bool is_scrollable:bool creation_time:timestamptz")
	return []functions.Function{
		tableFunction("pg_cursor", listCursors, cursorColumns),
		tableFunction("pg_show_all_settings", listSettings, settingColumns),
		tableFunction("pg_timezone_names", listZones, parseColumns("name:text abbrev:text utc_offset:interval is_dst:bool")),
		tableFunction("pg_timezone_abbrevs", listAbbreviations, parseColumns("abbrev:text utc_offset:interval is_dst:bool")),
		tableFunction("pg_get_keywords", listKeywords, parseColumns("word:text catcode:char catdesc:text")),
		tableFunction("pg_options_to_table", listOptions, parseColumns("option_name:text option_value:text"), types.Text.Array),
		describer("pg_encoding_to_char", types.Name, encodingName, types.Int4),
		describer("pg_char_to_encoding", types.Int4, encodingNumber, types.Name),
		describer("pg_sequence_last_value", types.Int8, sequenceLastValue, types.RegClass),
	}
}

func encodingName(_ *functions.Context, args []types.Value) (types.Value, error) {
	return text(map[int64]string{0: "SQL_ASCII", utf8Encoding: "UTF8"}[args[0].Int()]), nil
}

func encodingNumber(_ *functions.Context, args []types.Value) (types.Value, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(args[0].Str())) {
	case "SQLASCII":
		return number(0), nil
	case "UTF8", "UNICODE":
		return number(utf8Encoding), nil
	}
	return number(-1), nil
}

func sequenceLastValue(ctx *functions.Context, args []types.Value) (types.Value, error) {
	if sequence, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Sequence); ok {
		if err := ctx.Rights.Require(sequence, schema.Select|schema.Usage); err != nil {
			return types.Null, err
		}
	}
	position, _, err := ctx.Session.Sequences().SequencePosition(strconv.FormatInt(args[0].Int(), 10))
	return choose(position.Called, number(position.Last), types.Null), err
}

func tableFunction(name string, rows functions.TableFunction, columns []schema.Column, args ...*types.Type) functions.Function {
	return functions.Function{Name: name, Args: args, Columns: columns, Volatility: functions.SessionBound, Table: rows}
}

func parseColumns(list string) (columns []schema.Column) {
	for word := range strings.FieldsSeq(list) {
		columns = append(columns, parseColumn(word))
	}
	return columns
}

func listSettings(ctx *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, s := range ctx.Session.Settings() {
		source := choose(s.Value != s.Reset, "session", choose(s.Value != s.Initial, "client", "default"))
		if err := emit([]types.Value{
			text(s.Name), text(s.Value), types.NullIfEmpty(s.Unit), text(choose(s.Fixed, "internal", "user")), text(s.Kind),
			text(source), text(s.Initial), text(s.Reset), no,
		}); err != nil {
			return err
		}
	}
	return nil
}

func listCursors(ctx *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, c := range ctx.Session.Cursors() {
		created := types.NewTime(c.Created)
		if err := emit([]types.Value{text(c.Name), text(c.SQL), flag(c.Hold), flag(c.Binary), flag(c.Scroll), created}); err != nil {
			return err
		}
	}
	return nil
}

func listZones(ctx *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, name := range datetime.ZoneNames() {
		zone, err := datetime.SessionZone(name)
		if err != nil {
			return err
		}
		now := ctx.Now().In(zone)
		abbreviation, seconds := now.Zone()
		offset := types.NewInterval(types.Duration{Micros: int64(seconds) * 1e6})
		if err := emit([]types.Value{text(name), text(abbreviation), offset, flag(now.IsDST())}); err != nil {
			return err
		}
	}
	return nil
}

func listAbbreviations(ctx *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for name, daylight := range datetime.Abbreviations() {
		zone, err := datetime.LookupZoneIn(name, ctx.Now().Year())
		if err != nil {
			return err
		}
		_, seconds := ctx.Now().In(zone).Zone()
		offset := types.NewInterval(types.Duration{Micros: int64(seconds) * 1e6})
		if err := emit([]types.Value{text(strings.ToUpper(name)), offset, flag(daylight)}); err != nil {
			return err
		}
	}
	return nil
}

var keywordCategories = map[byte]string{
	'U': "unreserved", 'C': "unreserved (cannot be function or type name)", 'T': "reserved (can be function or type name)", 'R': "reserved",
}

func listKeywords(_ *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for word, category := range parser.Keywords() {
		if err := emit([]types.Value{text(word), number(category), text(keywordCategories[category])}); err != nil {
			return err
		}
	}
	return nil
}

func listOptions(_ *functions.Context, args []types.Value, emit func([]types.Value) error) error {
	for _, option := range args[0].List().Items {
		if option.IsNull() {
			continue
		}
		name, value, given := strings.Cut(option.Str(), "=")
		if err := emit([]types.Value{text(name), choose(given, text(value), types.Null)}); err != nil {
			return err
		}
	}
	return nil
}
