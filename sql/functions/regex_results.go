package functions

import (
	"cmp"
	"context"
	"strings"

	"github.com/eddydb/eddy/sql/regex"
	"github.com/eddydb/eddy/sql/types"
)

// each visits the matches that the call asks for, and stops at an error.
func (c *regexCall) each(withGroups bool, visit func(match []regex.Span) error) (err error) {
	if c.from < 0 {
		return nil
	}
	var seen int64
	failure := c.pattern.Each(c.Cancel, c.text, c.from, withGroups, func(match []regex.Span) bool {
		seen++
		if seen >= c.occurrence {
			err = visit(match)
		}
		return err == nil && seen != c.occurrence
	})
	return cmp.Or(err, failure)
}

func (c *regexCall) part(span regex.Span) types.Value {
	if !span.Found() {
		return types.Null
	}
	return partOf(c.subject, span.Of(c.text))
}

// groupsOf takes the whole match for the only group of a pattern that has none.
func groupsOf(match []regex.Span) []regex.Span { return match[min(1, len(match)-1):] }

func (c *regexCall) matches() (types.Value, error) {
	matched, err := c.pattern.Matches(c.Cancel, c.text)
	return types.NewBool(matched), err
}

func (c *regexCall) count() (types.Value, error) {
	var count int64
	c.occurrence = 0
	err := c.each(false, func([]regex.Span) error {
		count++
		return nil
	})
	return types.NewInt(count), err
}

// locate finds the wanted group of the wanted match.
func (c *regexCall) locate() (regex.Span, error) {
	span := regex.Span{Start: -1}
	err := c.each(c.group > 0, func(match []regex.Span) error {
		groups := groupsOf(match)
		if c.group == 0 {
			span = match[0]
		} else if c.group <= int64(len(groups)) {
			span = groups[c.group-1]
		}
		return nil
	})
	return span, err
}

func (c *regexCall) position() (types.Value, error) {
	span, err := c.locate()
	switch {
	case !span.Found():
		return types.NewInt(0), err
	case c.wantsEnd:
		return types.NewInt(characterCount(c.text[:span.End]) + 1), err
	}
	return types.NewInt(characterCount(c.text[:span.Start]) + 1), err
}

func (c *regexCall) substring() (types.Value, error) {
	span, err := c.locate()
	return c.part(span), err
}

func (c *regexCall) firstGroup() (types.Value, error) {
	c.group = 1
	return c.substring()
}

func (c *regexCall) groupsOfEach(emit func(types.Value) error) error {
	return c.each(true, func(match []regex.Span) error {
		var items []types.Value
		for _, span := range groupsOf(match) {
			items = append(items, c.part(span))
		}
		return emit(types.NewArray(items))
	})
}

func (c *regexCall) groupsOfFirst() (groups types.Value, err error) {
	err = c.groupsOfEach(func(v types.Value) error {
		groups = v
		return nil
	})
	return groups, err
}

// split ignores an empty match at either end of the text or right after another match.
func (c *regexCall) split(emit func(types.Value) error) error {
	fieldStart := 0
	c.occurrence = 0
	err := c.each(false, func(match []regex.Span) error {
		if match[0].Start == len(c.text) || match[0].End == fieldStart {
			return nil
		}
		field := regex.Span{Start: fieldStart, End: match[0].Start}
		fieldStart = match[0].End
		return emit(c.part(field))
	})
	if err != nil {
		return err
	}
	return emit(partOf(c.subject, c.text[fieldStart:]))
}

func (c *regexCall) splitToArray() (types.Value, error) { return gather(c.Context, c.split) }

func (c *regexCall) replace() (types.Value, error) {
	var result strings.Builder
	copied := 0
	err := c.each(strings.Contains(c.replacement, `\`), func(match []regex.Span) error {
		result.WriteString(c.text[copied:match[0].Start])
		copied = match[0].End
		return c.writeReplacement(&result, match)
	})
	if err != nil {
		return types.Null, err
	}
	result.WriteString(c.text[copied:])
	return sized(result.String())
}

// writeReplacement reads \1 to \9, \& and \\, and leaves any other backslash as it is.
func (c *regexCall) writeReplacement(result *strings.Builder, match []regex.Span) error {
	for rest := c.replacement; result.Len() <= types.MaxValueSize; {
		if c.Cancel.Err() != nil {
			return context.Cause(c.Cancel)
		}
		plain, after, _ := strings.Cut(rest, `\`)
		if after == "" {
			result.WriteString(rest)
			return nil
		}
		result.WriteString(plain)
		switch rest = after[1:]; {
		case after[0] == '&':
			result.WriteString(match[0].Of(c.text))
		case '1' <= after[0] && after[0] <= '9':
			if group := int(after[0] - '0'); group < len(match) && match[group].Found() {
				result.WriteString(match[group].Of(c.text))
			}
		default:
			result.WriteByte('\\')
			rest = strings.TrimPrefix(after, `\`)
		}
	}
	return errValueTooLarge
}
