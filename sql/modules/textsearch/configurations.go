package textsearch

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Configuration turns tokens into lexemes.
type Configuration schema.SearchConfiguration

// Configurations lists the built-in ones. Each has one dictionary for words, and only lowers the case of the rest.
var Configurations = append([]*Configuration{newConfiguration(3748, Simple)}, typed.Map(Stemmers, func(d *Dictionary) *Configuration {
	return newConfiguration(d.OID+1, d)
})...)

func newConfiguration(oid schema.ID, forWords *Dictionary) *Configuration {
	name := schema.Name{Schema: schema.PGCatalog, Name: strings.TrimSuffix(forWords.Name, stemSuffix)}
	c := &Configuration{Header: schema.Header{ID: oid, Name: name}}
	for kind := asciiWord; kind <= entity; kind++ {
		if kind.isStemmed() {
			c.Mapping[kind] = []schema.ID{forWords.OID}
		} else if kind.isIndexed() {
			c.Mapping[kind] = []schema.ID{Simple.OID}
		}
	}
	return c
}

// Find returns the configuration with an OID, or nil. The catalog may be nil.
func Find(catalog *schema.Catalog, database, oid schema.ID) *Configuration {
	for _, c := range Configurations {
		if c.ID == oid {
			return c
		}
	}
	if catalog == nil {
		return nil
	}
	if users, ok := catalog.Object(oid).(*schema.SearchConfiguration); ok && users.Database == database {
		return (*Configuration)(users)
	}
	return nil
}

func configurationOf(ctx *functions.Context, v types.Value) *Configuration {
	c := Find(ctx.Catalog, ctx.Database, schema.ID(v.Int()))
	if c == nil {
		typed.Fail(sqlerr.UndefinedObject, "text search configuration with OID %d does not exist", v.Int())
	}
	return c
}

func configurationNamed(ctx *functions.Context, name string) *Configuration {
	return configurationOf(ctx, typed.Must(ConfigurationType.Parse(&types.Env{Relations: ctx}, name)))
}

// defaultConfiguration is that of default_text_search_config.
func defaultConfiguration(ctx *functions.Context) *Configuration {
	return configurationNamed(ctx, cmp.Or(ctx.Search, types.DefaultSearch).Configuration)
}

// lexeme returns "" for a stop word, and reports false for a token that takes no position.
func (c *Configuration) lexeme(t token) (_ string, counts bool) {
	if len(t.text) > MaxLexemeBytes {
		return "", false
	}
	text := t.text
	for _, oid := range c.Mapping[t.kind] {
		text = dictionaries[oid].lexize(text)
		if oid != Unaccent.OID {
			return text, true
		}
	}
	return "", false
}

// lexemes yields those of a text, each with the number of its word.
func (c *Configuration) lexemes(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		number := 0
		for t := range tokens(text) {
			lexeme, counts := c.lexeme(t)
			if counts {
				number++
			}
			if lexeme != "" && !yield(lexeme, number) {
				return
			}
		}
	}
}

// toVector leaves a gap between one text and the next, so that no phrase spans them.
func (c *Configuration) toVector(cancel context.Context, texts ...string) Vector {
	all, number := lexemes{}, 0
	for _, text := range texts {
		gap := 0
		for t := range tokens(text) {
			lexeme, counts := c.lexeme(t)
			if counts {
				number++
			}
			if lexeme == "" {
				continue
			}
			typed.Poll(cancel, number)
			if len(all[lexeme]) < MaxPositions-1 {
				all[lexeme] = append(all[lexeme], positionOf(number, 0))
			}
			if len(all) > MaxVectorBytes {
				return all.vector() // which fails
			}
			gap = 1
		}
		number += gap
	}
	return all.vector()
}
