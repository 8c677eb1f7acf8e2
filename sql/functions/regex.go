package functions

import (
	"strings"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/regex"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// regexParameter is an argument that may follow a function's text and pattern.
type regexParameter string

// The values are the names in messages.
const (
	regexFlags       regexParameter = "flags"
	regexReplacement regexParameter = "replacement"
	regexStart       regexParameter = "start"
	regexOccurrence  regexParameter = "n"
	regexEndOption   regexParameter = "endoption"
	regexGroup       regexParameter = "subexpr"
)

// regexCall is the arguments of one call, with defaults for those left out.
type regexCall struct {
	*Context
	subject     types.Value
	text        string
	pattern     *regex.Pattern
	replacement string
	// from is an offset in bytes, or -1 if the start is past the text.
	from int
	// occurrence counts from 1. It is 0 for every match.
	occurrence, group int64
	wantsEnd          bool
}

// regexSignature describes a function with each leading run of its optional parameters.
type regexSignature struct {
	name       string
	result     *types.Type
	parameters []regexParameter
	required   int
	// global allows the flag g.
	global bool
	locale ctype.Locale

	scalar    func(*regexCall) (types.Value, error)
	generator func(c *regexCall, emit func(types.Value) error) error
}

func addRegexFunctions(r *Registry) {
	addMatchOperator(r, "~", forRegex, func(locale ctype.Locale) matcher { return matchRegex(regex.Options{Locale: locale}) })
	addMatchOperator(r, "~*", forRegex, func(locale ctype.Locale) matcher {
		return matchRegex(regex.Options{Locale: locale, IgnoreCase: true})
	})
	text := types.Text
	texts := types.Text.Array
	integer := types.Int4
	flags := []regexParameter{regexFlags}
	for _, s := range []regexSignature{
		{name: "substring", result: text, scalar: (*regexCall).firstGroup},
		{name: "regexp_like", result: types.Bool, parameters: flags, scalar: (*regexCall).matches},
		{name: "regexp_match", result: texts, parameters: flags, scalar: (*regexCall).groupsOfFirst},
		{name: "regexp_matches", result: texts, parameters: flags, global: true, generator: (*regexCall).groupsOfEach},
		{name: "regexp_split_to_array", result: texts, parameters: flags, scalar: (*regexCall).splitToArray},
		{name: "regexp_split_to_table", result: text, parameters: flags, generator: (*regexCall).split},
		{name: "regexp_count", result: integer, parameters: []regexParameter{regexStart, regexFlags}, scalar: (*regexCall).count},
		{
			name: "regexp_instr", result: integer, scalar: (*regexCall).position,
			parameters: []regexParameter{regexStart, regexOccurrence, regexEndOption, regexFlags, regexGroup},
		},
		{
			name: "regexp_substr", result: text, scalar: (*regexCall).substring,
			parameters: []regexParameter{regexStart, regexOccurrence, regexFlags, regexGroup},
		},
		{
			name: "regexp_replace", result: text, required: 1, global: true, scalar: (*regexCall).replace,
			parameters: []regexParameter{regexReplacement, regexFlags},
		},
		{
			name: "regexp_replace", result: text, required: 2, global: true, scalar: (*regexCall).replace,
			parameters: []regexParameter{regexReplacement, regexStart, regexOccurrence, regexFlags},
		},
	} {
		for count := s.required; count <= len(s.parameters); count++ {
			r.Add(localized(forRegex, func(locale ctype.Locale) Function {
				inLocale := s
				inLocale.locale = locale
				return inLocale.overload(count)
			}))
		}
	}
}

func matchRegex(options regex.Options) matcher {
	return func(ctx *Context, s, source string) (bool, error) {
		pattern, err := regex.Compile(source, options)
		if err != nil {
			return false, err
		}
		return pattern.Matches(ctx.Cancel, s)
	}
}

func (s regexSignature) overload(count int) Function {
	f := Function{Name: s.name, Args: takes(types.Text, types.Text), Result: s.result}
	for _, parameter := range s.parameters[:count] {
		if parameter == regexFlags || parameter == regexReplacement {
			f.Args = append(f.Args, types.Text)
		} else {
			f.Args = append(f.Args, types.Int4)
		}
	}
	if s.generator != nil {
		f.Generator = func(ctx *Context, args []types.Value, emit func(types.Value) error) error {
			call, err := s.read(ctx, args)
			if err != nil {
				return err
			}
			return s.generator(call, emit)
		}
		return f
	}
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		call, err := s.read(ctx, args)
		if err != nil {
			return types.Null, err
		}
		return s.scalar(call)
	}
	return f
}

func (s regexSignature) read(ctx *Context, args []types.Value) (c *regexCall, err error) {
	c = &regexCall{Context: ctx, subject: args[0], text: args[0].Str(), occurrence: 1}
	options := regex.Options{Locale: s.locale}
	counted := false // which overrides the flag g
	for i, arg := range args[2:] {
		valid := true
		switch n := arg.Int(); s.parameters[i] {
		case regexReplacement:
			c.replacement = arg.Str()
		case regexStart:
			skipped, _ := types.SplitAtCharacter(c.text, n-1)
			c.from = len(skipped)
			valid = n > 0
			if characterCount(skipped) < n-1 {
				c.from = -1
			}
		case regexOccurrence:
			c.occurrence = n
			counted = true
			valid = n > 0 || n == 0 && s.global
		case regexEndOption:
			c.wantsEnd = n == 1
			valid = n == 0 || n == 1
		case regexGroup:
			c.group = n
			valid = n >= 0
		case regexFlags:
			options, err = s.readFlags(arg.Str())
			if err != nil {
				return nil, err
			}
			if strings.Contains(arg.Str(), "g") && !counted {
				c.occurrence = 0
			}
		}
		if !valid {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, s.parameters[i], arg.Int())
		}
	}
	c.pattern, err = regex.Compile(args[1].Str(), options)
	return c, err
}

func (s regexSignature) readFlags(flags string) (regex.Options, error) {
	options := regex.Options{Locale: s.locale}
	for _, letter := range flags {
		if letter != 'g' && !options.Set(letter) {
			return options, sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
		}
	}
	if s.global || !strings.Contains(flags, "g") {
		return options, nil
	}
	err := sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, s.name)
	if s.name == "regexp_match" {
		err = err.WithHint("Use the regexp_matches function instead.")
	}
	return options, err
}
